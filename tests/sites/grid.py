"""The small grid that the tests of sites share. Its land rises from the sea in the west."""

import numpy as np

from tests.support.archives import block, jpeg2000, new_uuid, write_oar
from tests.support.files import write_r32

CORNER = 256_000.0  # metres east and north
WATER = 20.0
TOWN = 'Île <img src=x onerror="document.title=1">'
SECRET_HILL = "Hidden Hill"
TOWER_TOP = (CORNER + 456, CORNER + 128, 110.0)

_BARS = new_uuid(1)
_MAGENTA = (255, 0, 255, 255)  # of all that no passer-by could see
_TOWN_OBJECTS = [
    block((200, 128, 75), (24, 24, 70), (255, 0, 0, 255), flags=0x20),  # a tower that is bright at night
    block((120, 60, 50), (40, 0.2, 30), texture=_BARS),
    block((120, 190, 50), (40, 40, 30)),  # a sealed hall
    block((120, 190, 55), (20, 20, 10), _MAGENTA),
    block((60, 128, 600), (60, 60, 10), _MAGENTA),  # a skybox
]
_PLACES = {"Shore": (0, 0), "Town": (1, 0), "Field": (2, 0), SECRET_HILL: (3, 0), "Cove": (0, 1), "Moor": (1, 1)}
_PLACES |= {"Heath": (2, 1), "Plateau": (3, 1), "Far Isle": (8, 0)}


def heights(x, y):
    """Return the ground at metres from the grid's corner. Plateau stands 40 m above its neighbours."""
    hills = 5 + 0.06 * x + 0.01 * y + 5 * np.sin(x / 31) * np.sin(y / 47) + 1.5 * np.sin(x / 7 + y / 5)
    return np.where(x < 1024, hills + 40 * ((x >= 768) & (y >= 256)), 30)


def write_sources(folder):
    """Write a file for each region, and their layout."""
    bars = np.zeros((64, 64, 4), np.uint8)
    bars[:, np.arange(64) // 8 % 2 == 0] = (255, 255, 0, 255)
    for name, (col, row) in _PLACES.items():
        y, x = np.mgrid[:256, :256]
        own = heights(x + col * 256, y + row * 256)
        if name == "Town":
            write_oar(folder / "Town.oar", name, own, assets={_BARS: jpeg2000(bars)}, objects=_TOWN_OBJECTS)
        else:
            write_r32(folder / f"{name}.r32", own)
    rows = [f"{name},{1000 + col},{1000 + row}" for name, (col, row) in _PLACES.items()]
    (folder / "places.csv").write_text("\n".join(rows))
