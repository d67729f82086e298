// A mark from the atlas, in one colour: text, icons and shards.
PASS vec2 texel;
flat PASS vec4 paint;

#ifdef VERTEX
layout(location = 0) in vec4 frame;     // centre, half size
layout(location = 1) in vec4 axes;
layout(location = 2) in vec4 region;    // centre and half size in the atlas
layout(location = 3) in vec4 colour;

void main() {
    place(frame.xy + mat2(axes) * (corner() * frame.zw));
    texel = region.xy + corner() * region.zw;
    paint = colour;
}
#else
void main() { result = paint * texture(image, texel).r; }
#endif
