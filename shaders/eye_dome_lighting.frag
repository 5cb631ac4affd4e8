// Eye-dome lighting (Boucheny 2009) gives a point cloud form without normals:
// a pixel darkens as its neighbours stand in front of it.
uniform sampler2D depths, id_buffer;
uniform vec2 lens;  // a step in depth spans step / (lens.x + lens.y * depth) pixels of the picture
uniform int reach;
uniform float strength;
out vec4 out_color;

float depth_at(int x, int y) {
    ivec2 at = clamp(ivec2(gl_FragCoord.xy) + reach * ivec2(x, y), ivec2(0), textureSize(depths, 0) - 1);
    float depth = texelFetch(depths, at, 0).r;
#ifdef CONES
    depth -= 128.0 * fract(abs(texelFetch(id_buffer, at, 0).r)) * (lens.x + lens.y * depth);
#endif
    return depth;
}

void main() {
    float depth = depth_at(0, 0);
    if (depth == 1.0) discard;
    vec4 around = vec4(depth_at(-1, 0), depth_at(1, 0), depth_at(0, -1), depth_at(0, 1));
    vec4 slopes = max(depth - around, 0.0) / ((lens.x + lens.y * depth) * float(reach));
    out_color = vec4(0.0, 0.0, 0.0, dot(slopes / (slopes + 2.0), vec4(strength)));
}
