// Above the horizon: stars, the sun and the moon, and clouds before them.

#pragma include "light.glsl"
#pragma include "water.glsl"

uniform sampler2D cloud_map;
uniform vec3 cloud_light;
uniform vec3 cloud_place;   // the eye's place in cloud_map, with the wind; the clouds' height above it

in vec3 ray;

out vec4 colour;

const float CLOUD_REPEAT = 36000.0;

#ifdef NIGHT
vec3 stars(vec3 direction) {
    // They turn with the sun, about the north.
    vec3 turned = vec3(mat2(sun_direction.x, -sun_direction.z, sun_direction.z, sun_direction.x) * direction.xz, direction.y);
    vec3 place = turned * 70.0, hashed = hash(floor(place) + 100.0);
    float pixels = length(cross(normalize(floor(place) + 0.2 + 0.6 * hashed), turned)) / pixel.z;
    float brightness = pow(fract(hashed.x * 37.0), 14.0) * 0.9 + 0.012;
    return mix(vec3(0.7, 0.8, 1.0), vec3(1.0, 0.85, 0.7), hashed.y) * brightness * falling(0.2, 1.3, pixels);
}

vec3 night_sky(vec3 direction) {
    float toward = dot(direction, -sun_direction), disc = smoothstep(0.99982, 0.99985, toward);
    vec2 face = vec2(direction.y, dot(direction.xz, vec2(sun_direction.z, -sun_direction.x)));
    float seas = smoothstep(0.35, 0.65, texture(cloud_map, face * 5.0 + 0.3).r);
    vec3 dark = stars(direction) * falling(-0.2, -0.04, sun_direction.z) * smoothstep(0.0, 0.15, direction.z);
    return mix(dark, vec3(1.25, 1.22, 1.1) * (1.0 - 0.45 * seas), disc) + vec3(0.02, 0.03, 0.05) * lobe(toward, 500.0);
}
#endif

vec3 with_clouds(vec3 behind, vec3 air, vec3 direction) {
    // A little added to z bends the layer down to the horizon, as the Earth's curve does.
    vec2 uv = cloud_place.xy + direction.xy * cloud_place.z / (direction.z + 0.035) / CLOUD_REPEAT;
    vec3 cloud = texture(cloud_map, uv).rgb;   // depth; how it changes eastward; wisps
    float depth = cloud.r + (texture(cloud_map, uv * 5.0).r - 0.5) * 0.22;
    float cover = smoothstep(0.56, 0.72, depth) + 0.3 * smoothstep(0.55, 1.0, cloud.b);
    float thin = 1.0 - smoothstep(0.6, 0.95, depth), facing = clamp(0.55 - (cloud.g - 0.5) * sun_direction.x * 3.0, 0.0, 1.0);
    float lining = 1.0 + 1.6 * thin * lobe(max(dot(direction, light_direction), 0.0), 9.0);
    vec3 lit_cloud = ambient_colour * 1.25 + cloud_light * (0.1 + 0.3 * thin + 0.3 * facing) * lining;
    float shown = min(cover, 1.0) * smoothstep(0.0, 600.0, cloud_place.z);
    return mix(behind, mix(air, lit_cloud, 0.92 * smoothstep(0.0, 0.2, direction.z)), shown);
}

void main() {
    vec3 direction = normalize(ray), air = sky_colour(direction);
#ifdef NIGHT
    vec3 sky = air + night_sky(direction);
#else
    float toward = dot(direction, sun_direction);
    vec3 sky = air + cloud_light * (14.0 * smoothstep(0.99990, 0.99994, toward) + 0.5 * lobe(toward, 900.0));
#endif
    sky = with_clouds(sky, air, direction);
#ifdef SUBMERGED
    sky = through_surface(sky, direction);
#endif
    colour = to_screen(sky);
}
