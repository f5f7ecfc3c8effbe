#version 330
#define DETAIL
#define WATER
#pragma include "shaded_ground.glsl"
