"""Write reference.txt from mpmath: python generate.py > reference.txt.

Each line holds a function's name, its arguments, "=", its value and its partial derivatives.
Derivatives are central differences at high precision, so they share no formula with the Go code.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import mpmath as mp  # type: ignore[import-untyped]

Real = Any  # mpmath has no type annotations
mp.mp.dps = 130


def log_gamma_ratio(a: Real, k: Real) -> Real:
    return mp.loggamma(a + k) - mp.loggamma(a) - k * mp.log(a)


def log_beta(a: Real, b: Real) -> Real:
    return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)


def complement(log: Real) -> Real:
    return mp.log1p(-mp.exp(log))


def fraction(terms: Callable[[int], tuple[Real, Real]]) -> Real:
    """Return p1/(q1 + p2/(q2 + ...)), doubling its depth until it settles."""
    depth, last = 16, mp.mpf(0)
    while True:
        value = mp.mpf(0)
        for n in range(depth, 0, -1):
            p, q = terms(n)
            value = p / (q + value)
        if abs(value - last) <= mp.mpf(10) ** -75 * abs(value):
            return value
        depth, last = 2 * depth, value


def log_gamma_tails(a: Real, x: Real) -> tuple[Real, Real]:
    """Return log P and log Q. mpmath's own series give up at huge shapes: use DLMF 8.9 there."""
    kernel = a * mp.log(x) - x - mp.loggamma(a)
    if x < a:
        if a < 500:
            log = mp.log(mp.gammainc(a, 0, x, regularized=True))
        else:
            log = kernel + mp.log(
                fraction(
                    lambda n: (
                        1
                        if n == 1
                        else (n // 2) * x
                        if n % 2
                        else -(a + n // 2 - 1) * x,
                        a + n - 1,
                    )
                )
            )
        return log, complement(log)
    if a < 500:
        log = mp.log(mp.gammainc(a, x, mp.inf, regularized=True))
    else:
        log = kernel + mp.log(
            fraction(
                lambda n: (1 if n == 1 else (n - 1) * (a - n + 1), x + 2 * n - 1 - a)
            )
        )
    return complement(log), log


def log_beta_i(a: Real, b: Real, x: Real) -> Real:
    """DLMF 8.17.22."""
    if x > (a + 1) / (a + b + 2):
        return complement(log_beta_i(b, a, 1 - x))

    def terms(n: int) -> tuple[Real, Real]:
        m = (n - 1) // 2
        if n == 1:
            return 1, 1
        if n % 2:
            return m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)), 1
        return -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)), 1

    return (
        a * mp.log(x) + b * mp.log1p(-x) - log_beta(a, b) + mp.log(fraction(terms) / a)
    )


def skew_normal_line(z: float, skew: float) -> list[Real]:
    """Integrate the density itself over the tail beyond z; the derivatives are closed forms."""
    with mp.workdps(40):
        at, shape = mp.mpf(z), mp.mpf(skew)

        def density(t: Real) -> Real:
            return 2 * mp.npdf(t) * mp.ncdf(shape * t)

        def beyond(sign: int) -> Real:
            step = 1 / ((1 + abs(at)) * (1 + shape**2))
            cuts = {
                at + sign * step * 4**i for i in range(int(mp.log(20 / step, 4)) + 2)
            } | {at}
            cuts |= {mp.mpf(0)} if sign * at < 0 else set()
            height = density(at if sign * at > 0 else mp.mpf(0))
            return height * mp.quad(lambda t: density(t) / height, sorted(cuts))

        log = mp.log(beyond(-1)) if z < 0.9 else mp.log1p(-beyond(1))
        if z < 0.9 and log > -0.1:
            log = mp.log1p(-beyond(1))
        by_skew = -mp.exp(-(at**2) * (1 + shape**2) / 2) / (mp.pi * (1 + shape**2))
        return [log, density(at) / mp.exp(log), by_skew / mp.exp(log)]


def show(name: str, point: Sequence[float], values: Iterable[Real]) -> None:
    print(
        name, *(repr(float(x)) for x in point), "=", *(repr(float(v)) for v in values)
    )


def table(
    name: str,
    f: Callable[..., Real],
    points: Iterable[Sequence[float]],
    derivatives: bool = True,
) -> None:
    for point in points:
        exact = [mp.mpf(x) for x in point]
        values = [f(*exact)]
        for i in range(len(point) if derivatives else 0):
            step = abs(exact[i]) * mp.mpf(10) ** -34
            above, below = (
                [x + s * (j == i) for j, x in enumerate(exact)] for s in (step, -step)
            )
            values.append((f(*above) - f(*below)) / (2 * step))
        show(name, point, values)


def gamma_points() -> Iterator[tuple[float, float]]:
    for a in (1e-12, 0.01, 0.5, 1, 3, 9.9, 47.5, 999, 1000, 1e5, 1e14):
        near = [a + z * math.sqrt(a) for z in (-30, -3, -0.8, 0.8, 3, 30)]
        for x in (1e-200, 1e-3, 1.9, 2.1, 800, 1e17, *near, *([a] if a < 1e6 else [])):
            if x > 0:
                yield a, x


def beta_points() -> Iterator[tuple[float, float, float]]:
    for a, b in itertools.product((1e-9, 0.5, 1, 4, 61.5, 1500, 1e11), repeat=2):
        mean = a / (a + b)
        sd = math.sqrt(a * b / (a + b + 1)) / (a + b)
        for x in (
            1e-100,
            0.3,
            1 - 1e-9,
            *(mean + z * sd for z in (-12, -0.9, 0.9, 12)),
        ):
            if 0 < x < 1:
                yield a, b, x


def main() -> None:
    shapes = (1e-12, 0.01, 0.7, 3, 9.999, 10, 85, 99999, 1e9, 1e18, 1e22)
    steps = (-9.5, -0.3, -1e-3, 1e-9, 0.2, 0.5, 2, 25, 1e4, 1e12)
    table(
        "LogGammaRatio",
        log_gamma_ratio,
        (p for p in itertools.product(shapes, steps) if sum(p) > 0),
    )
    table(
        "LogBeta",
        log_beta,
        itertools.combinations_with_replacement(shapes[::2], 2),
        False,
    )
    table("LogGammaP", lambda a, x: log_gamma_tails(a, x)[0], gamma_points())
    table("LogGammaQ", lambda a, x: log_gamma_tails(a, x)[1], gamma_points())
    table("LogBetaI", log_beta_i, beta_points())
    bessel = (-30, -2, 1e-9, 0.1, 1, 7, 21.99, 22, 50, 800, 1e9)
    table("LogBesselI0", lambda x: mp.log(mp.besseli(0, x)), zip(bessel))
    table(
        "Log1mExp",
        lambda x: mp.log1p(-mp.exp(x)),
        zip((-700, -30, -0.7, -0.69, -1e-5, -1e-40)),
        False,
    )
    hazard = (-1e9, -45, -10, -9.99, -1, 0, 3, 30)
    table("NormalHazard", lambda x: mp.npdf(x) / mp.ncdf(x), zip(hazard), False)
    for point in itertools.product(
        (-1e3, -9, -1.6, -1, -1e-4, 0, 0.01, 1.4, 8), (-3e3, -2, -0.01, 0, 0.9, 4, 1e4)
    ):
        show("LogSkewNormalCDF", point, skew_normal_line(*point))


if __name__ == "__main__":
    main()
