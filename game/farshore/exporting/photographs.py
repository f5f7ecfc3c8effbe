"""The overflight's photographs, as a project for OpenDroneMap."""

import copy
import math
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from farshore.baking.overflight.viewpoints import FOV, viewpoints
from farshore.common.errors import FarshoreError
from farshore.common.progress import track
from farshore.formats import odm
from farshore.scene.offscreen import OffscreenRenderer
from farshore.scene.settings import Settings
from farshore.world.catalog import within
from farshore.world.cells import CELL, Block
from farshore.world.records import RegionRow
from farshore.world.schema import BakedCellTable
from farshore.world.store import AssetId, Store
from farshore.world.summary import built_up_box, land_box
from farshore.world.world import World

_HOUR = 11.0  # short shadows, and no glitter in a picture from straight above


def save_photographs(world: World, region: RegionRow, folder: Path, size: tuple[int, int]) -> int:
    """Returns how many."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise FarshoreError(f"{folder}: exists and is not empty. Choose a new folder.")
    west, south = (place * CELL * world.properties.spacing for place in region.block[:2])
    box = built_up_box(world, region.block) or land_box(world, region.block)
    poses = {f"photo{number:03}.jpg": pose for number, pose in enumerate(viewpoints(box))}
    settings = Settings.load(size=size, fov=FOV, hour=_HOUR, haze_distance=math.inf, quality="high")
    cameras = {name: (p.x - west, p.y - south, p.z, p.heading, p.pitch) for name, p in poses.items()}
    settings = replace(settings, full_detail=True, focus=region.block)
    try:
        (folder / "images").mkdir(parents=True)
        with OffscreenRenderer(_public_view(world, region.block), settings) as renderer:
            for name, pose in track(poses.items(), "Photographing", len(poses)):
                renderer.aim(pose)
                odm.save_photograph(folder / "images" / name, renderer.picture())
        (folder / "geo.txt").write_text(odm.geo_text(cameras), "ascii")
    except BaseException:  # Half a project would be in the way of the next attempt.
        shutil.rmtree(folder / "images", ignore_errors=True)
        (folder / "geo.txt").unlink(missing_ok=True)
        raise
    return len(poses)


@dataclass(frozen=True)
class _SubstitutingStore(Store):
    """A store that reads one asset in place of another."""

    substitutes: Mapping[AssetId, AssetId] = field(kw_only=True, hash=False)

    def get(self, asset: AssetId) -> bytes:
        return super().get(self.substitutes.get(asset, asset))


def _public_view(world: World, block: Block) -> World:
    """Return the same world, in which these cells have no skyboxes and no vast or lost prims."""
    sceneries = world.rows(BakedCellTable.select(BakedCellTable.meshed_objects).where(within(BakedCellTable, block)))
    substitutes = {
        meshed_objects.model: meshed_objects.public
        for (meshed_objects,) in sceneries
        if meshed_objects and meshed_objects.public
    }
    view = copy.copy(world)
    view.derived = _SubstitutingStore(world.derived.folder, world.derived.remedy, substitutes=substitutes)
    return view
