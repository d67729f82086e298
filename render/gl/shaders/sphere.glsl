// A glossy sphere with its shadow, ray-cast for each pixel. Lengths are in radii.
PASS vec2 point;
PASS vec2 texel;
flat PASS vec4 paint;
flat PASS vec4 bounds;
flat PASS float sharpness;

const vec2 SHADOW = vec2(0.07, 0.15);

#ifdef VERTEX
layout(location = 0) in vec4 frame;     // centre, radii across and down
layout(location = 1) in vec4 colour;
layout(location = 2) in vec4 region;    // its symbol in the atlas

void main() {
    point = corner() * (vec2(1.05, 1.09) + pixel / frame.z) + SHADOW * 0.6;
    place(frame.xy + point * frame.zw);
    texel = region.xy + point * region.zw;
    bounds = vec4(region.xy - region.zw, region.xy + region.zw);
    paint = colour;
    sharpness = 0.85 * frame.z / pixel;
}
#else
void main() {
    float from_centre = length(point);
    vec3 normal = vec3(point, sqrt(max(1.0 - from_centre * from_centre, 0.0)));
    float light = dot(normal, LAMP);
    vec3 base = paint.rgb;

    vec3 colour = mix(base * (0.3 + 0.36 * base), base, smoothstep(-0.35, 0.75, light));
    // Light that goes through the sphere gathers on its far side.
    float through = smoothstep(0.3, 0.85, dot(point, vec2(0.42, 0.8))) * smoothstep(0.05, 0.5, normal.z);
    colour = mix(colour, min(base * 1.1 + 0.24, 1.0), 0.8 * through);
#ifdef MARKED
    colour = mix(colour, base * base * 0.22, 0.85 * texture(image, clamp(texel, bounds.xy, bounds.zw)).r);
#endif

    float mirror = dot(normal, normalize(LAMP + vec3(-0.25, -0.3, 0.75)));
    float sheen = smoothstep(0.72, 1.0, mirror);
    float glint = cover(sqrt(max(1.0 - mirror, 0.0)) - 0.155, sharpness * 1.3);
    colour = mix(colour, vec3(1.0), max(0.34 * sheen * sheen, 0.93 * glint));

    float shade = 0.3 * smoothstep(1.12, 0.8, length(point - SHADOW));
    vec4 shadow = vec4(0.16, 0.08, 0.32, 1.0) * shade;
    result = mix(shadow, vec4(colour, 1.0), cover(from_centre - 1.0, sharpness)) * paint.a;
}
#endif
