// What is the same for a whole frame. The shared files in shaders/ read this in place of their own frame.glsl.

precision highp float;

uniform vec3 sun_direction;
uniform vec3 light_direction;
uniform vec3 light_colour;
uniform vec3 ambient_colour;
uniform vec3 pattern;
uniform vec2 sea;   // the metres from the eye up to the open sea, and to the lowest water
uniform float pixel_angle;

#define LIGHT_COLOUR light_colour
#define LIGHT_EAST light_direction.x
#define LIGHT_UP light_direction.z
#define AMBIENT_COLOUR ambient_colour
#define EYE_IN_PATTERN pattern
#define SEA_ABOVE_EYE sea.x
#define LOWEST_WATER_ABOVE_EYE sea.y
#define SUN_UP sun_direction.z
#define PIXEL_ANGLE pixel_angle
#define WAVE_SECONDS 0.0   // A frame is drawn only when the view changes, so nothing moves.
#define SURF_DEPTH 0.0
#define OFFSHORE           // The shallows are painted into the tiles.

#pragma include "common.glsl"

// Here the sky's map is filtered, and so is read at its texels' middles.
#define dither() 0.5
#pragma include "air.glsl"
#undef dither
