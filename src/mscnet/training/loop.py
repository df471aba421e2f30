"""The training loop, for every network. It resumes from its checkpoint after a kill."""

import copy
import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from torch import Tensor, nn

from mscnet.errors import UsageError
from mscnet.evaluation.scoring import Scores
from mscnet.training.batch import Sample
from mscnet.training.method import Method
from mscnet.training.recipe import Recipe
from mscnet.training.validation import validate
from mscnet.training.weights import load_tensors, save_tensors

CHECKPOINT_SECONDS = 30


@dataclass
class State:
    """How far a run is. `history` has a row for each validation: `step`, `seconds`, `loss` and the scores."""

    step: int = 0
    seconds: float = 0.0
    history: list[Scores] = field(default_factory=list)


Report = Callable[[State, float], None]
"""Called after each step, with the share of the budget that is spent."""


class Trainer:
    """Trains `network` in place on the device that holds it and the samples. `averaged` is the one to keep."""

    def __init__(self, network: nn.Module, method: Method, recipe: Recipe, *, compiled: bool = False) -> None:
        self.method, self.recipe, self.state = method, recipe, State()
        self.device = next(network.parameters()).device
        self.network = network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.averaged = copy.deepcopy(self.network).eval().requires_grad_(False)
        self._loss = method.loss()
        self._forward = torch.compile(self.network, dynamic=False) if compiled else self.network
        self._optimiser = torch.optim.AdamW(network.parameters(), weight_decay=recipe.weight_decay, fused=True)
        on_gpu, processor = self.device.type == "cuda", torch.cpu.get_capabilities()
        self._mixed = on_gpu or any(processor.get(name) for name in ("avx512_bf16", "amx_bf16"))
        # GPUs before Ampere have no fast bfloat16, and float16 needs its gradients scaled.
        self._half = torch.bfloat16 if not on_gpu or torch.cuda.is_bf16_supported(False) else torch.float16
        self._scaler = torch.GradScaler(enabled=self._half == torch.float16)
        self._live, self._kept = (list(each.state_dict().values()) for each in (self.network, self.averaged))

    def fit(
        self,
        training: Sequence[Sample],
        validation: Sequence[Sample],
        checkpoint: Path,
        report: Report = lambda state, progress: None,
    ) -> State:
        """Train until the recipe's budget is spent, going on from `checkpoint` if it exists."""
        if checkpoint.exists():
            self._restore(checkpoint)
        state, recipe, odds = self.state, self.recipe, self._odds(training)
        began = saved = time.monotonic()
        began -= state.seconds
        losses: list[Tensor] = []

        def record() -> None:
            loss = {"loss": fmean(torch.stack(losses).tolist())} if losses else {}
            state.history.append(
                {"step": state.step, "seconds": state.seconds} | loss | validate(self.averaged, validation)
            )
            losses.clear()

        if not state.history:
            record()
        progress = recipe.progress(state.step, state.seconds)
        while progress < 1 or state.step == 0:
            # Seeded by the step, so that a resumed run draws what an unbroken one would.
            rng = np.random.default_rng([recipe.seed, state.step])
            count, crop = recipe.batches[state.step % len(recipe.batches)]
            chosen = [training[index] for index in rng.choice(len(training), count, p=odds)]
            losses.append(self._step(chosen, crop, rng, min(progress, 1)))
            state.step, state.seconds = state.step + 1, time.monotonic() - began
            before, progress = progress, recipe.progress(state.step, state.seconds)
            if progress >= 1 or int(progress * recipe.validations) > int(before * recipe.validations):
                record()
            if progress >= 1 or time.monotonic() - saved > CHECKPOINT_SECONDS:
                if not math.isfinite(sum(float(tensor.sum()) for tensor in self._live)):
                    raise UsageError(f"training diverged by step {state.step}; lower the recipe's rate")
                self.save(checkpoint)
                saved = time.monotonic()
            report(state, min(progress, 1))
        return state

    def _step(self, samples: Sequence[Sample], crop: int, rng: np.random.Generator, progress: float) -> Tensor:
        batch = self.method.augment(samples, crop, rng)
        self.network.train(progress < self.recipe.freeze_norms_after)
        with torch.autocast(self.device.type, self._half, enabled=self._mixed):
            logits = self._forward(batch.image)
        loss = self._loss({name: plane.float() for name, plane in logits.items()}, batch)
        self._optimiser.zero_grad()
        self._scaler.scale(loss).backward()
        self._scaler.unscale_(self._optimiser)
        nn.utils.clip_grad_norm_(self.network.parameters(), 2.0, foreach=True)
        self._optimiser.param_groups[0]["lr"] = self.recipe.rate_at(progress)
        self._scaler.step(self._optimiser)
        self._scaler.update()
        self._average()
        return loss.detach()

    def _average(self) -> None:
        # A short memory at first, or the starting weights would outweigh a brief run.
        memory = min(self.recipe.averaging, self.state.step / (self.state.step + 10))
        pairs = [(kept, live) for kept, live in zip(self._kept, self._live, strict=True) if live.is_floating_point()]
        torch._foreach_lerp_([kept for kept, _ in pairs], [live for _, live in pairs], 1 - memory)

    def _odds(self, samples: Sequence[Sample]) -> np.ndarray:
        """Each data set gets its share of the draws, whatever its size."""
        sizes = Counter(sample.dataset for sample in samples)
        odds = np.array([self.recipe.shares.get(sample.dataset, 1) / sizes[sample.dataset] for sample in samples])
        return odds / odds.sum()

    def save(self, path: Path) -> None:
        """Write a checkpoint that `fit` goes on from."""
        tensors = self.network.state_dict(prefix="network/") | self.averaged.state_dict(prefix="averaged/")
        for index, moments in self._optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{index}/{name}": moment for name, moment in moments.items()}
        save_tensors(path, tensors, {"state": asdict(self.state)})

    def _restore(self, path: Path) -> None:
        tensors, notes = load_tensors(path)

        def below(prefix: str) -> dict[str, Tensor]:
            return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}

        self.network.load_state_dict(below("network/"))
        self.averaged.load_state_dict(below("averaged/"))
        moments = {
            # The fused optimiser needs each moment laid out in memory as its parameter is.
            index: {
                name: torch.empty_like(parameter).copy_(value) if value.ndim else value
                for name, value in stored.items()
            }
            for index, parameter in enumerate(self.network.parameters())
            if (stored := below(f"optimiser/{index}/"))
        }
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})
        self.state = State(**notes["state"])
