// Only depth is kept, for the shadows of objects.

#pragma include "surface.glsl"

void main() {
    object_surface();   // which discards the holes in a cutout
}
