// Places a cell's objects. game/farshore/scene/batches.py packs their vertices.

uniform mat4 p3d_ViewProjectionMatrix;
uniform mat4 p3d_ModelMatrix;
uniform vec3 site;   // 1 / the cell's width; its water level; the level that this is drawn for

in vec3 p3d_Vertex;
in vec2 uv;
in vec4 facing;   // bytes: the normal; the layer
in vec4 tint;     // bytes
in vec4 shine;    // bytes: how much it shines; the number of its run, and in the top two bits its Alpha

out Ground {
#pragma include "ground_varyings.glsl"
} ground;

out Object {
#pragma include "object_varyings.glsl"
} object;

void main() {
    vec3 origin = p3d_ModelMatrix[3].xyz;
    ground.ray = origin + p3d_Vertex;
    ground.uv = p3d_Vertex.xy * site.x;
    ground.wall = vec2(0.0);
    ground.owner = vec2(origin.z + site.y, site.z);
    object.normal = facing.xyz - 128.0 + vec3(0.0, 0.0, 0.01);
    object.uv = uv;
    object.tint = tint / 255.0;
    float run = dot(vec3(shine.yz, mod(shine.w, 64.0)), vec3(1.0, 256.0, 65536.0));
    object.extras = vec4(facing.w, shine.x / 255.0, run, floor(shine.w / 64.0));
    gl_Position = p3d_ViewProjectionMatrix * vec4(ground.ray, 1.0);
}
