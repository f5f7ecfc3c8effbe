#version 330
#define DETAIL
#pragma include "shaded_ground.glsl"
