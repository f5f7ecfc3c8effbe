// The debug views, numbered as in game/scene/settings.py.
uniform int view;
uniform vec3 sun_direction;

const int NORMAL = 1, SHADOW = 2, CLIFF = 3, HEIGHT = 4, LEVELS = 5, WIREFRAME = 6, DISTANCE = 7;

float daytime() {
    return float(sun_direction.z > 0.0);
}
