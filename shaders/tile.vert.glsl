// Places a vertex of a tile's mesh. The camera is at the scene's origin.

#pragma include "occlusion.glsl"
#pragma include "surface_vertex.glsl"

uniform mat4 p3d_ModelMatrix;

uniform vec3 tile;
#define UV_SCALE tile.x     // 1 / the metres that its textures cover
#define TILE_WATER tile.y   // metres above its origin
#define TILE_LEVEL tile.z   // its LEVEL_ number
uniform vec2 uv_origin;     // where its corner lies in those textures

in vec3 p3d_Vertex;
// At the foot of a wall, the outward direction times its drop, and the metres by which the water before it is higher.
// game/farshore/terrain/skirts.py makes it.
in vec3 wall;
in float reach;   // the metres of the vertex's longest edge, as seen from above

void main() {
    vec3 origin = p3d_ModelMatrix[3].xyz;
    ground.ray = origin + p3d_Vertex;
    ground.uv = uv_origin + p3d_Vertex.xy * UV_SCALE;
    ground.wall = wall.xy;
    ground.owner = vec2(origin.z + TILE_WATER + wall.z, TILE_LEVEL);
    skip_if_hidden(ground.ray, reach);
    finish_vertex(ground.ray, UP, ground.owner.x);
}
