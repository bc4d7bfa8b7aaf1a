"""What a ranking says, by the rule that only a factor of 10 favours one model over another."""

import math

import pandas as pd

from paleopace.analyses.phrases import factor
from paleopace.analyses.study import CASE_COLUMNS, Case, never_triggers
from paleopace.data.events import Events

DECISIVE = 1.0  # log10 of that factor
MOST_NAMED = 8  # of the disfavoured models
COUNT_MISMATCH = 1.5  # predicting this many times too many or too few events is named


def ranked(cells: pd.DataFrame) -> pd.DataFrame:
    """Each event set's rows from best to worst, without the models that never trigger."""
    order = cells.groupby(CASE_COLUMNS, sort=False).ngroup()
    rows = cells.assign(case=order)[~never_triggers(cells)]
    rows = rows.sort_values(["case", "log10_bf"], ascending=[True, False])
    return rows.drop(columns="case").reset_index(drop=True)


def leaders(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows within a factor of 10 of the best."""
    return rows[rows["log10_bf"] >= rows["log10_bf"].max() - DECISIVE]


def seems_paced(cells: pd.DataFrame) -> bool:
    """Whether one event set's leader beats the uniform model and every unforced one by 10."""
    unforced = cells["log10_bf"][~cells["forced"]]
    return bool(len(unforced) and cells["log10_bf"].max() > max(unforced.max(), 0) + DECISIVE)


def verdict(case: Case, cells: pd.DataFrame, matched: pd.DataFrame | None = None) -> list[str]:
    """Sentences on one event set's rows, and on those of the unforced rivals `matched` to it."""
    events, rows, silent = case.events, ranked(cells), list(cells["model"][never_triggers(cells)])
    sentences = []
    if not rows["converged"].all():
        sentences.append(
            f"This verdict is provisional: {_names(rows[~rows['converged']])} did not converge"
            " (marked ?), and may be further off than the error says. Allow more draws with"
            " --max-draws or --samples."
        )
    if len(rows):
        sentences += [*_ranking(rows), _pacing(rows, matched), *_counts(leaders(rows), len(events))]
    if silent:
        sentences.append(
            f"Not ranked, because no draw ever triggers a termination in the window: {', '.join(silent)}."
        )
    return sentences + circularity(events)


def circularity(events: Events) -> list[str]:
    status = "draw on orbital tuning" if events.tuned == "yes" else "are not known to be untuned"
    warning = f"These ages {status}, so support for an orbital forcing may be circular."
    return [warning] * (events.tuned != "no")


def _ranking(rows: pd.DataFrame) -> list[str]:
    best, close = rows.iloc[0], leaders(rows)
    sentences = [f"{best['model']} leads."] if len(rows) > 1 else []
    if len(close) > 1:
        sentences[0] += f" The data cannot tell it apart from {_names(close[1:])}."
    if len(others := rows[len(close) :]):
        named = _names(others[:MOST_NAMED])
        more = f" and the {len(others) - MOST_NAMED} below them" * (len(others) > MOST_NAMED)
        sentences.append(
            "Disfavoured by more than a factor of 10, among these models and priors:"
            f" {named}{more}."
        )
    return sentences


def _pacing(rows: pd.DataFrame, matched: pd.DataFrame | None) -> str:
    best, unforced = rows.iloc[0], rows[~rows["forced"]]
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
    if matched is not None and len(matched):
        tough = matched.loc[matched["log10_bf"].idxmax()]
        if (lead := log10_bf - tough["log10_bf"]) <= DECISIVE:
            outcome = (
                f"only {factor(lead)} times worse" if lead > 0 else f"{factor(-lead)} times better"
            )
            return (
                f"{undecided} {beats}, but an unforced model matched to the events' spacing,"
                f" {tough['model']}, is {outcome}."
                + _close_call(lead, math.hypot(best["error"], tough["error"]))
            )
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
