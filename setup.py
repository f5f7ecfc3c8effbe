import shutil
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py


class BuildWithData(build_py):
    """Copies the top-level data into the package, where game.resources looks first."""

    def run(self) -> None:
        super().run()
        package = Path(self.build_lib, "game")
        if package.is_dir():  # An editable install builds nothing.
            shutil.copy("config.prc", package)
            for folder in ("shaders", "models"):
                shutil.copytree(folder, package / folder, dirs_exist_ok=True)


setup(
    name="farshore",
    version="0.1.0",
    description="Fly a Second Life or OpenSimulator world and see to its far shore",
    license="MIT",
    python_requires=">=3.11",
    packages=find_packages(include=["game", "game.*"]),
    install_requires=[
        "click>=8.2",
        "fast-simplification>=0.1.7",
        "filelock>=3.13",
        "httpx>=0.27",
        "llsd>=1.2",
        "lxml>=5.0",
        "msgspec>=0.19",
        "numpy>=2.0",
        "panda3d>=1.10.15,<1.11",
        "peewee>=4.0",
        "pillow>=11.0",
        "platformdirs>=4.0",
        "pycollada>=0.8",
        "pydelatin>=0.3",
        "tqdm>=4.66",
        "trimesh>=4.6",
        "zstandard>=0.23",
    ],
    extras_require={"cluster": ["distributed>=2024.1"]},
    entry_points={"console_scripts": ["farshore = game.cli.main:main"]},
    cmdclass={"build_py": BuildWithData},
)
