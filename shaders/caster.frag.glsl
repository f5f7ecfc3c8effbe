// Draws objects and trees into the shadow map, which keeps only depth.

#pragma include "surface.glsl"

void main() {
    if (is_hole(object_surface())) {
        discard;
    }
}
