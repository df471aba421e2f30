"""The paper's three claims, each as paired differences over the test photographs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import stats

from mscnet.paper.store import Store

# What MSC-Net is compared with, on each task.
CLAIMS = {
    "Two tasks beat one": {"vessel": "s-branch", "centerline": "c-branch"},
    "CAS-FB helps": dict.fromkeys(("vessel", "centerline"), "msc-net-without-cas-fb"),
    "clDice helps": dict.fromkeys(("vessel", "centerline"), "msc-net-without-cldice"),
}
SCORES = {
    "vessel": ("dice", "centerline_f1", "auc", "pieces_error"),
    "centerline": ("centerline_f1", "auc", "pieces_error"),
}


@dataclass(frozen=True)
class Difference:
    """MSC-Net's score minus its rival's: the mean over `count` photographs, and its 95% interval (Student's t)."""

    claim: str
    task: str
    score: str
    count: int
    mean: float
    low: float
    high: float

    @property
    def verdict(self) -> str:
        if self.low <= 0 <= self.high:
            return "unclear"
        return "better" if (self.mean < 0) == self.score.endswith("error") else "worse"


def differences(store: Store, dataset: str) -> Iterator[Difference]:
    """On the photographs that both sides have been tested on, at the store's budget."""
    for claim, rivals in CLAIMS.items():
        for task, rival in rivals.items():
            ours, theirs = (store.scores(dataset, method, task) for method in ("msc-net", rival))
            shared = sorted(ours.keys() & theirs.keys())
            if len(shared) < 2:
                continue
            for score in SCORES[task]:
                gaps = np.array([ours[key][score] - theirs[key][score] for key in shared], float)
                mean, margin = gaps.mean(), stats.t.ppf(0.975, len(gaps) - 1) * gaps.std(ddof=1) / len(gaps) ** 0.5
                yield Difference(claim, task, score, len(gaps), mean, mean - margin, mean + margin)
