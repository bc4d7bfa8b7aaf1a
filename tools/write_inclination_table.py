"""Write the embedded table of Earth's orbital inclination to the invariable plane.

Integrates REBOUND's built-in solar system (the Sun and eight planets) with WHFast and REBOUNDx's
relativistic potential. Needs ``pip install ".[tables]"`` and about 10 minutes on one core.
"""

from pathlib import Path

import numpy as np
import rebound
import reboundx
from reboundx import constants

TABLE = Path(__file__).parents[1] / "src/paleopace/forcing/tables/inclination.npz"
MARGIN_KYR = 20  # beyond both ends, so that a lagged forcing needs no held values
OLDEST_KA = 6000
YEAR = 2 * np.pi  # REBOUND's units: au, solar masses, G = 1
STEP = 8 / 365.25 * YEAR
EARTH = 3


def inclinations(last_time_kyr: int) -> list[float]:
    """Inclination in degrees at each whole kyr from now to a time (negative in the past)."""
    direction = np.sign(last_time_kyr)
    system = rebound.Simulation()
    system.add("solar system")
    system.move_to_com()
    system.rotate(rebound.Rotation.to_new_axes(newz=system.angular_momentum()))
    system.integrator = "whfast"
    system.dt = direction * STEP
    extras = reboundx.Extras(system)
    relativity = extras.load_force("gr_potential")
    relativity.params["c"] = constants.C
    extras.add_force(relativity)

    degrees = []
    for kyr in range(abs(last_time_kyr) + 1):
        system.integrate(direction * kyr * 1000 * YEAR, exact_finish_time=0)
        degrees.append(np.degrees(system.particles[EARTH].orbit(primary=system.particles[0]).inc))
    return degrees


if __name__ == "__main__":
    future, past = inclinations(MARGIN_KYR), inclinations(-OLDEST_KA - MARGIN_KYR)
    np.savez_compressed(
        TABLE,
        age_ka=np.arange(-MARGIN_KYR, OLDEST_KA + MARGIN_KYR + 1, dtype=np.int32),
        inclination_deg=np.array(future[:0:-1] + past, dtype=np.float32),
    )
