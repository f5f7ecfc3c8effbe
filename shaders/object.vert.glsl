// Places a vertex of a tile's objects. game/farshore/scene/batches.py packs the attributes.

#pragma include "surface_vertex.glsl"

uniform mat4 p3d_ModelMatrix;

uniform vec3 object_tile;
#define UV_SCALE object_tile.x     // 1 / the tile's width in metres
#define TILE_WATER object_tile.y   // metres
#define TILE_LEVEL object_tile.z   // the LEVEL_ number that these objects are drawn for

in vec3 p3d_Vertex;         // metres from the tile's corner
in vec2 uv;
in vec4 normal_and_layer;   // bytes: the normal plus 128, and the layer of object_textures
in vec4 tint;               // bytes
in vec4 emission_and_run;   // bytes: how much it shines, then RUN_BITS of its run's number and its kind of alpha

out Object {
#pragma include "object_varyings.glsl"
} object;

const float ALPHA_UNIT = float(1 << (RUN_BITS - 16));   // in the last byte, the kind of alpha counts in these
const float IMPOSTOR_BIAS = 2.0;                        // Cards are a little out of place, and would shade each other.
const vec3 NONZERO = vec3(0.0, 0.0, 0.01);              // keeps a missing normal from being normalized to NaN

void main() {
    vec3 origin = p3d_ModelMatrix[3].xyz;
    ground.ray = origin + p3d_Vertex;
    ground.uv = p3d_Vertex.xy * UV_SCALE;
    ground.wall = vec2(0.0);
    ground.owner = vec2(origin.z + TILE_WATER, TILE_LEVEL);

    vec3 run_bytes = vec3(emission_and_run.yz, mod(emission_and_run.w, ALPHA_UNIT));
    float run = dot(run_bytes, vec3(1.0, 256.0, 65536.0));
    float alpha_kind = floor(emission_and_run.w / ALPHA_UNIT);
    object.normal = normal_and_layer.xyz - 128.0 + NONZERO;
    object.uv = uv;
    object.tint = tint / 255.0;
    object.horizons = horizons_at(p3d_Vertex.xy * UV_SCALE);
    object.random = hash(vec3(run));
    object.material = vec4(normal_and_layer.w, emission_and_run.x / 255.0, run, alpha_kind);
    float bias = TILE_LEVEL > LEVEL_FULL ? IMPOSTOR_BIAS : 1.0;
    finish_vertex(ground.ray, normalize(object.normal) * bias, ground.owner.x);
}
