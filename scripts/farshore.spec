# PyInstaller's recipe for the standalone program. `python setup.py build_apps` runs it.
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

import panda3d
from packaging.requirements import Requirement
from PyInstaller.utils.hooks import collect_data_files, copy_metadata

root, engine = Path(SPECPATH).parent, Path(panda3d.__file__).parent


def distributions(name, found, extras=()):
    """It and all that it needs at run time."""
    own = metadata.distribution(name)
    if found.setdefault(own.name, own) is own:
        for need in map(Requirement, own.requires or ()):
            if not need.marker or any(need.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
                distributions(need.name, found, need.extras)
    return found


def licences():
    for name, own in distributions("farshore", {}).items():
        texts = [f for f in own.files if f.name.upper().startswith(("LICEN", "COPYING", "NOTICE", "METADATA"))]
        yield from ((str(own.locate_file(f)), str(Path("licences", name, *f.parts[1:-1]))) for f in texts)
    for folder in (sysconfig.get_path("stdlib"), sys.base_prefix):
        yield from ((str(path), "licences/Python") for path in Path(folder).glob("LICENSE*"))
    yield str(root / "LICENSE"), "licences/farshore"


# The engine loads these by name, so nothing imports them.
displays = [(str(path), "panda3d") for name in ("libpandagl", "libp3headlessgl") for path in engine.glob(f"{name}.*")]
data = [(str(root / "config.prc"), "farshore"), *((str(root / name), f"farshore/{name}") for name in ("shaders", "models"))]
data += collect_data_files("trimesh") + collect_data_files("collada", excludes=["tests"]) + copy_metadata("farshore")
unwanted = "distributed dask scipy skimage networkx matplotlib tkinter pytest hypothesis mypy setuptools rich pygments"
unwanted += " PIL._avif PIL._imagingtk PIL._imagingcms lxml.objectify lxml.html panda3d.physics panda3d.egg panda3d.fx"

found = Analysis(
    [str(root / "game" / "farshore" / "__main__.py")],
    pathex=[str(root / "game")],
    binaries=displays,
    datas=[*data, *licences()],
    hiddenimports=["collada", "anyio._backends._asyncio"],
    excludes=unwanted.split(),
)
# The graphics driver needs the system's own C++ and X libraries, which may be newer than ours.
found.exclude_system_libraries(["libssl*", "libcrypto*", "libsqlite3*", "libffi*", "libbz2*", "liblzma*", "libpython*"])
program = EXE(PYZ(found.pure), found.scripts, [("X utf8", None, "OPTION")], name="farshore", exclude_binaries=True)
COLLECT(program, found.binaries, found.datas, name="farshore")
