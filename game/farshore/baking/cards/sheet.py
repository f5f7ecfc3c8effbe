"""Drawing the surfels of each card into one picture, and making the cards' mesh."""

from typing import NamedTuple

import numpy as np

from farshore.baking.cards.clustering import NO_CARD, Bounds, Cards, CardTree
from farshore.baking.cards.planes import fit_planes, products_of, sums_by_set
from farshore.baking.cards.surfels import Surfels, grid_to_metres, one_in_every
from farshore.baking.columns import LIGHT_COLUMNS, SHINE, UNIT_NORMAL
from farshore.baking.shelves import on_shelves
from farshore.common.arrays import Bytes, Floats, Ints, Mask
from farshore.geometry.model import ALL_GRADES, Model

TRIANGLES_A_CARD = 2

_PADDING = 1  # texel around a card, which repeats its edge so that filtering reads no other card
_PACKED_SHARE = 0.9  # of a sheet, that shelves of cards usually fill
_MIN_WIDTH = 32  # texels
_MAX_FITTED_SURFELS = 250_000  # that the planes and normals are worked out from
_MIN_SHINE = 64  # of 255; less is not worth a card of its own
_NORMAL_GAIN = 2.5  # 3 would restore a steady change in full (see `_corner_normals`), but it enlarges chance ones too
_SHINE_LIFT = 0.2  # texels by which a card that shines stands before the one under it
_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])  # counter-clockwise, seen from along the axis
_FRONT = np.array([[0, 1, 2], [0, 2, 3]])


class CardBudget(NamedTuple):
    """The most that some cards may take."""

    triangles: int
    side: int  # texels of the square picture that they go into
    share: float  # of its rows, that they may fill
    shrink: int  # how many times as large as the surfels' its texels are


class CardSheet(NamedTuple):
    """Cards with their picture. Each card is a run of the model, whose uvs are in texels of the picture."""

    model: Model
    picture: Bytes  # (rows, columns, 4) RGBA, bottom row first. Alpha is 0 or 255
    shine: Bytes  # (rows, columns) how much of its colour each texel gives off


class _Layout(NamedTuple):
    cards: Cards
    sizes: Ints  # (cards, 2) texels, without their padding
    corners: Ints  # (cards, 2) the first texel of each, inside its padding
    width: int
    height: int


def make_cards(surfels: Surfels, budget: CardBudget, is_wanted: Mask | None = None) -> CardSheet | None:
    """Return the cards that look best within a budget, or None if none is worth having.

    They stand for all the surfels, or for those that `is_wanted` flags.
    """
    if is_wanted is None:
        is_wanted = np.ones(len(surfels.facings), bool)
    if not is_wanted.any():
        return None
    surfels = _with_shine_apart(surfels, is_wanted)
    layout = _lay_out(CardTree(surfels), budget)
    if layout is None:
        return None
    showing = _showing(surfels, layout, budget.shrink)
    cards = layout.cards.surfel_cards[showing]
    surfels = surfels.only(showing)
    picture = _draw(surfels, cards, layout, budget.shrink)
    model = _card_model(surfels, cards, layout, budget.shrink)
    shine = np.zeros(picture.shape[:2], np.uint8)
    for card in np.flatnonzero(model.run_colour[:, SHINE]):
        (x, y), (width, height) = layout.corners[card] - _PADDING, layout.sizes[card] + 2 * _PADDING
        shine[y : y + height, x : x + width] = model.run_colour[card, SHINE]
    return CardSheet(model, picture, shine * (picture[..., 3] > 0))


def _with_shine_apart(surfels: Surfels, is_wanted: Mask) -> Surfels:
    """Return the wanted surfels. Each that shines gets a dull twin behind it, since a whole card shines or does not."""
    shining = np.flatnonzero(is_wanted & (surfels.colours[:, 3] >= _MIN_SHINE))
    count = np.count_nonzero(is_wanted)
    doubled = surfels.only(np.concatenate([np.flatnonzero(is_wanted), shining]))
    doubled.colours[:count, 3] = 0
    doubled.depths[count:] += _SHINE_LIFT * _signs(doubled.facings[count:])
    return doubled


def _signs(facings: Ints) -> Floats:
    """Return 1 for a facing that looks along its axis, and -1 for one that looks against it."""
    signs: Floats = 1 - 2 * (facings & 1).astype(np.float32)
    return signs


def _lay_out(tree: CardTree, budget: CardBudget) -> _Layout | None:
    """Choose cards, and fewer again until they fit on shelves."""
    max_height = int(budget.side * budget.share)
    max_texels = budget.side * max_height * _PACKED_SHARE
    while True:
        cards = tree.cut(budget.triangles // TRIANGLES_A_CARD, max_texels, budget.shrink, _PADDING)
        sizes = cards.bounds.sizes(budget.shrink)
        if not len(sizes):
            return None
        padded = sizes + 2 * _PADDING
        area = int(padded.prod(axis=1).sum())
        width = _MIN_WIDTH
        while width < budget.side and (width < padded.max() or width * width * budget.share * _PACKED_SHARE < area):
            width *= 2
        corners, height = on_shelves(padded, width)
        if height <= max_height and padded.max() <= width:
            return _Layout(cards, sizes, corners + _PADDING, width, height)
        max_texels = area * _PACKED_SHARE


def _places_in_sheet(surfels: Surfels, cards: Ints, layout: _Layout, shrink: int) -> tuple[Ints, Ints]:
    """Return the (n,) columns and the (n,) rows of the surfels in the sheet, counted in their own texels."""
    bounds = layout.cards.bounds
    corners = layout.corners.astype(np.int32) * shrink
    cols = surfels.cols + (corners[:, 0] - bounds.first_cols)[cards]
    rows = surfels.rows + (corners[:, 1] - bounds.first_rows)[cards]
    return cols, rows


def _showing(surfels: Surfels, layout: _Layout, shrink: int) -> Ints:
    """Return the numbers of the surfels that have a card, and that no other of their card hides."""
    cards = layout.cards.surfel_cards
    kept = np.flatnonzero(cards != NO_CARD)
    cols, rows = _places_in_sheet(surfels, cards, layout, shrink)
    places = (rows * (layout.width * shrink) + cols)[kept]
    nearness = (surfels.depths * _signs(surfels.facings))[kept]
    return kept[_nearest(places, nearness)]


def _draw(surfels: Surfels, cards: Ints, layout: _Layout, shrink: int) -> Bytes:
    """Return the cards' picture, from the surfels that show."""
    cols, rows = _places_in_sheet(surfels, cards, layout, shrink)
    texels = rows // shrink * layout.width + cols // shrink
    drawn, counts = _mean_colours(texels, surfels.colours, layout.width * layout.height)
    used = np.flatnonzero(counts)
    drawn[used, 3] = np.uint8(255) * (counts[used] > _thresholds(used, layout.width) * shrink**2)

    # A hole takes its card's mean colour, since filtering blends that into the rim.
    hole_colours, _ = _mean_colours(cards, surfels.colours, len(layout.sizes))
    picture = np.zeros((layout.height, layout.width, 4), np.uint8)
    drawn = drawn.reshape(picture.shape)
    is_drawn = counts.reshape(layout.height, layout.width, 1) > 0
    for (x, y), (width, height), hole in zip(layout.corners.tolist(), layout.sizes.tolist(), hole_colours, strict=True):
        inside = np.s_[y : y + height, x : x + width]
        padded = picture[y - _PADDING : y + height + _PADDING, x - _PADDING : x + width + _PADDING]
        picture[inside] = np.where(is_drawn[inside], drawn[inside], hole)
        _repeat_edges(padded)
    return picture


def _mean_colours(sets: Ints, colours: Bytes, set_count: int) -> tuple[Bytes, Bytes]:
    """Return the (set_count, 4) mean RGB of each set of colours, with an alpha of 0, and its count, up to 255."""
    is_used = np.zeros(set_count, bool)
    is_used[sets] = True
    used = np.flatnonzero(is_used)
    used_sets = np.cumsum(is_used, dtype=np.int32)[sets] - np.intp(1)
    used_counts = np.bincount(used_sets)
    means = np.zeros((set_count, 4), np.uint8)
    for channel in range(3):
        means[used, channel] = np.bincount(used_sets, colours[:, channel]) / used_counts + 0.5
    counts = np.zeros(set_count, np.uint8)
    counts[used] = used_counts.clip(max=255)
    return means, counts


def _repeat_edges(padded: Bytes) -> None:
    """Fill a card's padding with its edges."""
    padded[:_PADDING] = padded[_PADDING]
    padded[-_PADDING:] = padded[-_PADDING - 1]
    padded[:, :_PADDING] = padded[:, _PADDING, None]
    padded[:, -_PADDING:] = padded[:, -_PADDING - 1, None]


def _nearest(texels: Ints, nearness: Floats) -> Ints:
    """Return the number of the nearest surfel in each texel."""
    nearest = np.full(texels.max() + 1, -np.inf, np.float32)
    np.maximum.at(nearest, texels, nearness)
    candidates = np.flatnonzero(nearness == nearest[texels])
    # Several may be equally near. The depths are no longer needed, so their memory now holds numbers.
    winners = nearest.view(np.int32)
    winners[texels[candidates]] = candidates
    return candidates.compress(winners[texels[candidates]] == candidates)


def _thresholds(texels: Ints, width: int) -> Floats:
    """Return an even dither from 0 to 1, by Roberts's R2 sequence. An export can hold only holes, and no shades."""
    rows = texels // width
    sums = (texels - rows * width) * 0.7548777 + rows * 0.5698403
    thresholds: Floats = sums - np.floor(sums)
    return thresholds


def _card_model(surfels: Surfels, cards: Ints, layout: _Layout, shrink: int) -> Model:
    """Return a rectangle for each card, in the plane of its surfels that show, and with their normals."""
    count = len(layout.sizes)
    facings = np.zeros(count, np.uint8)
    facings[cards] = surfels.facings
    shines = np.bincount(cards, surfels.colours[:, 3], count) / np.bincount(cards, minlength=count).clip(1)

    # A share of the surfels will do, so long as no card is left without any.
    one_of_each = np.full(count, -1)
    one_of_each[cards] = np.arange(len(cards))
    stride = -(-len(cards) // _MAX_FITTED_SURFELS)
    sample = np.concatenate([one_of_each[one_of_each >= 0], one_in_every(stride, len(cards))])
    surfels = surfels.only(sample)
    cards = cards[sample]

    bounds = layout.cards.bounds
    spans = layout.sizes * shrink
    cols = bounds.first_cols[:, None] - 0.5 + _CORNERS[:, 0] * spans[:, :1]
    rows = bounds.first_rows[:, None] - 0.5 + _CORNERS[:, 1] * spans[:, 1:]
    planes = fit_planes(sums_by_set(products_of(surfels.cols, surfels.rows, surfels.depths), cards, count))
    depths = planes.col_slopes[:, None] * cols + planes.row_slopes[:, None] * rows + planes.offsets[:, None]
    axes = np.repeat(facings // 2, len(_CORNERS))
    positions = grid_to_metres(axes, cols.ravel(), rows.ravel(), depths.ravel(), surfels.texel)

    faces_back = (facings & 1).astype(bool)[:, None, None]
    triangles = np.where(faces_back, _FRONT[:, ::-1], _FRONT) + len(_CORNERS) * np.arange(count)[:, None, None]
    uvs = layout.corners[:, None] + _CORNERS * layout.sizes[:, None]
    corner_places = positions.reshape(count, len(_CORNERS), 3)
    middles = corner_places.mean(axis=1)
    radii = np.linalg.norm(corner_places[:, 0] - middles, axis=1)
    return Model(
        positions=positions,
        normals=np.rint(_corner_normals(surfels, cards, bounds, spans).reshape(-1, 3)).astype(np.int8),
        uvs=uvs.reshape(-1, 2).astype(np.float32),
        triangles=triangles.reshape(-1, 3).astype(np.int32),
        run_vertices=np.full(count, len(_CORNERS), np.int32),
        run_triangles=np.full(count, TRIANGLES_A_CARD, np.int32),
        run_prim=np.arange(count, dtype=np.int32),
        run_face=np.zeros(count, np.int32),
        run_grades=np.full(count, ALL_GRADES, np.int32),
        run_texture=np.zeros(count, np.int32),
        run_colour=np.column_stack([np.full((count, 4), 255), shines]).astype(np.uint8),
        spheres=np.column_stack([middles, radii, np.zeros(count)]).astype(np.float32),
        repeats=np.empty(0, np.float32),
        lights=np.empty((0, LIGHT_COLUMNS), np.float32),
    )


def _corner_normals(surfels: Surfels, cards: Ints, bounds: Bounds, spans: Ints) -> Floats:
    """Return (cards, 4, 3) means of the surfels' normals, in which each counts most for the corners near it.

    The more the normals differ, the shorter is their mean. That tells the viewer to light a card as it would leaves.
    """
    across = (surfels.cols - bounds.first_cols[cards] + 0.5) / spans[cards, 0]
    up = (surfels.rows - bounds.first_rows[cards] + 0.5) / spans[cards, 1]
    normals = np.empty((len(spans), len(_CORNERS), 3))
    for corner, (is_right, is_top) in enumerate(_CORNERS):
        weights = (across if is_right else 1 - across) * (up if is_top else 1 - up)
        totals = np.bincount(cards, weights, len(spans)) + 1e-9
        for axis in range(3):
            normals[:, corner, axis] = np.bincount(cards, weights * surfels.normals[:, axis], len(spans)) / totals
    # Those weights find only a third of a steady change across a card, such as that over a round crown.
    means = normals.mean(axis=1, keepdims=True)
    normals = means + _NORMAL_GAIN * (normals - means)
    lengths = np.linalg.norm(normals, axis=2, keepdims=True)
    within_unit: Floats = normals * UNIT_NORMAL / np.maximum(lengths, UNIT_NORMAL)
    return within_unit
