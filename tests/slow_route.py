"""The method written as plainly as possible, to hold the compiled kernels against."""

import math

import numpy as np
from scipy.integrate import simpson
from scipy.stats import norm


def threshold(model, values, grid):
    """h0(t) - a f(t) at each step, from the orbital series alone."""
    age, window = grid.age, grid.window
    if model.threshold == "linear":
        background = values["p"] * -age + values["q"]
    elif model.threshold == "sigmoid":
        rise = (1 + np.tanh((values["t0"] - age) / values["tau"] / 2)) / 2
        background = 0.6 * values["k"] * rise + 0.4 * values["k"]
    else:
        background = np.full(len(age), values["h0"])
    shares = [values[name] for name in ("alpha", "beta") if name in values]
    shares.append(max(1 - sum(shares), 0))
    span = np.arange(0.0, max(2000, math.floor(window.old)) + 1)
    for series, share in zip(model.forcing.components, shares, strict=False):

        def value(at, series=series):
            rows = series.at(at)
            if series.name != "P":
                return rows[0]
            return np.hypot(*rows) * np.sin(np.arctan2(*rows) - math.radians(values["phi"]))

        lag = values.get("lag", values.get(f"lag_{series.name}"))
        standardised = (value(age + lag) - value(span).mean()) / value(span).std()
        background = background - values["a"] * math.sqrt(share) * standardised
    return background


def triggers(ages, limits, v0):
    """The ages that trigger, and the nearest that the ice came to a tie with its threshold."""
    found, nearest = [], math.inf
    start_age, start_volume = ages[0], v0
    for age, limit in zip(ages, limits, strict=True):
        if age > start_age + 1e-9:
            continue  # still deglaciating
        volume = start_volume + (start_age - age)
        nearest = min(nearest, abs(volume - limit))
        if volume > limit:
            found.append(age)
            start_age, start_volume = age - 10, 0
    return np.array(found), nearest


def log_ratio(trigger_ages, b, events):
    """The log likelihood ratio against the uniform model, by numerical integration."""
    middles = np.asarray(trigger_ages) - {"onset": 0, "midpoint": 5, "end": 10}[events.dated]
    parts = [np.linspace(*span, 2 * math.ceil(span.length * 10) + 1) for span in events.observed]
    floor = b / (1 - b) / (5 * math.sqrt(2 * math.pi)) if len(middles) else 1
    density = [norm.pdf(x[:, None], middles, 5).sum(axis=1) + floor for x in parts]

    def integral(integrands):
        return sum(simpson(y, x=x) for x, y in zip(parts, integrands, strict=True))

    total, length = 0.0, sum(span.length for span in events.observed)
    for age, sigma in zip(events.age, events.sigma, strict=True):
        seen = [norm.pdf(age, x, sigma) for x in parts]
        model = integral([s * p for s, p in zip(seen, density, strict=True)]) / integral(density)
        total += math.log(model / (integral(seen) / length))
    return total
