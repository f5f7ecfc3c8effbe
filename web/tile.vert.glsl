// Places a tile's ground or structures relative to the eye.

#define VERTEX_STAGE
#pragma include "frame.glsl"

uniform mat4 modelMatrix;
uniform mat4 viewMatrix;
uniform mat4 modelViewMatrix;   // three.js works this out in double precision, which a grid's places need
uniform mat4 projectionMatrix;

in vec3 position;
in vec3 normal;
in vec2 uv;

// With multisampling, a skirt that is seen edge on would otherwise be shaded far outside itself.
centroid out vec3 ray;   // metres from the eye
out vec3 facing;
centroid out vec2 place;
centroid out float density;

void main() {
    vec4 in_view = modelViewMatrix * vec4(position, 1.0);
    ray = in_view.xyz * mat3(viewMatrix);
    facing = mat3(modelMatrix) * normal;
    place = uv;
    density = haze_density(ray.z);
    gl_Position = projectionMatrix * in_view;
}
