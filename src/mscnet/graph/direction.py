"""Which way each vessel runs."""

import heapq
from dataclasses import replace

import numpy as np

from mscnet.graph.curves import Runs
from mscnet.graph.vessel_graph import VesselGraph

DETOUR = 3  # a step off the vessels costs this many along them, so a vessel that curls back is still followed


def directed(graph: VesselGraph, disc: tuple[float, float] | None) -> VesselGraph:
    """Turn whole vessels to run away from the disc's (row, column); without one, from each tree's widest part."""
    if not len(graph.runs):
        return graph
    if disc is None:
        widest = np.zeros(len(graph.nodes))
        tips = graph.runs.tips.reshape(-1, 2)
        np.maximum.at(widest, graph.ends, graph.calibers[:, None] + graph.widths[tips] / 10)
        entry = (widest.max() - widest) * graph.lengths.sum()
    else:
        entry = DETOUR * np.abs(graph.nodes - complex(*disc[::-1]))
    distance = _distances(graph, entry)
    vessels = Runs(np.bincount(graph.vessels))
    backwards = distance[graph.ends[vessels.first, 0]] > distance[graph.ends[vessels.last, 1]]
    _, order = vessels.take(np.arange(len(vessels)), backwards)
    backwards = backwards[vessels.owner]
    runs, items = graph.runs.take(order, backwards)
    return replace(
        graph,
        runs=runs,
        points=graph.points[items],
        widths=graph.widths[items],
        curvatures=graph.curvatures[items] * np.where(backwards, -1, 1)[runs.owner],
        ends=np.where(backwards[:, None], graph.ends[order, ::-1], graph.ends[order]),
    )


def _distances(graph: VesselGraph, entry: np.ndarray) -> np.ndarray:
    """The cheapest way to each node: enter the graph anywhere at that node's price, then follow vessels (Dijkstra)."""
    neighbours: list[list[tuple[int, float]]] = [[] for _ in entry]
    for (start, end), length in zip(graph.ends.tolist(), graph.lengths.tolist(), strict=True):
        neighbours[start].append((end, length))
        neighbours[end].append((start, length))
    best = entry.tolist()
    queue = sorted((cost, node) for node, cost in enumerate(best))
    while queue:
        cost, node = heapq.heappop(queue)
        if cost == best[node]:
            for other, length in neighbours[node]:
                if cost + length < best[other]:
                    best[other] = cost + length
                    heapq.heappush(queue, (cost + length, other))
    return np.array(best)
