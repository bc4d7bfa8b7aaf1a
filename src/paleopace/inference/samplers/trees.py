"""Adaptive importance sampling, with random trees of boxes as the proposal.

Pilot rounds fit the proposal and size the job. Fresh draws then give the estimate, because
heavy-tailed weights make a sample's variance too small just when its mean is too low. The trees
are those of Geurts, Ernst & Wehenkel (2006), and suit up to about eight parameters of a model.
"""

import math
from dataclasses import replace
from statistics import fmean

from paleopace.core.progress import report
from paleopace.inference.estimate import TOO_FEW_DRAWS, TOO_NOISY, Estimate
from paleopace.inference.problem import Problem
from paleopace.inference.samplers.blocks import Blocks, posterior_weights
from paleopace.inference.samplers.proposal import TreeProposal
from paleopace.inference.samplers.weights import Reservoir, Tally
from paleopace.inference.settings import LOOSEST_PRECISION, Settings

FIRST_PILOT, COSTLY_FIRST_PILOT = 4096, 512
PILOT_SHARE, FINAL_SHARE = 0.2, 0.3  # of the draws so far, the least that a round takes
LIGHT = 0.5  # weights below this share of their variance, over their mean, may be noisy
SCOUTED_VARIANCES = (200, 40, 20)  # above which scouts walk: after one round, after two, and later
# An estimate's own error cannot show a peak that has not been found. So the search is long wherever
# there are signs of such peaks. It takes this many draws for each unit of the weights' variance...
DRAWS_PER_VARIANCE = 500
# ...and these many times a power of two ratios to the evidence: a heavy weight that the scouts
# found, and the likelihood's standard deviation over the prior.
DRAWS_PER_MISFIT, DRAWS_PER_DEVIATION, POWER = 1500, 1200, 0.7
DRAWS_PER_PRIOR_VARIANCE = 0.05  # which counts only for the very narrowest likelihoods
LONGEST_SEARCH = 2_000_000  # that these can call for: on long lists they are always huge
SMOOTH_DRAWS_PER_DEVIATION, LONGEST_SMOOTH_SEARCH = 100, 4096
UNSEEN_PEAKS = 0.05  # the error in log10 of a search that stops halfway
CLOSING_IN = 30  # effective draws of a round, below which it has not yet reached a smooth peak
HOPELESS_DRAWS = 2**17  # after so many likelihoods that underflow, no more are tried


def adaptive_importance(problem: Problem, settings: Settings, keep: int) -> Estimate:
    return TreeSearch(problem, settings, keep).run()


class TreeSearch:
    def __init__(self, problem: Problem, settings: Settings, keep: int) -> None:
        self._problem, self._settings = problem, settings
        self._blocks, self._budget = Blocks(problem, settings.seed), settings.budget(problem.cost)
        self._least = max(COSTLY_FIRST_PILOT, min(FIRST_PILOT, self._blocks.size))
        self._target = self._blocks.room_within(settings.target_error)
        self._proposal = TreeProposal(problem, self._blocks)
        self._kept = Reservoir(problem.dimensions, keep) if keep else None
        self._rounds: list[Tally] = []
        self._log_misfits: list[float] = []

    def run(self) -> Estimate:
        last, searched = self._sample(self._least), False
        while not self._hopeless:
            self._refit()
            length = self._search_length
            report(self._draws / (max(length, self._draws) + self._needed(last) + 1))
            if (len(self._rounds) > 1 and self._draws >= length) or self._nearly_spent:
                last, settled = self._final_round()
                searched = self._draws >= length
                if settled:
                    break
            else:
                last = self._sample(self._pilot_size)
        result = replace(self._blocks.estimate(last, self._settings, self._kept), draws=self._draws)
        if result.converged and not searched:
            return replace(result, failure=TOO_FEW_DRAWS)
        return result

    def pilots_until(self, error: float) -> Estimate:
        """A rough value from pilots alone. Another call goes on from there."""
        if not self._rounds:
            self._sample(self._least / 2)
        while self._rough_error > error and not (self._hopeless or self._nearly_spent):
            self._refit()
            self._sample(self._pilot_size)
        return replace(
            self._blocks.estimate(self._rounds[-1], self._settings, None),
            error=math.hypot(self._rough_error, self._problem.shared_error),
            failure="" if self._rough_error <= error else TOO_NOISY,
            draws=self._draws,
        )

    def _final_round(self) -> tuple[Tally, bool]:
        """Fresh draws, as many as the pilots call for, and whether they settle the estimate.

        They stand if their error is small enough, since dropping rounds for their heavy draws would
        leave low values with small errors. Only a large new peak makes them one more pilot.
        """
        # Generous, so that the result seldom hangs on the test of its error, which favours low ones.
        # A smooth problem's weights have light tails and its draws are costly, so it starts smaller.
        rounds = 1 if self._settings.target_error == LOOSEST_PRECISION else 4
        least = max(FINAL_SHARE * self._draws, min(rounds * self._least, FIRST_PILOT))
        size = max((0.8 if self._problem.smooth else 1.6) * self._needed(self._recent), least)
        if self._kept:
            self._kept.clear()
        tally = self._sample(size, final=True)
        last_chance = self._nearly_spent
        while tally.error > self._target and self._draws < self._budget:
            more = 1.3 * self._needed(tally) - tally.count
            if more > 3 * size and not last_chance:
                break
            tally += self._sample(min(more, tally.count), final=True)
        return tally, last_chance or tally.error <= self._target

    def _sample(self, count: float, final: bool = False) -> Tally:
        collectors = [self._proposal.collector]
        if final and self._kept:
            collectors.append((self._kept, posterior_weights))
        # One lucky draw can raise a round's mean and its variance, so the lower of two is taken.
        light = min(map(_light_weight, self._rounds[-2:]), default=-math.inf)
        count = min(math.ceil(count), self._budget - self._draws)
        self._rounds.append(self._blocks.sample(self._proposal, count, collectors, light))
        return self._rounds[-1]

    def _refit(self) -> None:
        scouting = min(self._rounds[-1].count, self._draws // 2) if self._ragged else 0
        heavy = self._proposal.refit(self._draws, scouting)
        if heavy is not None:
            self._log_misfits.append(heavy - self._recent.log_mean)

    def _needed(self, tally: Tally) -> float:
        """How many draws like these reach the target error."""
        return tally.variance / (self._target * math.log(10)) ** 2

    @property
    def _draws(self) -> int:
        return self._blocks.total.count + self._proposal.scouts.draws

    @property
    def _recent(self) -> Tally:
        """The last two rounds from fitted trees. A mixture changes too quickly for that."""
        pooled = len(self._rounds) > 2 and not self._problem.smooth
        return self._rounds[-2] + self._rounds[-1] if pooled else self._rounds[-1]

    @property
    def _pilot_size(self) -> float:
        """A mixture closes in on a smooth peak fastest in small rounds. After that they double."""
        share = PILOT_SHARE
        if self._problem.smooth:
            share = 1 / 8 if self._rounds[-1].effective_count < CLOSING_IN else 1
        return min(max(self._least, share * self._draws), (self._budget - self._draws) // 2)

    @property
    def _search_length(self) -> float:
        """How many draws the signs of narrow peaks call for."""
        variance = self._blocks.total.prior_variance
        deviation = math.sqrt(variance)
        affordable = self._needed(self._recent) / 3  # a better proposal is cheaper than more draws
        if self._problem.smooth:
            least = min(SMOOTH_DRAWS_PER_DEVIATION * deviation, LONGEST_SMOOTH_SEARCH)
            return max(least, affordable)
        length = max(DRAWS_PER_DEVIATION * deviation**POWER, DRAWS_PER_PRIOR_VARIANCE * variance)
        if self._log_misfits:
            misfit = math.exp(min(fmean(self._log_misfits[-3:]), 100))
            length = max(length, DRAWS_PER_MISFIT * misfit**POWER)
        for_variance = DRAWS_PER_VARIANCE * self._recent.variance
        # Where draws are so costly that the budget has no room for the longest, half of it will do.
        longest = min(LONGEST_SEARCH, max(LONGEST_SEARCH / 2, self._budget / 4))
        return max(min(length, longest), for_variance, affordable)

    @property
    def _rough_error(self) -> float:
        """The last round's, with more for the part of the search that is not done."""
        unfinished = max(self._search_length / self._draws - 1, 0)
        return math.hypot(self._rounds[-1].error, UNSEEN_PEAKS * math.sqrt(unfinished))

    @property
    def _ragged(self) -> bool:
        """Whether narrow peaks spoil the fit. Once they have, the scouts stay."""
        if self._problem.smooth or self._nearly_spent:
            return False
        limit = SCOUTED_VARIANCES[: len(self._rounds)][-1]
        return self._proposal.scouts.draws > 0 or self._rounds[-1].variance > limit

    @property
    def _nearly_spent(self) -> bool:
        return 4 * self._draws > self._budget

    @property
    def _hopeless(self) -> bool:
        underflowed = self._blocks.total.log_mean / math.log(10) <= self._problem.smallest_log10
        return underflowed and self._draws >= min(HOPELESS_DRAWS, 32 * self._blocks.size)


def _light_weight(tally: Tally) -> float:
    return tally.log_mean + math.log(LIGHT * min(max(tally.variance, 1), 300))
