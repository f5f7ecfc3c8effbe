"""Pictures of a world, saved to files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from game.scene.settings import Settings
from game.scene.studio import Studio, workload
from game.world.records import Pose
from game.world.world import World


def save_shot(world: World, settings: Settings, pose: Pose, picture: Path, depth: Path | None) -> dict[str, Any]:
    """Returns the object that `shot --json` prints."""
    with Studio(world, settings) as studio:
        _save_picture(studio, pose, picture)
        report = {
            "renderer": studio.renderer,
            **workload(studio.scene.regions)._asdict(),
            "levels": studio.scene.ground.level_counts(),
            "at": [pose.x, pose.y, pose.z],
            "look": [pose.heading, pose.pitch],
        }
        if depth:
            depth.parent.mkdir(parents=True, exist_ok=True)
            with depth.open("wb") as file:
                np.save(file, studio.distances())
    return report


def save_gallery(world: World, settings: Settings, poses: Mapping[Path, Pose]) -> None:
    with Studio(world, settings) as studio:
        for path, pose in poses.items():
            _save_picture(studio, pose, path)


def _save_picture(studio: Studio, pose: Pose, path: Path) -> None:
    studio.aim(pose)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(studio.picture()).save(path, "PNG", compress_level=3)
