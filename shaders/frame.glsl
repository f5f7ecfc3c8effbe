// What is the same for a whole frame. The vertex stage reads the uniforms, and hands them on as flat varyings, since a
// software renderer reads a uniform anew for every four pixels, at nine times the cost. Unused ones are linked away.
// game/farshore/lighting/daylight.py gives the colours, which are linear. Directions point toward the light.

IN_OR_OUT Frame {
    flat vec4 direct;
    flat vec4 ambient;
    flat vec4 pattern;
    flat vec4 eye;
    flat vec4 sizes;
} frame;
#define LIGHT_COLOUR frame.direct.rgb    // that of the sun by day, and of the moon by night
#define LIGHT_EAST frame.direct.w        // its direction always lies in the plane of east and up
#define AMBIENT_COLOUR frame.ambient.rgb
#define LIGHT_UP frame.ambient.w
#define LIGHT_DIRECTION vec3(LIGHT_EAST, 0.0, LIGHT_UP)
#define EYE_IN_PATTERN frame.pattern.xyz   // its position in metres, within the repeat of all patterns
#define WAVE_SECONDS frame.pattern.w
#define SEA_ABOVE_EYE frame.eye.x        // metres; for a submerged eye, those of the water that it is in
#define EYE_IS_SUBMERGED (frame.eye.y > 0.0)
#define SUN_UP frame.eye.z               // the z of its direction, which is negative by night
#define SURF_DEPTH frame.eye.w           // metres of water in which the line of foam now lies
#define PIXEL_ANGLE frame.sizes.x        // radians
#define BROAD_FREQUENCY frame.sizes.y    // repeats a metre of the ground's broad pattern
#define DETAIL_FADE frame.sizes.z        // 1 / the square of the metres at which the ground's detail ends
#define LAMP_STRENGTH frame.sizes.w      // from 0 in broad daylight to 1

#ifdef VERTEX_STAGE
uniform vec4 pattern;

#ifdef UNLIT
void hand_on_frame() {
    frame.pattern = pattern;
    frame.sizes = vec4(1.0);
}
#else
uniform vec3 sun_direction;
uniform vec3 light_direction;
uniform vec3 light_colour;
uniform vec3 ambient_colour;
uniform vec3 sea;      // as the members of frame.eye, without SUN_UP
uniform vec3 pixel;    // its width and height in clip space, and the radians that it spans
uniform vec2 detail;
uniform vec2 lamps;    // x is their strength

void hand_on_frame() {
    frame.direct = vec4(light_colour, light_direction.x);
    frame.ambient = vec4(ambient_colour, light_direction.z);
    frame.pattern = pattern;
    frame.eye = vec4(sea.xy, sun_direction.z, sea.z);
    frame.sizes = vec4(pixel.z, detail, lamps.x);
}
#endif
#endif
