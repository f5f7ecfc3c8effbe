// Lifts a chunk of ShaderTerrainMesh, with its own morphing, and hands on what the game's vertex shaders do.

uniform mat4 p3d_ViewProjectionMatrix;
uniform struct {
    sampler2D data_texture;
    sampler2D heightfield;
    int view_index;
    int terrain_size;
    int chunk_size;
} ShaderTerrainMesh;
uniform vec4 stm_eye;     // metres from the terrain's lowest corner; the water's height above the eye
uniform vec2 stm_scale;   // metres a sample; metres from black to white

in vec4 p3d_Vertex;

out Ground {
#pragma include "../shaders/ground_varyings.glsl"
} ground;

void main() {
    // Corner in samples, samples a quad, morph.
    vec4 chunk = texelFetch(ShaderTerrainMesh.data_texture, ivec2(gl_InstanceID, ShaderTerrainMesh.view_index), 0);
    float size = float(ShaderTerrainMesh.terrain_size);
    vec3 quads = p3d_Vertex.xyz * float(ShaderTerrainMesh.chunk_size);
    vec2 position = chunk.xy + (quads.xy - mod(quads.xy, 2.0) * smoothstep(0.0, 1.0, chunk.w)) * chunk.z;
    // The half texel puts each vertex on its own sample. Without it the mesh would be shifted and blurred.
    ground.uv = (position + 0.5) / size;
    float height = textureLod(ShaderTerrainMesh.heightfield, ground.uv, 0.0).r * stm_scale.y;
    // Skirts cost fill, so they are as deep as in Panda3D's sample shader only where that is under four quads.
    float skirt = quads.z * chunk.z * min(stm_scale.y * float(ShaderTerrainMesh.chunk_size) / size, 4.0 * stm_scale.x);
    ground.ray = vec3(position * stm_scale.x, height + skirt) - stm_eye.xyz;
    ground.wall = vec2(0.0);
    ground.owner = vec2(stm_eye.w, 0.0);
    gl_Position = p3d_ViewProjectionMatrix * vec4(ground.ray, 1.0);
}
