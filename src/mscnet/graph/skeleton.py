"""From a skeleton's pixels to a tidy network: gaps bridged, spurs and eyelets removed."""

import cv2
import numpy as np

from mscnet.errors import InputError
from mscnet.graph.curves import angle_between, close_pairs
from mscnet.graph.network import Network, Pixels, cheapest_matching

LONGEST_GAP = 12  # grains, between the two tips
SIDE_GAP = 5  # grains, between a tip and the wall of a vessel
GAP_BEND = np.radians(70)  # at both tips together
SPUR = (2.5, 3)  # radii of the vessel that it leaves, plus grains
EYELET = (6, 6)  # the same, for each side of a small hole
SPECK = 6  # grains
MOST_BRANCHES = 30_000  # ten times what a rich retina has


def trace(skeleton: np.ndarray, inside: np.ndarray, odds: np.ndarray | None, grain: float) -> Network:
    """`inside` is the boolean mask that gives the radii; `odds` has a value for each set pixel of `skeleton`."""
    places = np.flatnonzero(skeleton)
    rows, columns = np.divmod(places, skeleton.shape[1])
    bordered = cv2.copyMakeBorder(inside.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
    depth = cv2.distanceTransform(bordered, cv2.DIST_L2, cv2.DIST_MASK_5)[rows + 1, columns + 1]
    radius = np.maximum(depth.astype(float) - 0.25, 0.5)
    pixels = Pixels(columns + 1j * rows, radius, np.zeros(len(places)) if odds is None else odds, grain)
    network = Network.of_links(pixels, _neighbours(rows, columns, skeleton.shape[1])).merged()
    if len(network.runs) > MOST_BRANCHES:
        raise InputError(
            f"not a vessel tree: it has {len(network.runs):,} branches, and the limit is {MOST_BRANCHES:,}"
        )
    for step in (_bridged, _pruned, _bridged, _attached, _pruned, _pruned):
        if len(network.runs):
            network = step(network).merged()
    return network


def _neighbours(rows: np.ndarray, columns: np.ndarray, width: int) -> np.ndarray:
    """(n, 2) touching pixels. A diagonal step is left out where two straight ones make it."""
    stride = width + 1
    keys = rows * stride + columns

    def find(step: int) -> tuple[np.ndarray, np.ndarray]:
        index = np.searchsorted(keys, keys + step)
        return index, keys.take(index, mode="clip") == keys + step

    (east, has_east), (south, has_south) = find(1), find(stride)
    (south_east, has_south_east), (south_west, has_south_west) = find(stride + 1), find(stride - 1)
    others = np.stack([east, south, south_east, south_west])
    has_south_east &= ~has_east & ~has_south
    has_south_west &= ~np.roll(has_east, 1) & ~has_south
    linked = np.stack([has_east, has_south, has_south_east, has_south_west])
    return np.column_stack([np.nonzero(linked)[1], others[linked]])


def _bridged(network: Network) -> Network:
    """Join free ends that face each other across a small gap."""
    arms, grain = network.arms, network.pixels.grain
    ends = np.flatnonzero((network.degree == 1) & (np.repeat(network.lengths, 2) > 2 * network.tip_radius))
    tips = network.pixels.at[network.nodes]
    one, other = (ends[index] for index in close_pairs(tips[ends], tips[ends], 3 * LONGEST_GAP * grain))
    across, radii = arms.anchor[other] - arms.anchor[one], arms.radius[one] + arms.radius[other]
    bend = angle_between(-arms.direction[one], across) + angle_between(across, arms.direction[other])
    gap = (np.abs(tips[other] - tips[one]) - radii) / (LONGEST_GAP * grain)
    alike = np.abs(arms.radius[one] - arms.radius[other]) < radii / 3 + grain / 2
    fits = (one >> 1 < other >> 1) & (gap < 1) & (bend < GAP_BEND) & alike
    chosen = cheapest_matching(one, other, np.where(fits, gap + bend, np.inf))
    return network.with_links(network.nodes[np.column_stack([one, other])[chosen]])


def _attached(network: Network) -> Network:
    """Join each free end to the side of a vessel that it points at and almost touches."""
    pixels, ends = network.pixels, np.flatnonzero(network.degree == 1)
    tips, points = pixels.at[network.nodes], pixels.at[network.path]
    stride = int(pixels.grain)
    index, place = close_pairs(tips[ends], points[::stride], 2 * SIDE_GAP * pixels.grain)
    end, place = ends[index], place * stride
    across = points[place] - tips[end]
    gap = np.abs(across) - network.tip_radius[end] - pixels.radius[network.path[place]]
    bend = angle_between(-network.arms.direction[end], across)
    fits = (network.runs.owner[place] != end >> 1) & (gap < SIDE_GAP * pixels.grain) & (bend < GAP_BEND / 2)
    end, place, cost = end[fits], place[fits], (np.abs(across) * (1 + bend))[fits]
    chosen = cheapest_matching(network.nodes[end], network.path[place], cost)
    links = np.column_stack([network.nodes[end[chosen]], network.path[place[chosen]]])
    return network.cut_at(place[chosen]).with_links(links)


def _pruned(network: Network) -> Network:
    return network.without(_spurs(network) | eyelets(network))


def _spurs(network: Network) -> np.ndarray:
    """Branches that end too soon to be more than a rough edge, and specks."""
    free, radius = (network.degree == 1).reshape(-1, 2), network.tip_radius.reshape(-1, 2).max(axis=1)
    grain = network.pixels.grain
    shortest = np.where(free.all(axis=1), np.maximum(SPECK * grain, radius), SPUR[0] * radius + SPUR[1] * grain)
    return free.any(axis=1) & (network.lengths < shortest)


def eyelets(network: Network) -> np.ndarray:
    """Short loops, and the longer of two short branches between the same nodes: the rims of small holes."""
    low, high = np.sort(network.nodes.reshape(-1, 2), axis=1).T
    radius = network.tip_radius.reshape(-1, 2).max(axis=1)
    order = np.lexsort((network.lengths, high, low))
    second = np.zeros(len(order), bool)
    second[order[1:]] = (np.diff(low[order]) == 0) & (np.diff(high[order]) == 0)
    return (second | (low == high)) & (network.lengths < EYELET[0] * radius + EYELET[1] * network.pixels.grain)
