#version 330
#pragma include "shaded_ground.glsl"
