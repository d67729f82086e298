// A chamfered block with rounded corners, ray-cast for each pixel. On a software rasteriser this is far
// cheaper than a multisampled mesh, and its edges are exact. A negative height makes a recess.
PASS vec2 point;        // where the ray crosses the plane of the top face
PASS vec2 texel;
flat PASS vec4 box;     // inner half size, radius, chamfer
flat PASS vec4 ray;     // sideways travel for each unit of depth, height, sharpness
flat PASS vec4 lamp;    // in the block's frame, and its strength
flat PASS vec4 paint;
flat PASS vec4 ink;     // and the darkening of the sides
flat PASS vec4 bounds;
flat PASS vec4 sweep;   // the side corner that leads the outline, and depth for each unit along the travel
flat PASS vec4 walls;   // depth at which the ray meets each wall: for each unit of `point`, and at its origin
flat PASS vec2 tone;    // 1 / height, warmth

#ifdef VERTEX
layout(location = 0) in vec4 frame;     // centre of the top face on screen, half size
layout(location = 1) in vec4 axes;      // the block's x and y on screen
layout(location = 2) in vec4 solid;     // its z on screen, height, radius
layout(location = 3) in vec4 colour;
layout(location = 4) in vec4 finish;    // ink, chamfer
layout(location = 5) in vec4 region;    // the face's mark in the atlas
layout(location = 6) in vec4 lighting;  // contrast, how much darker the sides are

void main() {
    vec2 travel = inverse(mat2(axes)) * solid.xy;
    vec2 foot = -travel * max(solid.z, 0.0);
    vec2 side = corner();
    point = side * (frame.zw + 1.5 * pixel + abs(foot) / 2.0) + foot / 2.0;
    place(frame.xy + mat2(axes) * point);
    texel = region.xy + point / frame.zw * region.zw;
    bounds = vec4(region.xy - region.zw, region.xy + region.zw);

    vec3 across = vec3(axes.xz, solid.x), down = vec3(axes.yw, solid.y);
    lamp.xyz = mat3(across, down, cross(across, down)) * LAMP;
    lamp.w = 0.21 * lighting.x;
    box = vec4(frame.zw - solid.w, solid.w, finish.w);
    ray = vec4(travel + vec2(1e-5), solid.z, 0.8 / pixel);
    paint = colour;
    sweep = vec4(box.xy * sign(vec2(ray.y, -ray.x)), ray.xy / dot(ray.xy, ray.xy));
    walls = vec4(-1.0 / ray.xy, -(box.xy + 0.8 * box.z) / abs(ray.xy));
    tone = vec2(1.0 / solid.z, clamp((colour.r - colour.b) * 6.0, 0.0, 1.0));
    ink = vec4(finish.rgb, lighting.y);
}
#else
// Shade deepens a colour as well as darkening it, as light that bounces between surfaces does.
vec3 lit(float facing) {
    float light = 1.0 + (facing - lamp.z) * lamp.w;
    float shade = max(1.0 - light, 0.0);
    vec3 shaded = paint.rgb * (light + shade * tone.y * vec3(0.3, 0.1, 0.0)) * mix(vec3(1.0), paint.rgb, shade * 0.7);
    return shaded + max(light - 1.0, 0.0) * (1.0 - paint.rgb) * 4.5;
}

#ifdef RECESS
void main() {
    vec2 floor_point = point - ray.xy * ray.z;
    float from_wall = rounded_box(floor_point, box.xy, box.z);
    float from_shadow = rounded_box(floor_point - lamp.xy / lamp.z * ray.z * 0.9, box.xy, box.z);
    float from_edge = rounded_box(point, box.xy, box.z);
    vec3 ground = paint.rgb * (1.0 - 0.07 * smoothstep(-4.0, 2.0, from_shadow));
    vec3 wall = lit(dot(-outward(floor_point, box.xy), lamp.xy) * 0.5 + 0.1);
    result = vec4(mix(wall, ground, cover(from_wall, ray.w)), 1.0) * cover(from_edge, ray.w);
}
#else
void main() {
    vec2 inner = box.xy, travel = ray.xy;
    float radius = box.z, chamfer = box.w, height = ray.z;

    // The outline is the top's swept along the ray, which is nearest where it passes a side corner.
    vec2 side_corner = point.x * travel.y > point.y * travel.x ? sweep.xy : -sweep.xy;
    float nearest = clamp(dot(side_corner - point, sweep.zw), chamfer, height);
    float from_side = rounded_box(point + travel * nearest, inner, radius);
    float from_rim = rounded_box(point + travel * chamfer, inner, radius);
    float from_top = rounded_box(point, inner, radius) + chamfer;

    // The chamfer and the side share one normal and one lighting, which halves their cost.
    vec2 entries = point * walls.xy + walls.zw;
    float depth = clamp(max(entries.x, entries.y), chamfer, height);
    float on_chamfer = cover(from_rim, ray.w);
    float facing = dot(outward(point + travel * mix(depth, 0.5 * chamfer, on_chamfer), inner), lamp.xy);
    float darkening = 0.75 * ink.a + (0.08 - 0.3 * ink.a) * depth * tone.x;
    vec3 colour = lit(facing + on_chamfer * (lamp.z * 0.85 - 0.2 * facing)) * (1.0 - darkening * (1.0 - on_chamfer));

    float mark = texture(image, clamp(texel, bounds.xy, bounds.zw)).r;
    colour = mix(colour, mix(paint.rgb, ink.rgb, mark), cover(from_top, ray.w));
    result = vec4(colour, 1.0) * (paint.a * cover(min(from_top, min(from_rim, from_side)), ray.w));
}
#endif
#endif
