"""Write special.csv, the reference values of the special functions, from mpmath."""

import math
import random
from collections.abc import Callable
from pathlib import Path

import mpmath  # type: ignore[import-untyped]

mpmath.mp.dps = 60
rng = random.Random(1)


def uniform(low: float, high: float, count: int) -> list[float]:
    return [rng.uniform(low, high) for _ in range(count)]


def magnitudes(low: float, high: float, count: int) -> list[float]:
    return [10**power for power in uniform(low, high, count)]


def around(*points: float) -> list[float]:
    return [x for p in points for x in (math.nextafter(p, -math.inf), p, math.nextafter(p, math.inf))]


def both_signs(xs: list[float]) -> list[float]:
    return xs + [-x for x in xs]


def log_normal_cdf(x: mpmath.mpf) -> mpmath.mpf:
    return mpmath.log1p(-mpmath.ncdf(-x)) if x > 0 else mpmath.log(mpmath.ncdf(x))


gamma_points = (
    uniform(0, 12, 120)
    + uniform(-12, 0, 40)
    + magnitudes(-20, 20, 40)
    + magnitudes(-300, 300, 10)
    + around(0.5, 1, 1.4616321449683622, 1.5, 2, 2.5, 7.5, 8)
    + [-1e-300, -1e-9, -3 + 1e-9, -1000.25]
)
erf_points = both_signs(uniform(0, 6, 60) + magnitudes(-20, 0, 10) + around(1)) + uniform(6, 27, 40)
tail_points = both_signs(uniform(0, 8, 40) + uniform(8, 38, 30) + around(35))
tail_points += [0.0, -45.0] + [-x for x in magnitudes(1.5, 100, 20)]

functions: list[tuple[str, Callable[[mpmath.mpf], mpmath.mpf], list[float]]] = [
    ("Lgamma", lambda x: mpmath.loggamma(x).real, [*gamma_points, 5e-324, 1e-310]),
    ("Digamma", mpmath.digamma, gamma_points),
    ("Erf", mpmath.erf, erf_points),
    ("Erfc", mpmath.erfc, erf_points),
    ("LogNormalCDF", log_normal_cdf, tail_points),
]
rows = [f"{name},{x!r},{float(f(mpmath.mpf(x)))!r}\n" for name, f, xs in functions for x in xs]
Path(__file__).with_name("special.csv").write_text("".join(rows))
