"""The stage of a bake that decodes textures. Each is decoded only as far as a viewer could afford to show it."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from farshore.baking.objects.jobs import StoredPrimModel
from farshore.baking.objects.placement import ObjectPlacement
from farshore.baking.objects.textures import (
    MAX_TEXTURE_SIDE,
    GridTexture,
    MaterialTexture,
    ReadTextureHeaders,
    StockTexture,
)
from farshore.baking.overflight.results import MAX_ATLAS_SIDE
from farshore.baking.runner import Runner
from farshore.formats.objects.textures import TextureHeader
from farshore.geometry.appearances import TextureVariant
from farshore.geometry.material_assets import AlphaMode
from farshore.geometry.stock_textures import STOCK
from farshore.lod.texture_sides import sides_within
from farshore.world.cells import Cell
from farshore.world.records import BakedTexture
from farshore.world.store import AssetId

CELL_TEXTURE_BYTES = 224 << 20  # No quality gives the textures of one cell more memory.
_MIN_TEXTURE_SIDE = 128  # pixels; a smaller size saves next to nothing

TextureJob = GridTexture | MaterialTexture | StockTexture
Slots = tuple[BakedTexture | None, ...]  # None for a texture that the world lacks


class BakedTextures(NamedTuple):
    """Every texture in use, ready to be drawn."""

    on_models: dict[Cell, Slots]
    on_ground: dict[int, Slots]  # by the region's id
    supplied: dict[str, BakedTexture]  # on supplied models, by their source assets


def bake_textures(
    runner: Runner,
    placement: ObjectPlacement,
    models: Mapping[Cell, StoredPrimModel],
    grounds: Mapping[int, Sequence[TextureVariant]],
) -> BakedTextures:
    """Bake the textures of these models, of each region's ground, and of the supplied models."""
    slot_lists = [*(model.texture_slots for model in models.values()), *grounds.values()]
    planner = _TexturePlanner(runner, placement.sources.grid_assets, slot_lists)
    on_models = {cell: planner.jobs_of_model(model) for cell, model in models.items()}
    on_ground = {region: list(map(planner.whole_job, variants)) for region, variants in grounds.items()}
    supplied_assets = (asset for model in placement.supplied.values() for asset in model.textures)
    supplied = {asset: GridTexture(asset, MAX_ATLAS_SIDE) for asset in supplied_assets}

    jobs = chain(*on_models.values(), *on_ground.values(), supplied.values())
    baked = runner.run_named({job: job for job in jobs if job}, "Decoding textures")

    def slots_of(slot_jobs: Sequence[TextureJob | None]) -> Slots:
        return tuple(baked[job] if job else None for job in slot_jobs)

    return BakedTextures(
        on_models={cell: slots_of(slot_jobs) for cell, slot_jobs in on_models.items()},
        on_ground={region: slots_of(slot_jobs) for region, slot_jobs in on_ground.items()},
        supplied={asset: baked[job] for asset, job in supplied.items()},
    )


class _TexturePlanner:
    """Chooses the job for each texture, from its header. Variants that come out alike get the same job."""

    def __init__(
        self, runner: Runner, grid_assets: Mapping[str, AssetId], slot_lists: Iterable[Sequence[TextureVariant]]
    ) -> None:
        self._grid_assets = grid_assets
        self._headers: dict[AssetId, TextureHeader] = {}  # An asset that is no texture is left out.
        jobs = [ReadTextureHeaders(assets) for assets in map(self._assets_of, slot_lists) if assets]
        for job, result in zip(jobs, runner.run(jobs, "Measuring textures"), strict=True):
            pairs = zip(job.textures, result.headers, strict=True)
            self._headers.update({asset: header for asset, header in pairs if header})

    def whole_job(self, variant: TextureVariant) -> TextureJob | None:
        """Return the simplest job that bakes a variant at its full size, or None if the world lacks all of it."""
        asset = self._texture_asset(variant.base.texture)
        mode_matters = asset and self._headers[asset].has_alpha and variant.alpha_mode is not AlphaMode.BLEND
        if variant.is_repainted or mode_matters:
            return MaterialTexture(variant, asset, self._texture_asset(variant.emissive.texture), MAX_TEXTURE_SIDE)
        if asset:
            return GridTexture(asset, MAX_TEXTURE_SIDE)
        return StockTexture(STOCK[variant.base.texture]) if variant.base.texture in STOCK else None

    def jobs_of_model(self, model: StoredPrimModel) -> list[TextureJob | None]:
        """Return a job for each of a model's slots. What is hidden has no bearing on a texture that is public."""
        jobs = list(map(self.whole_job, model.texture_slots))
        sides = self._affordable_sides(jobs, model.repeats) | self._affordable_sides(jobs, model.public_repeats)
        return [self._at_side(job, sides[job]) if job in sides else job for job in jobs]

    def _affordable_sides(self, jobs: Sequence[TextureJob | None], repeats: Sequence[float]) -> dict[TextureJob, int]:
        """Return the side at which the highest quality draws each texture that spans any of the metres in `repeats`."""
        spans: dict[TextureJob, float] = {}
        for job, metres in zip(jobs, repeats, strict=True):
            if job and metres > 0:
                spans[job] = max(metres, spans.get(job, 0))
        own_sides = np.array([self._own_side(job) for job in spans], int)
        sides = sides_within(own_sides, np.array(list(spans.values())), CELL_TEXTURE_BYTES)
        return dict(zip(spans, np.maximum(sides, _MIN_TEXTURE_SIDE).tolist(), strict=True))

    def _at_side(self, job: TextureJob, side: int) -> TextureJob:
        is_mask = isinstance(job, MaterialTexture) and job.variant.alpha_mode is AlphaMode.MASK  # It is cut whole.
        if isinstance(job, StockTexture) or is_mask or side >= self._own_side(job):
            return job
        return replace(job, max_side=side)

    def _own_side(self, job: TextureJob) -> int:
        if isinstance(job, GridTexture):
            return min(self._headers[job.asset].side, MAX_TEXTURE_SIDE)
        if isinstance(job, MaterialTexture):
            assets = filter(None, (job.base_asset, job.emissive_asset))
            return min(max((self._headers[asset].side for asset in assets), default=1), MAX_TEXTURE_SIDE)
        return MAX_TEXTURE_SIDE

    def _texture_asset(self, uuid: str) -> AssetId | None:
        asset = self._grid_assets.get(uuid)
        return asset if asset in self._headers else None

    def _assets_of(self, variants: Sequence[TextureVariant]) -> tuple[AssetId, ...]:
        uuids = {layer.texture for variant in variants for layer in (variant.base, variant.emissive)}
        return tuple(sorted({self._grid_assets[uuid] for uuid in uuids if uuid in self._grid_assets}))
