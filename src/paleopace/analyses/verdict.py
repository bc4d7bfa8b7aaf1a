"""What a ranking says, by the rule that only a factor of 10 favours one model over another."""

import math

import pandas as pd

from paleopace.analyses.sections import factor
from paleopace.data.events import Events

DECISIVE = 1.0  # log10 of that factor
COUNT_MISMATCH = 1.5  # predicting this many times too many or too few events is named


def leaders(ranked: pd.DataFrame) -> pd.DataFrame:
    """The rows within a factor of 10 of the best."""
    return ranked[ranked["log10_bf"] >= ranked["log10_bf"].max() - DECISIVE]


def verdict(events: Events, ranked: pd.DataFrame, silent: list[str]) -> list[str]:
    """Sentences on one event set's rows, best first. `silent` models never triggered."""
    sentences = []
    if not ranked["converged"].all():
        sentences.append(
            f"This verdict is provisional: {_names(ranked[~ranked['converged']])} did not converge"
            " (marked ?), and may be further off than the error says. Allow more draws with"
            " --max-draws or --samples."
        )
    if len(ranked):
        sentences += [*_ranking(ranked), _pacing(ranked), *_counts(leaders(ranked), len(events))]
    if silent:
        sentences.append(
            f"Not ranked, because no draw ever triggers a termination in the window: {', '.join(silent)}."
        )
    if events.tuned != "no":
        status = (
            "draw on orbital tuning" if events.tuned == "yes" else "are not known to be untuned"
        )
        sentences.append(f"These ages {status}, so support for an orbital forcing may be circular.")
    return sentences


def _ranking(ranked: pd.DataFrame) -> list[str]:
    best, close = ranked.iloc[0], leaders(ranked)
    sentences = [f"{best['model']} leads."] if len(ranked) > 1 else []
    if len(close) > 1:
        sentences[0] += f" The data cannot tell it apart from {_names(close[1:])}."
    if len(close) < len(ranked):
        sentences.append(
            "Disfavoured by more than a factor of 10, among these models and priors:"
            f" {_names(ranked[len(close) :])}."
        )
    return sentences


def _pacing(ranked: pd.DataFrame) -> str:
    best, unforced = ranked.iloc[0], ranked[~ranked["forced"]]
    name, log10_bf = best["model"], best["log10_bf"]
    undecided = "Pacing is not established:"
    if log10_bf < -DECISIVE:
        return (
            f"{undecided} the uniform model beats even {name} by a factor of {factor(-log10_bf)}."
        )
    if log10_bf <= DECISIVE:
        close_call = _close_call(log10_bf, best["error"])
        return f"{undecided} the data cannot tell {name} from the uniform model.{close_call}"
    beats = f"{name} beats the uniform model by a factor of {factor(log10_bf)}"
    if not best["forced"]:
        return f"{undecided} {beats}, but it has no forcing."
    if unforced.empty:
        return f"{undecided} {beats}, but no unforced model, such as Periodic, was compared."
    rival = unforced.iloc[0]
    margin = log10_bf - rival["log10_bf"]
    versus = f"the best unforced model here, {rival['model']},"
    close_call = _close_call(margin, math.hypot(best["error"], rival["error"]))
    if margin <= DECISIVE:
        return f"{undecided} {beats}, but {versus} only by {factor(margin)}.{close_call}"
    close_call = close_call or _close_call(log10_bf, best["error"])
    return f"The terminations were paced: {beats}, and {versus} by {factor(margin)}.{close_call}"


def _close_call(margin: float, error: float) -> str:
    if abs(margin - DECISIVE) > 2 * error:
        return ""
    return " That is within two Monte Carlo errors of the factor of 10; try a smaller --precision."


def _counts(close: pd.DataFrame, seen: int) -> list[str]:
    predicted = close["predicted"]
    far = close[
        ((predicted > seen * COUNT_MISMATCH) | (predicted < seen / COUNT_MISMATCH))
        & ((predicted - seen).abs() > 2)
    ]
    counts = ", ".join(
        f"{row.model} predicts far {'more' if row.predicted > seen else 'fewer'} ({row.predicted:.0f})"
        for row in far.itertuples()
    )
    return [
        f"{seen} terminations were seen, but {counts}. The likelihood takes their number as given."
    ] * bool(counts)


def _names(rows: pd.DataFrame) -> str:
    return ", ".join(rows["model"])
