// The debug views, numbered as in game/farshore/scene/settings.py.
uniform int view;

const int NORMAL = 1, SHADOW = 2, CLIFF = 3, HEIGHT = 4, LEVELS = 5, WIREFRAME = 6, DISTANCE = 7;
