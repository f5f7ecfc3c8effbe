// Only depth is kept, for the shadows of objects.

#pragma include "surface.glsl"

void main() {
    if (is_hole(object_surface())) {
        discard;
    }
}
