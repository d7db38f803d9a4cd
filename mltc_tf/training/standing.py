"""How far a training has come. With the weights, it is all that a resumed run needs."""

import math
from collections import Counter
from dataclasses import dataclass, field

from mltc_tf.errors import TrainingDiverged


@dataclass
class Standing:
    step: int = 0
    sums: dict[str, float] = field(default_factory=dict)  # over the steps of the current epoch
    history: list[dict[str, float]] = field(default_factory=list)  # one entry an epoch

    def add_step(self, texts: int, loss: float, norm: float, seconds: float) -> None:
        require_finite(loss)
        sums = Counter(self.sums)
        sums.update({"texts": texts, "loss": texts * loss, "seconds": seconds})
        if math.isfinite(norm):  # the optimizer skips a step that overflowed
            sums.update({"updates": 1, "norm": norm})
        self.step, self.sums = self.step + 1, dict(sums)

    def end_epoch(self, tokens: int, figures: dict[str, float]) -> None:
        sums, self.sums = self.sums, {}
        own = {
            "loss": sums["loss"] / sums["texts"],
            "gradient_norm": sums.get("norm", 0) / sums.get("updates", 1),
            "seconds": sums["seconds"],
            "texts_per_second": sums["texts"] / sums["seconds"],
            "tokens_per_second": tokens / sums["seconds"],
        }
        self.history.append(own | figures)

    def best_epoch(self, noise: float = 0.0) -> int:
        """Counted from 1: the best validation micro-F1, and among equals the lowest loss.

        With `noise`, it is the latest epoch whose micro-F1 is within that much of the best.
        """
        merits = [(epoch["val_micro_f1"], -epoch["val_loss"]) for epoch in self.history]
        best = max(merits)
        if noise:
            return max(n for n, (f1, _) in enumerate(merits, 1) if f1 >= best[0] - noise)
        return 1 + merits.index(best)

    def has_stalled(self, patience: int) -> bool:
        """A lower loss also counts as progress, because F1 can stay at zero for some epochs."""
        if len(self.history) <= patience:
            return False
        losses = [epoch["val_loss"] for epoch in self.history]
        last_progress = max(self.best_epoch(), 1 + losses.index(min(losses)))
        return len(self.history) - last_progress >= patience

    def curves(self) -> dict[str, list[float]]:
        return {name: [epoch[name] for epoch in self.history] for name in self.history[0]}


def require_finite(loss: float) -> None:
    if not math.isfinite(loss):
        raise TrainingDiverged(
            f"The loss became {float(loss)}, so training stopped and no model was saved. "
            "Lower the learning_rate, or set precision to float32."
        )
