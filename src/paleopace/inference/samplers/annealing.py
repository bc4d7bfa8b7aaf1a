"""One search for a posterior's peaks: from the prior, through rising powers of the likelihood.

It is a sequential Monte Carlo sampler (Del Moral, Doucet & Jasra 2006, J. R. Stat. Soc. B 68, 411)
that keeps every state of a few long chains (Dau & Chopin 2022, J. R. Stat. Soc. B 84, 114). Narrower
peaks often lie beside the one that it ends on. So it starts again in a box about that one, for as
long as that raises its evidence.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from paleopace.core.arrays import Floats
from paleopace.core.parallel import stop_if_cancelled
from paleopace.inference.problem import Problem
from paleopace.inference.samplers.chains import Particles, Walk, resample, walk
from paleopace.inference.samplers.mixture import Mixture

KEPT_SHARE = 0.5  # the effective share of the particles that a rise in power leaves
LEAST_MOVES = 8  # of a chain at each power
STEP_LENGTHS = (-1.4, 1.3)
COMPONENTS, FITTED_POINTS = 8, 4096
MOST_BOXES, LEAST_MARGIN = 5, 0.05
WORTHWHILE = 0.7  # the gain in log10 for which another box is tried


class Effort(NamedTuple):
    """The fewest chains; their moves at each power if all were accepted; and the fewest states.

    Where chains mix quickly there are more of them, which is what finds a separate peak.
    """

    chains: int
    moves: float
    states: int


class Findings(NamedTuple):
    """What a search found, its cost, and whether it reached the posterior within its budget.

    `gain` is what the boxes added to its own log10 evidence.
    """

    mixture: Mixture
    gain: float
    draws: int
    finished: bool


class _Pass(NamedTuple):
    particles: Particles
    log10_evidence: float
    draws: int
    finished: bool


def search(problem: Problem, effort: Effort, budget: int, rng: np.random.Generator) -> Findings:
    whole = np.zeros((problem.dimensions, 1)), np.ones((problem.dimensions, 1))
    first = best = _anneal(problem, whole, effort, budget, rng)
    draws, finished = first.draws, first.finished
    in_a_box = effort._replace(states=effort.states // 4)
    for _ in range(MOST_BOXES if finished and draws < budget else 0):
        closer = _anneal(problem, _box_about(best.particles.unit), in_a_box, budget - draws, rng)
        draws, finished = draws + closer.draws, closer.finished
        gain = closer.log10_evidence - best.log10_evidence
        if finished and gain > 0:
            best = closer
        if not finished or gain < WORTHWHILE or draws == budget:
            break
    found = np.hstack([each.particles.some(FITTED_POINTS // 2, rng).unit for each in (first, best)])
    gain = best.log10_evidence - first.log10_evidence if first.finished else 0.0
    return Findings(Mixture.fit(found, COMPONENTS, rng), gain, draws, finished)


def moved(
    problem: Problem, unit: Floats, donors: Floats, moves: int, rng: np.random.Generator
) -> Floats:
    """A sample of the states of chains on the posterior, which take `moves` draws each."""
    log_ratio = partial(_log_ratio, problem, rng)
    start = Particles(unit, evaluate(problem, unit, rng))
    states = walk(log_ratio, start, donors, Walk(1, moves - 1, STEP_LENGTHS), rng)
    return states.some(FITTED_POINTS, rng).unit


def evaluate(problem: Problem, unit: Floats, rng: np.random.Generator) -> Floats:
    stop_if_cancelled()
    return problem.evaluate(unit, rng).log_ratio


def _anneal(
    problem: Problem,
    box: tuple[Floats, Floats],
    effort: Effort,
    budget: int,
    rng: np.random.Generator,
) -> _Pass:
    """Within a box of the cube, given as its lowest corner and its widths."""
    corner, width = box

    def log_ratio(unit: Floats, floor: Floats) -> Floats:
        return _log_ratio(problem, rng, corner + width * unit, floor)

    draws = min(2 * effort.states, budget)
    unit = rng.random((problem.dimensions, draws))
    particles = Particles(unit, evaluate(problem, corner + width * unit, rng))
    power, log_evidence, accepted = 0.0, float(np.log(width).sum()), 1.0
    while power < 1 and particles.log_ratio.max() > -np.inf:
        moves = max(round(effort.moves / max(accepted, 0.1) ** 1.5), LEAST_MOVES)
        spare = (budget - draws) // 3  # the rest is for later powers
        chains = max(effort.chains, min(effort.states, spare) // moves)
        moves = min(moves, spare // chains)
        if moves < 2:
            break
        higher = _next_power(particles.log_ratio, power)
        log_weight = (higher - power) * particles.log_ratio
        log_evidence += logsumexp(log_weight) - math.log(len(log_weight))
        donors = particles.unit[:, resample(log_weight, FITTED_POINTS, rng)]
        start = particles.take(resample(log_weight, chains, rng))
        particles = walk(log_ratio, start, donors, Walk(higher, moves, STEP_LENGTHS), rng)
        states = particles.unit.sum(axis=0).reshape(chains, moves)
        power, accepted = higher, (np.diff(states) != 0).mean()
        draws += chains * moves
    in_cube = Particles(corner + width * particles.unit, particles.log_ratio)
    return _Pass(in_cube, log_evidence / math.log(10), draws, power == 1)


def _log_ratio(problem: Problem, rng: np.random.Generator, unit: Floats, floor: Floats) -> Floats:
    return problem.screen(unit, rng, floor)[1]


def _next_power(log_ratio: Floats, power: float) -> float:
    """The highest power that keeps KEPT_SHARE of the possible particles effective, by bisection."""
    below_best = log_ratio[log_ratio > -np.inf] - log_ratio.max()

    def keeps_enough(rise: float) -> bool:
        weight = np.exp(np.maximum(rise * below_best, -100))
        return bool(weight.sum() ** 2 >= KEPT_SHARE * len(weight) * (weight**2).sum())

    if keeps_enough(1 - power):
        return 1.0
    low, high = 1e-15, 1 - power
    for _ in range(10):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if keeps_enough(middle) else (low, middle)
    return power + low


def _box_about(unit: Floats) -> tuple[Floats, Floats]:
    """The 5-95% range on each axis, and half as much again on either side."""
    low, high = np.quantile(unit, [0.05, 0.95], axis=1, keepdims=True)
    margin = np.maximum((high - low) / 2, LEAST_MARGIN)
    corner = np.maximum(low - margin, 0)
    return corner, np.minimum(high + margin, 1) - corner
