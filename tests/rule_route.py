"""The built-in rules in plain Python, from their equations. Each gives volumes and trigger ages."""

from types import SimpleNamespace

import numpy as np
from scipy.integrate import solve_ivp
from scipy.interpolate import CubicSpline

from paleopace.forcing.catalogue import named_forcing

AGES = np.arange(-20.0, 2021)


def scaled(values):
    within = values[(AGES >= 0) & (AGES <= 2000)]
    return (values - within.mean()) / within.std()


def raw(name):
    return named_forcing(name).components[0].at(AGES)[0]


def linear(values):
    return lambda age: np.interp(age, AGES, values)


def forcing(name):
    return linear(scaled(raw(name)))


def ramp(x, early, late, age):
    if x.t2 >= x.t1:
        return early if age > x.t1 else late
    return np.interp(age, [x.t2, x.t1], [late, early])


def runge_kutta(rate, age, v):
    k1 = rate(age, v)
    k2 = rate(age - 0.5, v + k1 / 2)
    k3 = rate(age - 0.5, v + k2 / 2)
    return v + (k1 + 2 * k2 + 2 * k3 + rate(age - 1, v + k3)) / 6


def legrain(x, ages):
    def cut(z):
        return scaled(np.array([v if v > 0 else v + np.hypot(2.13174, v) - 2.13174 for v in z]))

    p, q, t = (scaled(raw(name)) for name in ("Precession", "Coprecession", "Tilt"))
    pace = linear(x.kP * p + x.kQ * q + x.kT * cut(t))
    melt = linear(x.aP * cut(p) + x.aQ * cut(q) + x.aT * cut(t))

    def limit(age):
        return (
            x.v0_early if age >= getattr(x, "t0", np.inf) else x.v0 - getattr(x, "trend", 0) * age
        )

    def rate(age, v):
        if pace(age) + v > limit(age) and pace(age) > x.v1:
            states[-1] = "d"
        elif pace(age) + v < limit(age) and pace(age) < x.v1:
            states[-1] = "g"
        return x.a_g - melt(age) if states[-1] == "g" else x.a_d - melt(age) - v / x.tau_d

    volumes, states = [x.start_share * max(limit(ages[0]), 0)], ["g"]
    for age in ages[:-1]:
        states.append(states[-1])
        volumes.append(runge_kutta(rate, age, volumes[-1]))
    return volumes, [ages[i] for i in range(1, len(ages)) if states[i - 1 : i + 1] == ["g", "d"]]


def pollak(x, ages):
    melt = linear(x.aP * scaled(raw("Precession")) + x.aT * scaled(raw("Tilt")))
    rates = {"g": lambda age, v: x.a_g - melt(age), "d": lambda age, v: -melt(age) - v / x.tau_d}
    volumes, triggers, state = [x.start_share * x.v02], [], "g"
    for age in ages:
        v, limit = volumes[-1], ramp(x, x.v01, x.v02, age)
        if state == "g" and v * melt(age) + v > limit and v * melt(age) > x.v1:
            state = "d"
            triggers.append(age)
        elif v * melt(age) + v < limit and v * melt(age) < x.v1:
            state = "g"
        volumes.append(runge_kutta(rates[state], age, v))
    return volumes[:-1], triggers


def tzedakis(x, ages):
    energy, starts = linear(raw("Caloric2017")), [ages[0] + x.waited]
    for age in ages[1:]:
        is_peak = energy(age) == max(energy(age + np.arange(-5, 6)))
        if is_peak and energy(age) + x.discount * (starts[-1] - age) > ramp(
            x, x.early, x.late, age
        ):
            starts.append(age)
    return None, starts[1:]


def eccentricity_growth(x, ages):
    p, t, e = map(forcing, ("Precession", "Tilt", "Eccentricity"))
    volumes, triggers = [x.v0], []
    while len(volumes) <= len(ages):
        age, v = ages[len(volumes) - 1], volumes[-1]
        if v > x.h0 - x.a * (x.alpha**0.5 * p(age) + (1 - x.alpha) ** 0.5 * t(age)):
            triggers.append(age)
            volumes += list(np.linspace(v, 0, 11)[1:])
        else:
            volumes.append(v + max(1 + x.g * e(age), 0))
    return volumes[: len(ages)], triggers


def van_der_pol(x, ages):
    """By an adaptive solver for stiff equations. The triggers are at their exact times."""
    melt = CubicSpline(AGES, x.gP * scaled(raw("Precession")) + x.gT * scaled(raw("Tilt")))

    def rates(time, state):
        ice, y = state
        return [-(y + x.beta + melt(-time)) / x.tau, 30 * (ice - y**3 / 3 + y) / x.tau]

    def crossing(time, state):
        return state[1]

    crossing.direction = 1
    start = [x.x0, np.roots([-1 / 3, 0, 1, x.x0]).real.min()]
    run = solve_ivp(rates, -ages[[0, -1]], start, "LSODA", -ages, events=crossing, rtol=1e-7)
    return run.y[0], -run.t_events[0]


def imbrie(x, ages):
    sun, volumes = forcing("CMF"), [x.v0]
    for age in ages[:-1]:
        d = -sun(age) - volumes[-1]
        volumes.append(volumes[-1] + d * (1 - np.sign(d) * x.b) / x.Tm)
    return volumes, []


def leloup(x, ages):
    sun, volumes, triggers, state = forcing("CMF"), [x.v0 * x.V0], [], "g"
    for age in ages:
        v = volumes[-1]
        if sun(age) < x.I0:
            state = "g"
        elif state == "g" and v + sun(age) > x.V0:
            state = "d"
            triggers.append(age)
        volumes.append(v - sun(age) / x.tau_i + (1 / x.tau_g if state == "g" else -v / x.tau_d))
    return volumes[:-1], triggers


def paillard(x, ages):
    z = scaled(raw("CMF"))
    sun, melt = linear(z), linear(scaled(z + np.hypot(2, z)))
    volumes, triggers, state = [x.v0 * x.v_max], [], "g"
    for age in ages:
        v = volumes[-1]
        if {"i": sun(age) < x.i0, "g": v > x.v_max, "G": sun(age) > x.i1}[state]:
            state = {"i": "g", "g": "G", "G": "i"}[state]
            triggers += [age] if state == "i" else []
        goal = 0 if state == "i" else 1
        volumes.append(v + (goal - v) / getattr(x, f"tau_{state}") - melt(age) / x.tau_F)
    return volumes[:-1], triggers


def ganopolski(x, ages):
    def critical(age):
        if not hasattr(x, "t0"):
            return x.v_c
        return x.v_c * (1.015 + 0.365 * np.tanh((x.t0 - age) / x.tau)) / 1.38

    sun = linear(raw("CMF") - raw("CMF")[(AGES >= 0) & (AGES <= 2000)].mean())
    volumes, triggers, state = [x.v0 * critical(ages[0])], [], "g"
    for age in ages:
        v, f = volumes[-1], sun(age)
        if state == "g" and v > critical(age) and f > 0 and f > sun(age + 1) and age < ages[0]:
            state = "d"
            triggers.append(age)
        elif f < -x.f1:
            state = "g"
        goal = 0
        if f < x.f2:
            r = np.sqrt((x.f2 - f) / (x.f1 + x.f2))
            goal = 1 + r if f < -x.f1 or v > 1 - r else 0
        volumes.append(max(v + ((goal - v) / x.t1 if state == "g" else -critical(age) / x.t2), 0))
    return volumes[:-1], triggers


ROUTES = {
    "Legrain2023ORB": legrain,
    "Legrain2023ABR": legrain,
    "Legrain2023GRAD": legrain,
    "Pollak2026": pollak,
    "Tzedakis2017": tzedakis,
    "EccentricityGrowth": eccentricity_growth,
    "VanDerPol": van_der_pol,
    "Imbrie1980": imbrie,
    "Leloup2022": leloup,
    "Paillard1998": paillard,
    "Ganopolski2024": ganopolski,
    "Ganopolski2024MPT": ganopolski,
}


def plain_run(name, values, old):
    """From an old age to 0, in steps of 1 kyr."""
    return ROUTES[name](SimpleNamespace(**values), np.arange(old, -1.0, -1))
