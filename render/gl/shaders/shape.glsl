// A flat rounded rectangle or its outline, sharp or blurred: panels, lines, dots, shadows and glows.
PASS vec2 point;
PASS vec4 paint;
flat PASS vec4 box;     // inner half size, radius, sharpness
flat PASS float outline;

#ifdef VERTEX
layout(location = 0) in vec4 frame;     // centre, half size
layout(location = 1) in vec4 axes;
layout(location = 2) in vec4 edge;      // radius, blur, outline width
layout(location = 3) in vec4 top_colour;
layout(location = 4) in vec4 bottom_colour;

void main() {
    float softness = max(edge.y, 1.3 * pixel);
    point = corner() * (frame.zw + 0.7 * softness);
    place(frame.xy + mat2(axes) * point);
    paint = corner().y < 0.0 ? top_colour : bottom_colour;
    box = vec4(frame.zw - edge.x, edge.x, 1.0 / softness);
    outline = edge.z > 0.0 ? edge.z : 1e6;
}
#else
void main() {
    float distance = rounded_box(point, box.xy, box.z);
    float inside = cover(max(distance, -distance - outline), box.w);
    result = paint * (inside * inside * (3.0 - 2.0 * inside));
}
#endif
