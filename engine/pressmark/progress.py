"""Progress reporting and cooperative cancellation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from pressmark.errors import Cancelled


@dataclass(frozen=True)
class Progress:
    """Calls `listener(stage, fraction)` on each report, and raises Cancelled once `cancelled()` is true.

    `start` and `end` delimit the range of the overall operation that this object covers.
    """

    listener: Callable[[str, float], None] = lambda stage, fraction: None
    cancelled: Callable[[], bool] = lambda: False
    stage: str = ""
    start: float = 0.0
    end: float = 1.0

    def report(self, fraction: float, stage: str | None = None) -> None:
        """Report that `fraction`, from 0 to 1, of this range is complete. Raises Cancelled if `cancelled()` is true."""
        if self.cancelled():
            raise Cancelled
        self.listener(stage or self.stage, self._to_overall_fraction(fraction))

    def make_subrange(self, start: float, end: float, stage: str | None = None) -> Progress:
        """Return the progress of a step that covers the fractions `start` to `end` of this range."""
        return replace(
            self, stage=stage or self.stage, start=self._to_overall_fraction(start), end=self._to_overall_fraction(end)
        )

    def split_range(self, weights: Sequence[float]) -> list[Progress]:
        """Return consecutive subranges with lengths proportional to `weights`."""
        boundaries = list(accumulate(weights, initial=0.0))
        return [self.make_subrange(start / boundaries[-1], end / boundaries[-1]) for start, end in pairwise(boundaries)]

    def _to_overall_fraction(self, fraction: float) -> float:
        return self.start + (self.end - self.start) * fraction


NO_PROGRESS = Progress()
