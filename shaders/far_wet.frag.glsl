#version 330
#define WATER
#pragma include "shaded_ground.glsl"
