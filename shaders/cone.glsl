// A splat is a disc whose depth grows from its centre, as viewer/scene/visibility/splats.py defines it.
flat in vec4 disc;  // its centre in pixels, its radius, and its depth in view space

const float CONE_SLOPE = 2.0, LIFT_PIXELS = 1.5;

// Sets the depth, and returns by how many pixel widths that lies behind the apex.
float shape_cone(float nearer_pixels) {
    float gap = distance(gl_FragCoord.xy, disc.xy);
    if (gap > disc.z) discard;
    vec2 centre = clip_from_view[2].zw * disc.w + clip_from_view[3].zw;
    float behind = (CONE_SLOPE * (gap - LIFT_PIXELS) - nearer_pixels) * centre.y / focal;
    vec2 clip = centre + clip_from_view[2].zw * behind;
    gl_FragDepth = clamp(0.5 + 0.5 * clip.x / clip.y, 0.0, 0.9999999);
    return CONE_SLOPE * gap;
}
