"""Sharing surfels out among cards.

The surfels of each facing are halved again and again, by depth, column or row, which makes a tree. Any cut across it
is a set of cards. The best cut for a budget is found by putting a price on a card and on a texel.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from farshore.baking.cards.planes import Planes, fit_planes, products_of, sums_by_set
from farshore.baking.cards.surfels import FACINGS, Surfels, one_in_every
from farshore.common.arrays import Floats, Ints, Mask

NO_CARD = -1

_MAX_SAMPLES = 120_000  # surfels that the splits are chosen from; more would barely move them
_MIN_SAMPLES_TO_SPLIT = 4
_SURFELS_AT_ONCE = 50_000  # So many stay in the processor's cache.
_MAX_DEPTH = 20  # Even halves use up the samples in 15 steps, so this only ends a run of very uneven ones.
_BLOCK_SIDE = 512  # texels; the tree starts from squares of this side, so that every card fits in a sheet
_CARD_ASPECT = 5.0  # The surfels of a card spread about this many times as far along it as across it.
_SOLID_WEIGHT = 4.0  # A wall that is out of place opens a crack, where leaves only look like other leaves.
_DOWNWARD_WEIGHT = 0.2  # The error of what faces down counts this much, since few views look up.
_DROPPED_ERROR = 12.0  # texels of a sheet; leaving a surfel out is taken to be as bad as moving it this far
_MIN_CARD_PRICE = 30.0  # square texels of a sheet; a card must remove at least this much error
_MIN_AREA_PRICE = 0.02  # square texels for each texel of a card; it is next to nothing, but 0 could not be doubled
_PRICE_STEPS = 9  # halvings of the range of a price's logarithm
_MAX_PRICE_DOUBLINGS = 24


class Bounds(NamedTuple):
    """The first and last columns and rows of some sets of surfels."""

    first_cols: Ints
    first_rows: Ints
    last_cols: Ints
    last_rows: Ints

    def only(self, chosen: Ints) -> "Bounds":
        """Return those of the sets with these numbers."""
        return Bounds(*(values[chosen] for values in self))

    def sizes(self, shrink: int) -> Ints:
        """Return the (n, 2) widths and heights, in texels that are `shrink` times as large as the surfels'."""
        widths = (self.last_cols - self.first_cols) // shrink + 1
        heights = (self.last_rows - self.first_rows) // shrink + 1
        return np.column_stack([widths, heights])


class Cards(NamedTuple):
    """A choice of cards."""

    surfel_cards: Ints  # (surfels,) the card of each, or NO_CARD
    bounds: Bounds


class _Splits(NamedTuple):
    """How the nodes of one depth are halved. A surfel goes to the second child if its weighted sum is positive."""

    first_children: Ints  # (nodes,) numbered within the next depth; the second follows it. -1 for a leaf
    weights: Floats  # (nodes, 4) of a surfel's column, row and depth, and of 1


class _Families(NamedTuple):
    """The nodes of one depth that are halved, and their children, which make up the next depth."""

    parents: Ints
    firsts: slice
    seconds: slice


class CardTree:
    """All the ways in which some surfels can be shared out among cards. Nodes are numbered depth by depth."""

    def __init__(self, surfels: Surfels) -> None:
        roots, root_weights = _roots(surfels)
        stride = -(-len(roots) // _MAX_SAMPLES)
        sample = one_in_every(stride, len(roots))
        all_splits, errors = _grow(surfels.only(sample), roots[sample], len(root_weights))

        counts = [len(splits.first_children) for splits in all_splits]
        starts = np.concatenate([[0], np.cumsum(counts)])
        self._node_count = int(starts[-1])
        self._families = [
            _Families(start + np.flatnonzero(splits.first_children >= 0), np.s_[end:last:2], np.s_[end + 1 : last : 2])
            for splits, start, end, last in zip(all_splits, starts, starts[1:], starts[2:], strict=False)
        ]
        self._leaves = _route(surfels, roots, all_splits, starts)
        self._bounds = self._bounds_of_nodes(surfels)

        weights = np.ones(self._node_count)
        weights[: len(root_weights)] = root_weights
        for parents, firsts, seconds in self._families:
            weights[firsts] = weights[seconds] = weights[parents]
        self._errors = errors * stride * weights
        self._counts = self._sum_up(np.bincount(self._leaves, minlength=len(weights))) * weights

    def cut(self, max_cards: int, max_texels: float, shrink: int, padding: int) -> Cards:
        """Return the cards with the least error within both budgets.

        A sheet's texels are `shrink` times as large as the surfels', and each card has `padding` of them all round.
        """
        areas = (self._bounds.sizes(shrink) + 2 * padding).prod(axis=1).astype(float)
        unit = shrink**4  # Errors are in the surfels' texels squared, for each of `shrink` squared surfels.
        dropped = self._counts * (_DROPPED_ERROR * shrink) ** 2

        def cards_at(card_price: float, area_price: float) -> Ints:
            return self._best_nodes(self._errors + unit * (card_price + area_price * areas), dropped)

        def within_max_cards(area_price: float) -> Ints:
            return _cheapest_fit(
                lambda price: cards_at(price, area_price), lambda nodes: len(nodes) <= max_cards, _MIN_CARD_PRICE
            )

        nodes = _cheapest_fit(within_max_cards, lambda nodes: areas[nodes].sum() <= max_texels, _MIN_AREA_PRICE)
        node_cards = np.full(self._node_count, NO_CARD, np.int32)
        node_cards[nodes] = np.arange(len(nodes))
        for parents, firsts, seconds in self._families:
            for children in firsts, seconds:
                np.maximum(node_cards[children], node_cards[parents], out=node_cards[children])  # NO_CARD is least.
        return Cards(node_cards[self._leaves], self._bounds.only(nodes))

    def _best_nodes(self, card_costs: Floats, dropped_costs: Floats) -> Ints:
        """Return the nodes that become cards, when each may be a card, be left out, or leave it to its children."""
        costs = np.minimum(card_costs, dropped_costs)
        is_split = np.zeros(len(costs), bool)
        for parents, firsts, seconds in reversed(self._families):
            own_costs = costs[parents]
            split_costs = costs[firsts] + costs[seconds]
            is_split[parents] = split_costs < own_costs
            costs[parents] = np.minimum(own_costs, split_costs)

        is_reached = np.ones(len(costs), bool)
        for parents, firsts, seconds in self._families:
            is_reached[firsts] = is_reached[seconds] = is_reached[parents] & is_split[parents]
        return np.flatnonzero(is_reached & ~is_split & (card_costs < dropped_costs))

    def _sum_up(self, values: Ints, combine: np.ufunc = np.add) -> Ints:
        """Fill in the value of each parent from its children's."""
        for parents, firsts, seconds in reversed(self._families):
            values[parents] = combine(values[firsts], values[seconds])
        return values

    def _bounds_of_nodes(self, surfels: Surfels) -> Bounds:
        def extreme(values: Ints, combine: np.ufunc, start: int) -> Ints:
            extremes = np.full(self._node_count, start, values.dtype)  # `at` is 20 times as slow if they differ.
            combine.at(extremes, self._leaves, values)
            return self._sum_up(extremes, combine)

        far = 1 << 24
        return Bounds(
            first_cols=extreme(surfels.cols, np.minimum, far),
            first_rows=extreme(surfels.rows, np.minimum, far),
            last_cols=extreme(surfels.cols, np.maximum, -far),
            last_rows=extreme(surfels.rows, np.maximum, -far),
        )


def _cheapest_fit(choose: Callable[[float], Ints], fits: Callable[[Ints], bool], min_price: float) -> Ints:
    """Return what is chosen at about the lowest price at which that fits."""
    best = choose(min_price)
    if fits(best):
        return best
    best = best[:0]
    low = 0.0
    high = float(_MAX_PRICE_DOUBLINGS)
    for _ in range(_PRICE_STEPS):
        middle = (low + high) / 2
        chosen = choose(min_price * 2**middle)
        if fits(chosen):
            best = chosen
            high = middle
        else:
            low = middle
    return best


def _roots(surfels: Surfels) -> tuple[Ints, Floats]:
    """Return the root that each surfel starts in, and how much each root's error counts.

    Solids have roots of their own, and so does what shines.
    """
    cols = surfels.cols // _BLOCK_SIDE
    rows = surfels.rows // _BLOCK_SIDE
    cols -= cols.min()
    rows -= rows.min()
    shines = (surfels.colours[:, 3] > 0).astype(np.uint8)
    parts = rows, cols, shines, surfels.is_closed.astype(np.uint8), surfels.facings
    shape = rows.max() + 1, cols.max() + 1, 2, 2, FACINGS
    keys = np.ravel_multi_index(parts, shape)
    is_used = np.bincount(keys) > 0
    *_, is_closed, facings = np.unravel_index(np.flatnonzero(is_used), shape)
    weights = np.where(is_closed, _SOLID_WEIGHT, 1) * np.where(facings == FACINGS - 1, _DOWNWARD_WEIGHT, 1)
    return (np.cumsum(is_used, dtype=np.int32) - 1)[keys], weights


def _grow(sample: Surfels, nodes: Ints, node_count: int) -> tuple[list[_Splits], Floats]:
    """Halve the sample's nodes until none is worth it. Return each depth's splits, and each node's error."""
    products = products_of(sample.cols, sample.rows, sample.depths)
    sums = sums_by_set(products, nodes, node_count)
    all_splits: list[_Splits] = []
    errors: list[Floats] = []
    while sums.shape[1]:
        planes = fit_planes(sums)
        weights = _split_weights(planes)
        _, cols, rows, depths, *_ = products
        is_second = _is_second(weights, nodes, cols, rows, depths)
        second_sums = sums_by_set(products.compress(is_second, axis=1), nodes[is_second], len(planes.counts))
        is_split = (planes.counts >= _MIN_SAMPLES_TO_SPLIT) & (len(all_splits) < _MAX_DEPTH)
        is_split &= (second_sums[0] > 0) & (second_sums[0] < planes.counts)
        first_children = np.where(is_split, 2 * (np.cumsum(is_split) - 1), -1)
        all_splits.append(_Splits(first_children, weights.astype(np.float32)))
        errors.append(planes.errors)

        sums = np.stack([sums - second_sums, second_sums], axis=2)[:, is_split].reshape(len(sums), -1)
        going_on = np.flatnonzero(is_split[nodes])
        nodes = (first_children[nodes] + is_second)[going_on]
        products = products.take(going_on, axis=1)
    return all_splits, np.concatenate(errors)


def _split_weights(planes: Planes) -> Floats:
    """Return `_Splits.weights` that halve each node: across its plane if it is thick, and else across its length."""
    zeros = np.zeros(len(planes.counts))
    ones = zeros + 1
    by_col = [ones, zeros, zeros, -planes.mean_cols]
    by_row = [zeros, ones, zeros, -planes.mean_rows]
    by_depth = [-planes.col_slopes, -planes.row_slopes, ones, -planes.offsets]
    depth_spreads = planes.errors / planes.counts.clip(1) * _CARD_ASPECT**2
    widest = np.argmax([planes.col_spreads, planes.row_spreads, depth_spreads], axis=0)
    return np.ascontiguousarray(np.choose(widest, np.array([by_col, by_row, by_depth])).T)


def _is_second(weights: Floats, nodes: Ints, cols: Floats, rows: Floats, depths: Floats) -> Mask:
    col_weights, row_weights, depth_weights, constants = weights.take(nodes, axis=0).T
    is_second: Mask = col_weights * cols + row_weights * rows + depth_weights * depths + constants > 0
    return is_second


def _route(surfels: Surfels, roots: Ints, all_splits: list[_Splits], starts: Ints) -> Ints:
    """Send every surfel down the tree, and return the number of the leaf that it ends in."""
    leaves = np.empty(len(roots), np.int32)
    for first in range(0, len(roots), _SURFELS_AT_ONCE):
        some = np.s_[first : first + _SURFELS_AT_ONCE]
        nodes = roots[some]
        numbers = np.arange(first, first + len(nodes))
        places = np.array([surfels.cols[some], surfels.rows[some], surfels.depths[some]], np.float32)
        for splits, start in zip(all_splits, starts, strict=False):
            children = splits.first_children.take(nodes)
            if children.min(initial=0) < 0:
                leaves[numbers] = nodes + start
                going_on = np.flatnonzero(children >= 0)
                numbers = numbers[going_on]
                nodes = nodes[going_on]
                children = children[going_on]
                places = places.take(going_on, axis=1)
            nodes = children + _is_second(splits.weights, nodes, *places)
    return leaves
