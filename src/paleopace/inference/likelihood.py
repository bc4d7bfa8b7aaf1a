"""One model on one set of events: the two stages joined."""

from paleopace.arrays import Floats
from paleopace.data.events import Events
from paleopace.inference.scorer import Scorer
from paleopace.models.grid import Grid
from paleopace.models.model import Model


class Likelihood:
    """The likelihood of events under a model, relative to the uniform model."""

    def __init__(self, model: Model, events: Events, step: float = 1.0) -> None:
        self.model, self.grid = model, Grid(events.window, step)
        self._simulate = model.simulator(self.grid)
        self._score = Scorer(events, self.grid, model.priors["b"].high)

    def __call__(self, unit: Floats) -> tuple[Floats, Floats]:
        """Log likelihood ratios at unit-cube points, and the terminations that each predicts."""
        draws = self.model.draws(unit)
        return self._score(self._simulate(draws), draws["b"])
