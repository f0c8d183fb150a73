"""Writes extremes.jsonl: python extremes.py > extremes.jsonl

Each line takes one or two of a distribution's arguments and its value far from
their usual size. A number with a link is given by its log or logit, as a sampler
has it. The logs are those of the density and of both tails, each followed by its
derivatives in the numbers. null is "not defined, or too large for a float",
and stands too for what mpmath is slow to find.
"""

import json
import signal
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import mpmath as mp  # type: ignore[import-untyped]
import oracle as o
from oracle import Law, Real

mp.mp.dps = 930  # so that 1 - sigmoid(2000) has digits left
Number = tuple[str, float]  # a link, and the number before it
LINKS: dict[str, Callable[[Real], Real]] = {
    "": lambda v: v,
    "exp": mp.exp,
    "sigmoid": o.sigmoid,
}


def plain(*values: float) -> list[Number]:
    return [("", v) for v in values]


# The extreme values of each kind of number: real, positive, a shape, a
# probability, a log or logit, a count, and data that stay as they are.
SMALL, LARGE = plain(1e-200), plain(1e200)
EXTREMES: dict[str, list[Number]] = {
    "r": plain(-1e200, 1e200, -1e12),
    "+": [*SMALL, *LARGE, ("exp", -2000), ("exp", 2000)],
    "s": plain(1e-100, 1e-3, 1e16),
    "p": [*SMALL, ("sigmoid", -2000), ("sigmoid", 2000), ("sigmoid", 40)],
    "l": plain(-2000, 2000, 40),
    "n": plain(0, 1e15),
    "=": [],
}


def half(d: Law) -> Law:
    return o.truncated(d, 0, o.INF)


def poisson(mu: Real) -> Law:
    return Law(
        o.poisson(mu).pdf,
        lambda k: mp.gammainc(k + 1, mu, regularized=True),
        lambda k: mp.gammainc(k + 1, 0, mu, regularized=True),
        discrete=True,
    )


def negative_binomial(mu: Real, a: Real) -> Law:
    q, p = a / (a + mu), mu / (a + mu)
    return Law(
        lambda k: mp.binomial(k + a - 1, k) * q**a * p**k,
        lambda k: o.incomplete_beta(a, k + 1, q),
        lambda k: o.incomplete_beta(k + 1, a, p),
    )


def binomial(n: Real, p: Real) -> Law:
    return o.binomial(n, p, 1 - p)


def skew_normal(mu: Real, s: Real, a: Real) -> Law:
    return Law(o.skew_normal(mu, s, a).pdf)


# Each has the kinds and usual values of its arguments, and last of its value.
CASES: list[tuple[str, Callable[..., Law], str, list[float]]] = [
    ("Normal", o.normal, "r+r", [0.5, 1.25, 2]),
    ("Cauchy", o.cauchy, "r+r", [0.5, 1.25, 2]),
    ("Laplace", o.laplace, "r+r", [0.5, 1.25, 2]),
    ("Logistic", o.logistic, "r+r", [0.5, 1.25, 2]),
    ("Gumbel", o.gumbel, "=+r", [0.5, 1.25, 2]),
    ("SkewNormal", skew_normal, "r+rr", [0.5, 1.25, 0.75, 2]),
    ("StudentT", o.student, "sr+r", [0.1, 0.5, 1.25, 2]),
    ("HalfNormal", lambda s: half(o.normal(0, s)), "++", [1.25, 2]),
    ("HalfCauchy", lambda s: half(o.cauchy(0, s)), "++", [1.25, 2]),
    ("HalfStudentT", lambda n, s: half(o.student(n, 0, s)), "s++", [0.1, 1.25, 2]),
    ("LogNormal", o.log_normal, "r++", [0.5, 1000, 2]),
    ("Exponential", lambda b: o.gamma(1, b), "++", [1.25, 2]),
    ("Gamma", o.gamma, "s++", [0.001, 0.001, 2]),
    ("InverseGamma", o.inverse_gamma, "s++", [0.001, 0.001, 2]),
    ("Weibull", o.weibull, "s++", [0.001, 1.25, 2]),
    ("Pareto", o.pareto, "s++", [0.001, 1.25, 2]),
    ("Frechet", o.frechet, "s++", [0.001, 1.25, 2]),
    ("LogLogistic", o.log_logistic, "s++", [0.001, 1.25, 2]),
    ("Lomax", o.lomax, "=ss=", [0.5, 1.25, 0.001, 2]),
    ("SkewLaplace", o.skew_laplace, "r+pr", [0.5, 1.25, 0.25, 2]),
    ("ExGaussian", o.ex_gaussian, "rssr", [0.5, 1.25, 2.5, 2]),
    ("Beta", o.beta, "ssp", [0.001, 0.002, 0.25]),
    ("Uniform", o.uniform, "rr=", [-1.5, 2, 0.25]),
    ("VonMises", o.von_mises, "=s=", [0.5, 2, 0.50000001]),
    ("VonMises", o.von_mises, "=+=", [0.5, 2, 0.5]),
    ("Bernoulli", lambda p: binomial(1, p), "p=", [0.25, 0]),
    ("Bernoulli", lambda p: binomial(1, p), "p=", [0.25, 1]),
    ("Binomial", binomial, "=p=", [8, 0.25, 8]),
    ("Binomial", binomial, "=p=", [8, 0.25, 3]),
    ("BinomialLogit", lambda n, v: binomial(n, o.sigmoid(v)), "=l=", [8, 0.25, 3]),
    ("BetaBinomial", o.beta_binomial, "=ss=", [8, 2.5, 0.75, 3]),
    ("BetaBinomial", o.beta_binomial, "=ss=", [8, 2.5, 0.75, 0]),
    ("Geometric", o.geometric, "pn", [0.25, 3]),
    ("Poisson", poisson, "+n", [2.5, 3]),
    ("PoissonLog", lambda v: poisson(mp.exp(v)), "ln", [0.5, 3]),
    ("NegativeBinomial", negative_binomial, "++n", [2.5, 0.75, 3]),
    (
        "NegativeBinomialLog",
        lambda v, a: negative_binomial(mp.exp(v), a),
        "l+n",
        [0.5, 0.75, 3],
    ),
    ("BetaNegativeBinomial", o.beta_negative_binomial, "sssn", [2.5, 4.5, 1.75, 3]),
    ("YuleSimon", o.yule_simon, "sn", [2.5, 3]),
    ("OrderedLogistic", o.ordered_logistic, "l===", [0.25, -1, 0.5, 1]),
    ("OrderedProbit", o.ordered_probit, "l===", [0.25, -1, 0.5, 1]),
    ("ZeroInflated", lambda w, m: o.zero_inflated(w, poisson(m)), "p+=", [0.75, 2, 0]),
]


def variants(kinds: str, usual: list[float]) -> Iterator[list[Number]]:
    """Each extreme on its own, and then beside the value's two most extreme."""
    base = plain(*usual)
    for i, kind in enumerate(kinds):
        for extreme in EXTREMES[kind]:
            one = [*base[:i], extreme, *base[i + 1 :]]
            yield one
            if kind == "+" and i < len(kinds) - 1:
                yield from ([*one[:-1], x] for x in EXTREMES[kinds[-1]][:2])


def number(v: Real) -> float | None:
    return float(mp.nstr(v, 13)) if mp.im(v) == 0 and abs(v) < 1e300 else None


def logs(f: Callable[[list[Real]], Real], at: list[Real], kinds: str) -> list[Any]:
    here = f(at)
    value = number(mp.log(here))
    # Derivatives square the reciprocal of a scale or shape, which must not overflow.
    sizes = [abs(mp.log10(abs(v))) for v, k in zip(at[:-1], kinds, strict=False) if k in "+p"]
    if value is None or max(sizes, default=0) > 150:
        return [value, *[None] * len(at)]

    def slope(i: int) -> float | None:
        h = mp.mpf("1e-30") * abs(at[i])
        return number(mp.log(f([*at[:i], at[i] + h, *at[i + 1 :]]) / here) / h)

    return [value, *(None if k in "=n" else slope(i) for i, k in enumerate(kinds))]


def give_up(*_: object) -> None:
    raise TimeoutError


def line(name: str, law: Callable[..., Law], kinds: str, at: list[Number]) -> None:
    def side(which: int, numbers: list[Real]) -> Real:
        *p, x = (LINKS[link](v) for (link, _), v in zip(at, numbers, strict=True))
        if name == "Pareto" and x < p[1] or name == "Uniform" and not p[0] < x < p[1]:
            return 0
        if name in ("Geometric", "YuleSimon") and x == 0:
            return 0
        d = law(*p)
        formula = (d.pdf, d.cdf, d.sf)[which]
        return formula(x) if formula else 0

    rows = []
    for which in range(3):
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.4)
        try:
            rows.append(logs(partial(side, which), [mp.mpf(v) for _, v in at], kinds))
        except (ArithmeticError, TimeoutError, ValueError, mp.libmp.NoConvergence):
            rows.append([None])
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    if any(row[0] is not None for row in rows):
        links, values = zip(*at, strict=True)
        fixed = [k in "=n" for k in kinds]
        record = {"name": name, "links": links, "at": values, "fixed": fixed, "logs": rows}
        print(json.dumps(record, separators=(",", ":")), flush=True)


if __name__ == "__main__":
    mp.gamma(0.3)  # The first call fills a cache, slowly.
    signal.signal(signal.SIGVTALRM, give_up)
    for name, law, kinds, usual in CASES:
        for at in variants(kinds, usual):
            line(name, law, kinds, at)
