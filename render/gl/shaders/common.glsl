// Shared by every shader. The screen is 360 by 640 logical pixels, with y down.
uniform vec4 to_clip;   // scale and offset from logical pixels
uniform float pixel;    // the size of a real pixel, in logical ones
uniform sampler2D image;

// Toward the lamp: from the upper left, in front of the screen.
const vec3 LAMP = vec3(-0.38, -0.62, 0.686);

float rounded_box(vec2 point, vec2 inner, float radius) {
    vec2 outside = abs(point) - inner;
    return length(max(outside, 0.0)) + min(max(outside.x, outside.y), 0.0) - radius;
}

vec2 outward(vec2 point, vec2 inner) {
    return normalize(max(abs(point) - inner, 1e-4)) * sign(point);
}

// How much of a pixel lies inside an edge at this signed distance.
float cover(float distance, float sharpness) {
    return clamp(0.5 - distance * sharpness, 0.0, 1.0);
}

#ifdef VERTEX
#define PASS out
vec2 corner() { return vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0; }
void place(vec2 point) { gl_Position = vec4(point * to_clip.xy + to_clip.zw, 0.0, 1.0); }
#else
#define PASS in
out vec4 result;        // alpha is premultiplied
#endif
