// Places the mesh of a cell or a pyramid tile. The camera is at the scene's origin.

uniform mat4 p3d_ViewProjectionMatrix;
uniform mat4 p3d_ModelMatrix;
uniform vec3 tile;   // 1 / its width; the water's height above its origin; its level

in vec3 p3d_Vertex;
in vec3 wall;   // game/farshore/terrain/skirts.py

out Ground {
#pragma include "ground_varyings.glsl"
} ground;

void main() {
    vec3 origin = p3d_ModelMatrix[3].xyz;
    ground.ray = origin + p3d_Vertex;
    ground.uv = p3d_Vertex.xy * tile.x;
    ground.wall = wall.xy;
    ground.owner = vec2(origin.z + tile.y + wall.z, tile.z);
    gl_Position = p3d_ViewProjectionMatrix * vec4(ground.ray, 1.0);
}
