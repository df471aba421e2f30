"""Artery or vein, decided along whole vessels.

Each branch has the network's opinion along its length. Branches that go on as each other, or divide from each other,
are of one kind; vessels that cross are not. Belief propagation weighs all of that at once, so that a sure trunk settles
its faint twigs, while a wrongly read junction can still be overruled.
"""

import numpy as np

from mscnet.graph.junctions import continuation_cost, find_hosts, pair_arms
from mscnet.graph.network import NONE, Network

ARTERY, UNKNOWN, VEIN = 1, 0, -1
KIND_NAMES = {ARTERY: "artery", UNKNOWN: "unknown", VEIN: "vein"}

OPINION_LENGTH = 12.0  # grains; the network's errors run on for about this long, so they count once
GOING_ON, BRANCHING, CROSSING = 4.0, 1.5, -1.0  # log odds that the two branches are of one kind
ROUNDS = 30


def decide_kinds(network: Network) -> np.ndarray:
    """ARTERY or VEIN for each branch."""
    one, other, ties = _ties(network)
    source, target = np.append(one, other) >> 1, np.append(other, one) >> 1
    strength, opinion = np.tanh(np.tile(ties, 2) / 2), _opinions(network)
    messages, belief = np.zeros(len(source)), opinion
    for _ in range(ROUNDS):
        own = belief[source] - np.roll(messages, len(ties))
        messages = (messages + 2 * np.arctanh(strength * np.tanh(own / 2))) / 2
        belief = opinion + np.bincount(target, messages, len(opinion))
    return np.where(belief > 0, ARTERY, VEIN)


def _opinions(network: Network) -> np.ndarray:
    mean = network.runs.sum(network.pixels.odds[network.path]) / network.runs.counts
    return mean * np.sqrt(network.lengths / (OPINION_LENGTH * network.pixels.grain))


def _ties(network: Network) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    partner = pair_arms(network)
    paired = np.flatnonzero(partner > np.arange(len(partner)))
    going_on = GOING_ON * np.exp(-continuation_cost(network, paired, partner[paired]) / 2)
    twigs, hosts = find_hosts(network, partner, np.zeros(len(network.runs)))
    one, other = network.meetings()
    crossing = (partner[one] != NONE) & (partner[other] != NONE) & (partner[one] != other)
    ties = [going_on, np.full(len(twigs), BRANCHING), np.full(crossing.sum(), CROSSING / 2)]
    return (
        np.concatenate([paired, twigs, one[crossing]]),
        np.concatenate([partner[paired], hosts, other[crossing]]),
        np.concatenate(ties),
    )
