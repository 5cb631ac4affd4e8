// Coplanar surfaces. These run after the depth buffer is complete, and compare a fragment with what it holds.
#if defined(FIND_TIES) || defined(SETTLE_TIES)
uniform sampler2D depths, id_buffer;
uniform sampler2D gaps;  // for each object: how far off a surface may lie and still tie with it
uniform vec2 lens;       // lens.x + lens.y * depth is the step in depth that spans the width of a pixel
uniform vec2 polygon_offset;  // with which these surfaces went into the depth buffer

const float DEPTH_STEP = 1.0 / 16777216.0;
const float SNAP = 1.0 / 128.0;  // pixels by which the rasteriser's rounding can part two triangles

float of_object(sampler2D table, float number) {
    return texelFetch(table, ivec2(int(number) & 4095, int(number) >> 12), 0).r;
}

float nearest_object() {
    return floor(abs(texelFetch(id_buffer, ivec2(gl_FragCoord.xy), 0).r));
}

bool ties_with_nearest(float depth, float clip_w, float number) {
    float behind = depth - texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r;
    float slope = fwidth(depth), pixel_depth = lens.x + lens.y * depth;
#ifdef FIND_TIES
    behind += polygon_offset.x * slope + 2.0 * polygon_offset.y * DEPTH_STEP;
#endif
    float gap_pixels = max(of_object(gaps, number), of_object(gaps, nearest_object())) * focal / clip_w;
    bool tied = behind <= gap_pixels * (slope + pixel_depth) + SNAP * slope + 6.0 * DEPTH_STEP;
#ifdef FIND_TIES
    // Surfaces that only cross meet along a line, which shows no stripes.
    bool parallel = fwidth(behind) <= 0.02 * (slope + pixel_depth) + 6.0 * DEPTH_STEP;
    tied = tied && parallel;
#endif
    return tied;
}
#endif

#ifdef FIND_TIES
uniform sampler2D picture;

// Only a fragment that lost a tie, and would have shown differently, is counted.
void settle(bool tied, vec3 shown, float number, bool front, float layer) {
    vec3 difference = abs(shown - texelFetch(picture, ivec2(gl_FragCoord.xy), 0).rgb);
    bool differs = number != nearest_object() || any(greaterThan(difference, vec3(0.012)));
    bool alone = fwidth(float(differs)) > 0.0;  // as on a line where two surfaces cross
    if (!tied || !differs || alone) discard;
}
#endif

#ifdef SETTLE_TIES
uniform sampler2D ranks;  // for each object, from 0
uniform float layers;     // how many materials of one object are told apart

// The order of viewer/scene/visibility/coplanar.py stands in for depth.
void settle(bool tied, vec3 shown, float number, bool front, float layer) {
    if (!tied) discard;
    float order = of_object(ranks, number) * layers + max(layers - 1.0 - layer, 0.0);
    gl_FragDepth = (front ? 0.0 : 0.5) + order * 2.0 * DEPTH_STEP;
}
#endif
