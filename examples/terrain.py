"""The least that shows a terrain. Run it as `python terrain.py [WORLD X Y]`."""

import sys

from direct.showbase.ShowBase import ShowBase

import farshore

name, x, y = sys.argv[1:] or ("archipelago", 4452, 2392)
base = ShowBase()
base.disable_mouse()  # Otherwise ShowBase puts the camera back at 0,0,0.
with farshore.open_world(name) as world, farshore.Landscape(world, base, origin=(float(x), float(y))) as land:
    base.camera.set_z(max(land.ground_at(0, 0) or 0, land.water_at(0, 0)) + 60)
    base.run()
