"""A tidy network and a vessel map -> a `VesselGraph`."""

import numpy as np

from mscnet.graph.curves import Runs, angle_between
from mscnet.graph.junctions import CORNER, find_hosts, pair_arms
from mscnet.graph.network import NONE, Network, chain, outer_arms
from mscnet.graph.subpixel import Centerlines, curvature, refine
from mscnet.graph.vessel_graph import VesselGraph

SHORTEST = 0.01  # grains
JUNCTION_REACH = 1.75  # radii of the junction, within which the skeleton and the profile belong to no one vessel


def build_graph(network: Network, kinds: np.ndarray, plane: np.ndarray) -> VesselGraph:
    """`kinds` is for each branch of `network`; `plane` is the float32 vessel map that it was traced on."""
    if not len(network.runs):
        return VesselGraph.empty()
    partner = pair_arms(network, kinds)
    twigs, hosts = find_hosts(network, partner, kinds)
    # A node of the graph is named after one of its arms.
    names = np.arange(len(partner))
    names[hosts] = names[partner[hosts]] = names[twigs] = np.minimum(hosts, partner[hosts])
    forked = np.bincount(names, minlength=len(names))[names] > 1
    sharp = angle_between(-network.arms.direction, network.arms.direction[partner]) > CORNER
    partner[sharp & ~forked] = NONE

    vessels, order = chain(partner)
    segments = Runs.starting_at(forked[order] | (vessels.place == 0))
    outer = outer_arms(segments, order)
    ring = (partner[outer] != NONE) & ~forked[outer]
    names[outer[ring]] = np.minimum(outer[ring], partner[outer[ring]])
    places = _meeting_points(network, np.where(network.degree > 1, names, NONE), forked)
    rough = _rough_centerlines(network, segments, order, places[outer])
    lines = refine(rough, network.degree[outer] == 1, plane, network.pixels.grain)

    # A loop within one junction smooths away to nothing.
    kept = lines.runs.sum(lines.runs.shares(lines.points)) > SHORTEST * network.pixels.grain
    runs, items = lines.runs.take(np.flatnonzero(kept))
    lines, outer = (
        Centerlines(runs, lines.points[items], lines.widths[items], lines.clear[items]),
        outer[kept.repeat(2)],
    )
    of_vessel = np.unique(vessels.owner[segments.first[kept]], return_inverse=True)[1]
    # A segment that is all junction takes its width from the rest of its vessel.
    whole = Runs(np.bincount(of_vessel, lines.runs.counts).astype(int))
    widths = whole.fill(lines.widths, lines.runs.sum(lines.clear)[lines.runs.owner] > 0, lines.widths)
    _, named, ends = np.unique(names[outer], return_index=True, return_inverse=True)
    tips = lines.points[lines.runs.tips]
    return VesselGraph(
        runs=lines.runs,
        points=lines.points,
        widths=widths,
        curvatures=curvature(lines.runs, lines.points),
        kinds=kinds[outer[::2] >> 1],
        vessels=of_vessel,
        ends=ends.reshape(-1, 2),
        nodes=tips[named],
        crossings=_crossings(network, partner),
    )


def _meeting_points(network: Network, names: np.ndarray, forked: np.ndarray) -> np.ndarray:
    """Where each arm ends. At a bifurcation that is where the arms' axes meet, which thinning misses by a radius."""
    tips = network.pixels.at[network.path[network.tips]]
    arms, group = network.arms, names[forked]

    def total(values: np.ndarray) -> np.ndarray:
        return (np.bincount(group, values.real[forked]) + 1j * np.bincount(group, values.imag[forked]))[group]

    middle = total(tips) / total(np.ones(len(tips)))
    tips[forked] = middle
    # Least squares, in which z - d² conj(z) is twice the part of z across the direction d. Wide arms count for more.
    weight, doubled, offset = arms.radius**2, arms.direction**2, arms.anchor - tips
    plain, skew = 1.1 * total(weight), total(weight * doubled)
    pull = total(weight * (offset - doubled * offset.conj()))
    move = (plain * pull + skew * pull.conj()) / (plain**2 - np.abs(skew) ** 2)
    tips[forked] += move / np.maximum(np.abs(move) / network.tip_radius[forked], 1)
    return tips


def _rough_centerlines(network: Network, segments: Runs, order: np.ndarray, ends: np.ndarray) -> Centerlines:
    """Each segment's pixels, cut straight across junctions to its two `ends`, and short of any free tip."""
    pixels, runs, at_node = network.pixels, network.runs, network.degree > 1
    length = np.repeat(network.lengths, 2)
    hook = network.arms.radius / 3 + 1.5 * np.maximum(network.arms.radius - network.tip_radius, 0)
    reach = np.where(at_node, JUNCTION_REACH * network.tip_radius + pixels.grain, np.minimum(hook, length / 3))
    reach = reach.reshape(-1, 2)
    clear = network.arc >= (network.arc[runs.first] + reach[:, 0])[runs.owner]
    clear &= network.arc <= (network.arc[runs.last] - reach[:, 1])[runs.owner]

    pieces, items = runs.take(order >> 1, order & 1 == 1)
    whole = Runs(segments.sum(pieces.counts))
    points, widths, clear = pixels.at[network.path[items]], 2 * pixels.radius[network.path[items]], clear[items]
    widths = whole.fill(widths, clear, np.minimum.reduceat(widths, whole.first)[whole.owner])
    tips = whole.tips
    needed = at_node[outer_arms(segments, order)] | np.repeat(whole.sum(clear) < 2, 2)
    points[tips[needed]] = ends[needed]
    kept = clear.copy()
    kept[tips[needed]] = True
    # The last pixel before a cut counts as unclear, and so does every point that is later placed across the cut.
    clear &= np.roll(clear, 1) & np.roll(clear, -1)
    return Centerlines(Runs(whole.sum(kept)), points[kept], widths[kept], clear[kept].astype(float))


def _crossings(network: Network, partner: np.ndarray) -> np.ndarray:
    """Where two vessels pass through one node and change sides. Two that only touch keep theirs."""
    one, other = network.meetings()
    passing = (partner[one] > one) & (partner[other] > other)
    arms = np.stack([one, other, partner[one], partner[other]])[:, passing]
    middle = network.pixels.at[network.path[network.tips[arms]]].mean(axis=0)
    outward = network.arms.anchor[arms] + network.arms.direction[arms] * network.tip_radius[arms] - middle
    bearing = np.angle(outward * outward[0].conj()) % (2 * np.pi)
    return middle[(bearing[1] < bearing[2]) != (bearing[3] < bearing[2])]
