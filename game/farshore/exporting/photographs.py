"""Photographs of a region from all round, as a project for OpenDroneMap."""

import math
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from farshore.baking.overflight.viewpoints import FOV, viewpoints
from farshore.common.errors import FarshoreError
from farshore.common.progress import track
from farshore.formats import odm
from farshore.geometry.pose import Pose
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings
from farshore.world.cells import CELL, Block
from farshore.world.public_view import public_view
from farshore.world.records import RegionRow
from farshore.world.summary import built_up_box, land_box
from farshore.world.world import World

_HOUR = 11.0  # Shadows are short, and no water glitters in a picture from straight above.


def save_photographs(world: World, region: RegionRow, folder: Path, size: tuple[int, int]) -> int:
    """Write a project into a new or empty folder, and return how many photographs it has. `size` is in pixels."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise FarshoreError(f"{folder}: exists and is not empty. Choose a new folder.")
    box = built_up_box(world, region.block) or land_box(world, region.block)
    poses = {f"photo{number:03}.jpg": pose for number, pose in enumerate(viewpoints(box))}
    images = folder / "images"
    geo_file = folder / "geo.txt"
    try:
        images.mkdir(parents=True)
        _photograph(world, region.block, poses, size, images)
        geo_file.write_text(odm.geo_text(_from_corner(world, region.block, poses)), "ascii")
    except BaseException:  # Half a project would be in the way of the next attempt.
        shutil.rmtree(images, ignore_errors=True)
        geo_file.unlink(missing_ok=True)
        raise
    return len(poses)


def _photograph(world: World, block: Block, poses: Mapping[str, Pose], size: tuple[int, int], images: Path) -> None:
    """Save a picture of the block's real objects from each pose, under that pose's name."""
    settings = Settings.load(size=size, fov=FOV, hour=_HOUR, haze_distance=math.inf, quality="high")
    settings = replace(settings, full_detail=True, focus=block)
    with OffscreenRenderer(public_view(world, block), settings) as renderer:
        for name, pose in track(poses.items(), "Photographing", len(poses)):
            renderer.aim(pose)
            odm.save_photograph(images / name, renderer.picture())


def _from_corner(world: World, block: Block, poses: Mapping[str, Pose]) -> dict[str, Pose]:
    """Return poses on the grid as poses from the block's south-west corner."""
    west = block.col * CELL * world.properties.spacing
    south = block.row * CELL * world.properties.spacing
    return {name: Pose(pose.x - west, pose.y - south, pose.z, pose.heading, pose.pitch) for name, pose in poses.items()}
