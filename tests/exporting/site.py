"""The small built-up world that the tests of exporting share, and ways to look at its exports."""

import json
import tarfile
import uuid
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from tests.support.archives import block, write_oar
from tests.support.files import write_r32

ODD_NAME = 'Q "<&>" 北/..'  # of the built-up region; it would break a path or XML that took it for more than text
TOWER = block((200, 60, 70), (20, 20, 50), (255, 0, 0, 255), flags=0x20)  # red, and bright at night
SHEDS = [block((200 + x, 60 + y, 60), (4, 4, 8)) for x in (-16, 0, 16) for y in (-16, 16)]


def heights(x, y):
    """Return the ground at metres from the world's corner. It has no symmetry, so that any flip shows."""
    return 40 + 0.02 * x + 0.045 * y + 6 * np.sin(x / 70)


def write_sources(folder):
    """Write a varregion of 3 x 1 cells, and north of it the built-up region Q and two bare ones."""
    y, x = np.mgrid[:512, :768]
    south, north = np.vsplit(heights(x, y), 2)
    west, middle, east = np.hsplit(north, 3)
    write_oar(folder / "Long.oar", "Long", south)
    write_oar(folder / "Q.oar", "Q", west, objects=[TOWER, *SHEDS])
    write_r32(folder / "B1.r32", middle)
    write_r32(folder / "B2.r32", east)
    (folder / "r.csv").write_text("Long,1000,1000,768,256\nQ,1000,1001\nB1,1001,1001\nB2,1002,1001")


def manifest_objects():
    """Return the objects in the manifest of the folder `out`."""
    return json.loads(Path("out/manifest.json").read_text("utf-8"))["objects"]


def all_assets():
    """Return the names of all assets in the folder `out`."""
    return [name for entry in manifest_objects() for name in entry["assets"]]


def table_parts():
    """Return the XML of each prim in the archive, by its description."""
    with tarfile.open("out/miniatures.oar") as archive:
        members = [name for name in archive.getnames() if name.startswith("objects/")]
        parts = [ElementTree.parse(archive.extractfile(name)).find("SceneObjectPart") for name in members]
    return {part.findtext("Description"): part for part in parts}


def number_in(part, path):
    return float(part.findtext(path))


def upload(farshore, names, grid="Agni", model_type="mesh"):
    """Record an upload of each asset from a copy of the chat, and return the names by their new UUIDs."""
    names_by_uuid = {str(uuid.uuid5(uuid.NAMESPACE_DNS, name)): name for name in names}
    reports = [[{"asset_name": name, "asset_uuid": key, "grid": grid}] for key, name in names_by_uuid.items()]
    for (report,) in reports:
        report["asset_type"] = model_type if report["asset_name"].startswith("RM") else "texture"
    chat = "".join(f"[12:00] Object: {json.dumps(report)}\r\n" for report in reports)
    Path("chat.txt").write_text(chat, "utf-8-sig")
    assert farshore("uploads", "record", "w", "chat.txt").code == 0
    return names_by_uuid
