"""Exact assignment in linear memory, by Bertsekas's auction with a shrinking step.

Each round ends with every point holding a ghost whose distance plus price is within one step of
its best. The last step is a few units of rounding, so the prices are a feasible dual solution as
nearly as floating point can tell, and they prove the matching optimal.

A point values a ghost at distance plus price, and wants the lowest value. Prices only rise, so a
lower bound on a value stays true however old it is. Two savings rest on that: each point keeps a
shortlist of ghosts with a bound on all the others, and each node of the tree keeps a bound on
its prices. Equal points share a shortlist, and equal ghosts are copies of one lot.

The inner loops are compiled, so importing this module imports numba.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vrmlib._checks import FloatArray, IntArray
from vrmlib._compiled import compiled, inlined
from vrmlib.ghosts._points import distinct_rows

LEAF_SIZE = 64  # one bit of an integer for each point of a leaf
_FIRST_STEP = 1 / 40  # of the longest pair in the given order
_LAST_STEP = 2.0**-48  # of the largest value
_STEP_RATIO = 4
# While prices move fast a list serves one bid at most. A short one is then cheaper to rebuild,
# in the few dimensions where the tree prunes well.
_SHORT_LIST = 4
_LONG_LIST = 16
_SEARCHES_PER_BID = 0.8
_FEW_DIMENSIONS = 3
# Python sees Ctrl-C only between calls, so a call returns after this much work (about 0.1 s).
_WORK_PER_CALL = 1 << 26


class Tree(NamedTuple):
    """A k-d tree in flat arrays, so that compiled code can walk it.

    Node 1 is the root, node ``i`` has children ``2 i`` and ``2 i + 1``, and leaves come last.
    """

    leaves: FloatArray  # leaves x dimensions x LEAF_SIZE, padded with zeros
    low: FloatArray  # the corners of each node's box
    high: FloatArray
    position: IntArray  # of each point: its leaf times LEAF_SIZE, plus its place in the leaf


class Lots(NamedTuple):
    """The distinct ghosts, indexed by their position in the tree."""

    price: FloatArray  # of the cheapest copy; infinite for the tree's padding
    node_price: FloatArray  # at most the lowest price under each node
    first_copy: IntArray  # lot j has the copies first_copy[j]:first_copy[j + 1], a heap by price
    copy_price: FloatArray
    holder: IntArray  # the bidder who holds each copy, or -1


class Shortlists(NamedTuple):
    """The best lots of each distinct point, as of its last search."""

    points: FloatArray
    lot: NDArray[np.uint32]
    distance: FloatArray  # infinite in unused places
    bound: FloatArray  # at most the value of any lot that is not listed
    scratch: FloatArray  # 3 x LEAF_SIZE
    stack: IntArray


def auction(points: FloatArray, ghosts: FloatArray) -> tuple[IntArray, FloatArray]:
    """Return an optimal permutation and each ghost's price, for two or more dimensions."""
    distinct_ghosts, ghost_label = distinct_rows(ghosts)
    lengths = np.linalg.norm(points - ghosts, axis=1)
    step = _FIRST_STEP * lengths.max()
    if len(distinct_ghosts) == 1 or step == 0:
        return np.arange(len(points)), np.zeros(len(points))
    if (points == points[0]).all():
        # Every matching costs the same, and these prices make every ghost as good as another.
        return np.arange(len(points)), lengths.max() - lengths
    tree = build_tree(distinct_ghosts)
    lot_of = tree.position[ghost_label]
    ghost_of_copy = lot_of.argsort(kind="stable")
    lots = _open_lots(tree, lot_of)
    lists, point_of = _open_shortlists(points)
    permutation = np.empty(len(points), dtype=np.intp)
    length = _SHORT_LIST if points.shape[1] <= _FEW_DIMENSIONS else _LONG_LIST
    last_step = 0.0
    while True:
        lots.copy_price[:] = lots.price[lot_of[ghost_of_copy]]
        if _run_round(tree, lots, lists, point_of, step, length) < _SEARCHES_PER_BID:
            length = _LONG_LIST
        permutation[lots.holder] = ghost_of_copy
        prices = lots.price[lot_of]
        values = np.linalg.norm(points - ghosts[permutation], axis=1) + prices[permutation]
        last_step = max(last_step, _LAST_STEP * values.max())
        if step <= 2 * last_step:
            break
        step = max(step / _STEP_RATIO, last_step)
    _check_dual_feasibility(tree, lots, lists, point_of, values, slack=4 * last_step)
    return permutation, prices


def build_tree(points: FloatArray) -> Tree:
    """Halve each node along its longest side, in whole leaves. Some leaves may stay empty."""
    n_points, n_dimensions = points.shape
    n_filled = math.ceil(n_points / LEAF_SIZE)
    n_leaves = 1 << (n_filled - 1).bit_length()
    low, high = np.zeros((2, 2 * n_leaves, n_dimensions))
    index = order = np.arange(n_points)
    for level in range(n_leaves.bit_length()):
        n_nodes = 1 << level
        nodes = slice(n_nodes, 2 * n_nodes)
        starts = np.arange(n_nodes) * n_filled // n_nodes * LEAF_SIZE
        node = np.searchsorted(starts, index, side="right") - 1
        ordered = points[order]
        low[nodes] = np.minimum.reduceat(ordered, starts)
        high[nodes] = np.maximum.reduceat(ordered, starts)
        if n_nodes < n_leaves:
            longest = (high[nodes] - low[nodes]).argmax(axis=1)
            order = order[np.lexsort((ordered[index, longest[node]], node))]
    place = index - starts[node]
    leaves = np.zeros((n_leaves, n_dimensions, LEAF_SIZE))
    leaves[node, :, place] = ordered
    position = np.empty(n_points, dtype=np.intp)
    position[order] = node * LEAF_SIZE + place
    return Tree(leaves, low, high, position)


def _open_lots(tree: Tree, lot_of: IntArray) -> Lots:
    n_copies = np.bincount(lot_of, minlength=len(tree.leaves) * LEAF_SIZE)
    return Lots(
        price=np.where(n_copies > 0, 0.0, np.inf),
        node_price=np.zeros(len(tree.low)),
        first_copy=np.concatenate([[0], n_copies.cumsum()]),
        copy_price=np.zeros(len(lot_of)),
        holder=np.zeros_like(lot_of),
    )


def _open_shortlists(points: FloatArray) -> tuple[Shortlists, IntArray]:
    """Return empty lists, and the list of each point. Neighbours are neighbours in memory too."""
    distinct, label = distinct_rows(points)
    order = build_tree(distinct).position.argsort()
    lists = Shortlists(
        points=np.ascontiguousarray(distinct[order]),
        lot=np.zeros((len(distinct), _LONG_LIST), dtype=np.uint32),
        distance=np.full((len(distinct), _LONG_LIST), np.inf),
        bound=np.full(len(distinct), -np.inf),
        scratch=np.zeros((3, LEAF_SIZE)),
        stack=np.zeros(LEAF_SIZE, dtype=np.intp),
    )
    return lists, order.argsort()[label]


def _run_round(
    tree: Tree, lots: Lots, lists: Shortlists, point_of: IntArray, step: float, length: int
) -> float:
    """Take every copy back and sell them all again. Returns the searches that a bid needed."""
    lots.holder[:] = -1
    waiting = point_of.argsort(kind="stable")
    n_bids = n_searches = 0
    while len(waiting):
        n_waiting, bids, searches = bid(tree, lots, lists, point_of, waiting, step, length)
        waiting = waiting[:n_waiting]
        n_bids += bids
        n_searches += searches
    return n_searches / n_bids


def _check_dual_feasibility(
    tree: Tree, lots: Lots, lists: Shortlists, point_of: IntArray, values: FloatArray, slack: float
) -> None:
    """Raise if any point, searching all the ghosts again, finds one better than its own."""
    searched = 0
    while searched < len(lists.points):
        searched = find_lowest_values(tree, lots, lists, searched, 1)
    if np.any(values > lists.bound[point_of] + slack):
        raise RuntimeError("The matching failed its proof of optimality. Please report this input.")


@compiled
def bid(
    tree: Tree,
    lots: Lots,
    lists: Shortlists,
    point_of: IntArray,
    waiting: IntArray,
    step: float,
    length: int,
) -> tuple[int, int, int]:
    """Let waiting bidders each take a lot that is within ``step`` of their best.

    Returns how many still wait, at the front of ``waiting``, and the counts of bids and searches.
    """
    price, listed, distance, bound = lots.price, lists.lot, lists.distance, lists.bound
    n_waiting, n_bids, n_searches, work = len(waiting), 0, 0, 0
    while n_waiting and work < _WORK_PER_CALL:
        bidder = waiting[n_waiting - 1]
        point = point_of[bidder]
        best, second, choice = np.inf, np.inf, 0
        for place in range(length):
            value = distance[point, place] + price[listed[point, place]]
            second = min(second, max(value, best))
            choice = place if value < best else choice
            best = min(best, value)
        if best > bound[point] + step / 2:
            work += _search(tree, lots, lists, point, step / 8, length)
            n_searches += 1
            continue
        lot = listed[point, choice]
        # As much as leaves the lot within one step of every other.
        offer = price[lot] + (min(second, bound[point]) - best + step)
        outbid = _sell(lots, lot, bidder, offer)
        waiting[n_waiting - 1] = outbid
        if outbid < 0:
            n_waiting -= 1
        n_bids += 1
        work += LEAF_SIZE
    return n_waiting, n_bids, n_searches


@compiled
def find_lowest_values(tree: Tree, lots: Lots, lists: Shortlists, start: int, length: int) -> int:
    """Search afresh, with no tolerance, from point ``start`` on. Returns where to go on from."""
    point, work = start, 0
    while point < len(lists.points) and work < _WORK_PER_CALL:
        work += _search(tree, lots, lists, point, 0.0, length)
        point += 1
    return point


@inlined
def _sell(lots: Lots, lot: int, bidder: int, offer: float) -> int:
    """Give the lot's cheapest copy to ``bidder``, and return who held it."""
    copy_price, holder = lots.copy_price, lots.holder
    first, end = lots.first_copy[lot], lots.first_copy[lot + 1]
    outbid, copy = holder[first], first
    while 2 * copy - first + 1 < end:
        child = 2 * copy - first + 1
        if child + 1 < end and copy_price[child + 1] < copy_price[child]:
            child += 1
        if copy_price[child] >= offer:
            break
        copy_price[copy], holder[copy] = copy_price[child], holder[child]
        copy = child
    copy_price[copy], holder[copy] = offer, bidder
    lots.price[lot] = copy_price[first]
    return outbid


@compiled
def _search(
    tree: Tree, lots: Lots, lists: Shortlists, point: int, tolerance: float, length: int
) -> int:
    """Rebuild a shortlist, ignoring gains below ``tolerance``. Returns the work done."""
    price, stack = lots.price, lists.stack
    listed, distance = lists.lot[point], lists.distance[point]
    squares, values, stack_bound = lists.scratch[0], lists.scratch[1], lists.scratch[2]
    n_leaves = len(tree.leaves)
    # The old list shows a value that enough lots beat, which prunes most of the tree at once.
    limit = 0.0
    for place in range(length):
        limit = max(limit, (distance[place] + price[listed[place]]) * (1 + 2.0**-48))
        distance[place] = np.inf
    stack[0], stack_bound[0] = 1, 0.0
    height = 1
    n_found, n_scanned = 0, 1
    while height:
        height -= 1
        node = stack[height]
        if stack_bound[height] >= limit:
            continue
        if node < n_leaves:
            left = _node_bound(tree, lots.node_price, 2 * node, lists.points, point)
            right = _node_bound(tree, lots.node_price, 2 * node + 1, lists.points, point)
            nearer = 2 * node + 1 if right < left else 2 * node
            stack[height], stack_bound[height] = nearer ^ 1, max(left, right)
            stack[height + 1], stack_bound[height + 1] = nearer, min(left, right)
            height += 2
            continue
        n_scanned += 1
        _square_distances(tree.leaves, node - n_leaves, lists.points, point, squares)
        # Unsigned indices spare the check for negative ones, which would stop vectorisation.
        first = np.uintp((node - n_leaves) * LEAF_SIZE)
        hits, lowest_price = _screen_leaf(squares, price, first, limit)
        _raise_node_price(lots.node_price, node, lowest_price)
        while hits:
            hit = _lowest_bit(hits)
            hits &= hits - 1
            lot, gap = first + np.uintp(hit), np.sqrt(squares[hit])
            value = gap + price[lot]
            if value < limit:
                _insert(values, listed, distance, min(n_found, length - 1), value, lot, gap)
                n_found += 1
                if n_found >= length:
                    limit = values[length - 1] - tolerance
    lists.bound[point] = limit
    return n_scanned * LEAF_SIZE * (tree.leaves.shape[1] + 2)


@inlined
def _node_bound(
    tree: Tree, node_price: FloatArray, node: int, points: FloatArray, point: int
) -> float:
    """Return a lower bound on the value of every lot under ``node``."""
    total = 0.0
    for k in range(points.shape[1]):
        gap = max(tree.low[node, k] - points[point, k], points[point, k] - tree.high[node, k], 0.0)
        total += gap * gap
    return np.sqrt(total) + node_price[node]


@inlined
def _square_distances(
    leaves: FloatArray, leaf: int, points: FloatArray, point: int, squares: FloatArray
) -> None:
    _, n_dimensions, size = leaves.shape
    x, y = points[point, 0], points[point, 1]
    for j in range(size):
        squares[j] = (leaves[leaf, 0, j] - x) ** 2 + (leaves[leaf, 1, j] - y) ** 2
    for k in range(2, n_dimensions):
        x = points[point, k]
        for j in range(size):
            squares[j] += (leaves[leaf, k, j] - x) ** 2


@inlined
def _screen_leaf(squares: FloatArray, price: FloatArray, first: Any, limit: float) -> Any:
    """Return a bit for each lot whose value is below ``limit``, and the leaf's lowest price."""
    hits, lowest = np.int64(0), np.int64(2**63 - 1)
    for j in range(len(squares)):
        lot_price = price[first + np.uintp(j)]
        room = limit - lot_price
        hits |= np.int64((room > 0) & (squares[j] < room * room)) << j
        # Non-negative floats order as their bits do, and only an integer minimum is vectorised.
        lowest = min(lowest, np.float64(lot_price).view(np.int64))
    return hits, np.int64(lowest).view(np.float64)


@inlined
def _lowest_bit(bits: int) -> Any:
    """Read the place of the lowest set bit from the exponent of that power of two."""
    return ((np.float64(bits & -bits).view(np.int64) >> 52) - 1023) & 63


@inlined
def _raise_node_price(node_price: FloatArray, node: int, lowest: float) -> None:
    while node and lowest > node_price[node]:
        node_price[node] = lowest
        lowest = min(lowest, node_price[node ^ 1])
        node >>= 1


@inlined
def _insert(
    values: FloatArray,
    listed: NDArray[np.uint32],
    distance: FloatArray,
    last: int,
    value: float,
    lot: Any,
    gap: float,
) -> None:
    """Put a lot in the list, which is sorted by value, over whatever stands at ``last``."""
    place, one = np.uintp(last), np.uintp(1)
    while place > 0 and values[place - one] > value:
        values[place] = values[place - one]
        listed[place] = listed[place - one]
        distance[place] = distance[place - one]
        place -= one
    values[place], listed[place], distance[place] = value, lot, gap
