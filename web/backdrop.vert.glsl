// Covers the screen, behind everything else.

#define VERTEX_STAGE
#pragma include "frame.glsl"

uniform mat4 viewMatrix;
uniform mat4 projectionMatrix;

in vec3 position;   // x and y go from -1 to 1

out vec3 ray;
out float sea_density;

void main() {
    ray = vec3(position.x / projectionMatrix[0][0], position.y / projectionMatrix[1][1], -1.0) * mat3(viewMatrix);
    sea_density = haze_density(SEA_ABOVE_EYE);
    gl_Position = vec4(position.xy, 1.0, 1.0);
}
