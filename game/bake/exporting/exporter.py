"""The three kinds of export: batches for the uploader, an archive for OpenSimulator, and one GLB of a group."""

import json
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np

from game.bake.exporting.dressing import dressed, pictures_of
from game.bake.exporting.items import Item, lasting_name
from game.bake.exporting.outbox import Outbox
from game.bake.exporting.slots import finest, prim_size, slots_of
from game.bake.exporting.uploads import index_reply, missing
from game.bake.towns.kit import plain, solid
from game.formats.oar_writing import writing_oar
from game.formats.objects.faces import Paint, write_paints
from game.formats.objects.llmesh import write_mesh
from game.formats.objects.prim import MESH, Prim, Sculpt, Shape
from game.formats.objects.surface import Solid, joined, surface, triangle_count
from game.formats.objects.sweep import swept
from game.formats.scenes import Material, Piece, write_dae, write_glb
from game.progress import track
from game.wording import plain_text
from game.world.cells import Block
from game.world.store import Store

T = TypeVar("T")

ARCHIVE, INDEX, WHOLE = "miniatures.oar", "miniatures.json", "group.glb"
_SUFFIXES = ("", "_LOD2", "_LOD1", "_LOD0")
_TABLE_WIDTH, _TABLE_WATER = 240.0, 30.0  # metres, in the region that it is loaded into
_MOST_IN_A_SCENE = 256


class Wishes(NamedTuple):
    size: float = 16.0  # metres of a miniature's longer side
    land_impact: float | None = None
    batch: int = 50


def export_batches(
    store: Store, items: Sequence[Item], uuids: Mapping[str, str], kind: str, wishes: Wishes, outbox: Outbox
) -> None:
    """Only the assets that have no UUID yet."""

    def files_of(item: Item) -> tuple[dict[str, bytes], dict[str, Any]]:
        names = {prefix: name for prefix, name in item.assets().items() if lasting_name(name) not in uuids}
        pictures = {prefix: picture for prefix, picture in pictures_of(store, item).items() if prefix in names}
        files, facts = dict(pictures.values()), {"name": item.name, "lod": item.lod, "assets": list(names.values())}
        if name := names.get("RM"):
            slots, impact = slots_of(store, item, wishes.size, wishes.land_impact)
            size = prim_size(item, wishes.size)
            box: Solid = [*swept(Shape(), 1)]
            pieces = [dressed(name + suffix, own, pictures, size) for suffix, own in zip(_SUFFIXES, slots, strict=True)]
            pieces.append(dressed(name + "_PHYS", [joined([face for face in box if face])], {}, size))
            files |= {
                f"{piece.name}.{kind}": write_dae(piece) if kind == "dae" else write_glb([piece]) for piece in pieces
            }
            facts |= {"size": size, "triangles": list(map(triangle_count, slots)), "land_impact": round(impact, 1)}
        return files, facts

    changed = [item for item in items if missing([item], uuids)]
    for number, (files, facts) in enumerate(_each(files_of, changed)):
        batch = f"batch{number // wishes.batch + 1:03}"
        for name, content in files.items():
            outbox.put(f"{batch}/{name}", content)
        outbox.objects.append(facts | {"batch": batch})


def export_archive(store: Store, items: Sequence[Item], grid: str, wishes: Wishes, outbox: Outbox) -> None:
    """Every asset, and the regions of the first item's group on a table."""
    uuids = {
        key: str(uuid.uuid5(uuid.NAMESPACE_OID, f"{key} {wishes.land_impact and wishes[:2]}"))
        for item in items
        for key in filter(None, map(lasting_name, item.assets().values()))
    }
    shown = [item for item in items if item.lod == 0 and item.group == items[0].group]
    block = _bounds(shown)
    scale = min(wishes.size, _TABLE_WIDTH / max(block[2:])) / items[0].width
    with outbox.writing(ARCHIVE) as file, writing_oar(file) as archive:
        made = _each(
            lambda item: (slots_of(store, item, wishes.size, wishes.land_impact), pictures_of(store, item)), items
        )
        for item, ((slots, impact), pictures) in zip(items, made, strict=True):
            own = {prefix: uuids[lasting_name(name) or ""] for prefix, name in item.assets().items()}
            archive.add_mesh(own["RM"], write_mesh(slots))
            for prefix, picture in pictures.items():
                archive.add_texture(own[prefix], picture.content)
            if item.lod == 0 and item.group == items[0].group:
                size, middle = _placed(item, block)
                place = (middle - (*np.multiply(block[2:], item.width / 2), shown[0].water)) * scale + (
                    128,
                    128,
                    _TABLE_WATER,
                )
                faces = write_paints([Paint(own[f"RT{number}"]) for number in range(len(item.paints))])
                prim = Prim(
                    tuple(place.tolist()),
                    tuple((size * scale).tolist()),
                    faces=faces,
                    sculpt=Sculpt(own["RM"], MESH),
                    phantom=True,
                )
                archive.add_object(plain_text(item.name), prim)
            outbox.objects.append({"name": item.name, "lod": item.lod, "land_impact": round(impact, 1)})
        width, depth = (count * items[0].width * scale for count in block[2:])
        floor = _TABLE_WATER + min(min(item.span[0] for item in shown) - shown[0].water, -1) * scale
        archive.add_object(
            "Miniature sea",
            solid((128, 128, _TABLE_WATER - 0.01), (width, depth, 0.01), Paint(tint=(30, 84, 120, 215))),
        )
        archive.add_object(
            "Miniature table", solid((128, 128, floor - 0.52), (width + 1, depth + 1, 0.5), plain((128, 90, 58)))
        )
    outbox.put(INDEX, json.dumps(index_reply(items, grid, uuids), indent=1).encode())


def export_scene(store: Store, items: Sequence[Item], outbox: Outbox) -> None:
    """One group at its true size, from its south-west corner, with the finest tiles that are few enough."""
    lod = next(
        lod for lod in sorted({item.lod for item in items}) if sum(i.lod == lod for i in items) <= _MOST_IN_A_SCENE
    )
    block, shown = _bounds([item for item in items if item.lod == 0]), [item for item in items if item.lod == lod]

    def piece(item: Item) -> Piece:
        size, middle = _placed(item, block)
        return dressed(
            plain_text(item.name), finest(store, item), pictures_of(store, item), size.tolist(), middle.tolist()
        )

    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    level = np.column_stack([corners * block[2:] * items[0].width, [items[0].water] * 4])
    sea = surface(level, np.array([0.0, 0, 1]), corners, np.array([[0, 1, 2], [0, 2, 3]]))
    water = Piece("Sea", [(sea, Material("sea", None, None, (0.015, 0.09, 0.19, 0.85)))])
    outbox.put(WHOLE, write_glb([*_each(piece, shown), water]))
    outbox.objects += ({"name": item.name, "lod": item.lod} for item in shown)


def _bounds(items: Sequence[Item]) -> Block:
    return Block.around([cell for item in items for cell in item.block.cells()])


def _placed(item: Item, origin: Block) -> tuple[np.ndarray, np.ndarray]:
    """Its size and its middle, in the world's metres from that block's corner."""
    (base, height), offset = item.span, np.subtract(item.block[:2], origin[:2]) * item.width
    size = np.array([*item.size, height])
    return size, np.array([*offset, base]) + size / 2


def _each(work: Callable[[Item], T], items: Sequence[Item]) -> Iterator[T]:
    """In order, on two threads, and never far ahead of whoever takes them."""
    ahead: deque[Future[T]] = deque()
    with ThreadPoolExecutor(2) as pool:
        for item in track(items, "Exporting", len(items)):
            ahead.append(pool.submit(work, item))
            if len(ahead) > 3:
                yield ahead.popleft().result()
        yield from (future.result() for future in ahead)
