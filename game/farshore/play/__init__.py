"""The game: a window, its controls and its menus, around a landscape. Begin with `app.py`."""
