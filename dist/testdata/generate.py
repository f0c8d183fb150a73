"""Writes reference.jsonl: python generate.py > reference.jsonl

Each line is a distribution of cases_test.go with its arguments. For each point
it holds the log density, and both log tails if it has them, each followed by
its derivatives in the arguments and in the point. null is "not defined".
"""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import mpmath as mp  # type: ignore[import-untyped]
import oracle as o
from oracle import INF, Law, Real

STEP = mp.mpf("1e-25")


def number(v: Real) -> float | None:
    return float(v) if mp.isfinite(v) and mp.im(v) == 0 else None


def log_with_slopes(
    f: Callable[[list[Real]], Real], at: list[Real], moving: Sequence[bool]
) -> list[float | None]:
    value = f(at)

    def slope(i: int) -> Real:
        h = STEP * (abs(at[i]) or 1)
        up, down = (f([*at[:i], at[i] + s, *at[i + 1 :]]) for s in (h, -h))
        return mp.log(up / down) / (2 * h)

    slopes = [number(slope(i)) if m and value else None for i, m in enumerate(moving)]
    return [number(mp.log(value)), *slopes]


def case(
    name: str,
    law: Callable[..., Law],
    args: Sequence[float],
    points: Sequence[Any],
    *,
    data: int = 0,
    mass: Real = 1,
    tails: bool = True,
    smooth: bool = True,
) -> None:
    """The first `data` arguments are constants. A mass of 0 skips quadrature."""
    p, rows = [mp.mpf(a) for a in args], []
    for point in points:
        joint = isinstance(point, list)
        x = point if joint else [point]
        in_x = smooth and not law(*p).discrete
        moving = [i >= data for i in range(len(p))] + [in_x] * len(x)

        def side(v: list[Real], which: int, joint: bool = joint) -> Real:
            d, at = law(*v[: len(p)]), v[len(p) :] if joint else v[-1]
            return d.pdf(at) if which < 0 else (d.cdf, d.sf)[which](at)  # type: ignore[misc]

        sides = [-1, 0, 1] if tails and not joint and law(*p).cdf else [-1]
        at = p + [mp.mpf(v) for v in x]
        logs = [log_with_slopes(partial(side, which=w), at, moving) for w in sides]
        rows.append({"x": x, "logs": logs})
    line = {"name": name, "args": args, "data": data, "mass": float(mass)}
    print(json.dumps(line | {"points": rows}, separators=(",", ":")))


def continuous() -> None:
    wide, positive = [-900, -30, -1.5, 0.25, 2, 45, 900], [1e-9, 0.3, 1.7, 60, 2000]
    case("Flat", lambda: Law(lambda _: 1), [], [-3, 1e9], mass=0)
    case("HalfFlat", lambda: Law(lambda _: 1), [], [0.5, 1e9], mass=0)
    case("Uniform", o.uniform, [-1.5, 2], [-1, 0.25, 1.5])
    for name, law in [
        ("Normal", o.normal),
        ("Cauchy", o.cauchy),
        ("Laplace", o.laplace),
        ("Logistic", o.logistic),
    ]:
        case(name, law, [0.5, 1.25], wide)
    case("Cauchy", o.cauchy, [0, 1e-6], [-1e12, 1e-7, 1e12], mass=0)
    case("Gumbel", o.gumbel, [0.5, 1.125], wide[1:])
    case("SkewNormal", o.skew_normal, [0.5, 1.25, -2], [-9, -1.5, 0.25, 2, 4])
    case("StudentT", o.student, [7.5, 0.5, 1.25], [*wide, 0.5, 1e9])
    case("StudentT", o.student, [0.1, 0.5, 1.25], [-1e40, 1, 1e5], mass=0)
    case("StudentT", o.student, [1e18, 0, 1], [2, -30], tails=False)

    def half(d: Law) -> Law:
        return o.truncated(d, 0, INF)

    case("HalfNormal", lambda s: half(o.normal(0, s)), [1.25], positive)
    case("HalfCauchy", lambda s: half(o.cauchy(0, s)), [1.25], positive)
    case("HalfStudentT", lambda n, s: half(o.student(n, 0, s)), [7.5, 1.25], positive)
    case("LogNormal", o.log_normal, [0.5, 0.75], [*positive, 1e40])
    case("Exponential", lambda b: o.gamma(1, b), [1.5], positive)
    case("Gamma", o.gamma, [2.5, 1.5], positive)
    case("Gamma", o.gamma, [0.02, 1.5], [1e-200, 0.01, 40], mass=0)
    case("Gamma", o.gamma, [5000, 50], [80, 99, 130], mass=0)
    case("InverseGamma", o.inverse_gamma, [5.5, 1.5], [1e-3, *positive[1:], 1e12])
    case("Weibull", o.weibull, [1.75, 2.5], [1e-200, *positive])
    case("Pareto", o.pareto, [5.5, 1.5], [1.6, 4, 1e30])
    case("Beta", o.beta, [2.5, 1.75], [1e-100, 1e-5, 0.3, 0.9, 1 - 1e-12])
    case("Beta", o.beta, [0.3, 900], [1e-9, 0.001, 0.7], mass=0)
    for kappa in [1e-3, 2.5, 45]:
        case("VonMises", o.von_mises, [2.5, kappa], [-3, 0.25, 2])
    case("VonMises", o.von_mises, [2.5, 4000], [-3, 2.51], mass=0)
    case("ExGaussian", o.ex_gaussian, [0.5, 1.25, 2.5], [*wide, -36])
    case("ExGaussian", o.ex_gaussian, [0.5, 1.25, 0.01], [-30, 0.25, 2, 900])
    case("SkewLaplace", o.skew_laplace, [0.5, 1.25, 0.125], wide)
    case("Frechet", o.frechet, [5.5, 1.5], [*positive[1:], 1e200])
    case("LogLogistic", o.log_logistic, [5.5, 1.5], [*positive, 1e200])
    case("Lomax", o.lomax, [-0.5, 1.5, 5.5], [-0.5 + 2**-30, *positive, 1e30])
    times = [-9, -0.9, -0.26, 0.251, 0.92, 0.93, 2.5]
    for start in [0.375, 0.99]:
        case("Wiener", o.wiener, [1.5, 0.25, start, 0.75, 0.5], times, mass=0)


def discrete() -> None:
    def by_logit(n: Real, v: Real) -> Law:
        return o.binomial(n, o.sigmoid(v), o.sigmoid(-v))

    for p in [0.3, 1e-20]:
        case("Bernoulli", lambda p: o.binomial(1, p, 1 - p), [p], [0, 1])
        case(
            "Binomial",
            lambda n, p: o.binomial(n, p, 1 - p),
            [60, p],
            [0, 17, 60],
            data=1,
        )
    for logit in [-0.75, 30, -900]:
        case("BernoulliLogit", lambda v: by_logit(1, v), [logit], [0, 1])
        case("BinomialLogit", by_logit, [9, logit], [0, 4, 9], data=1)
    for a, b in [(2.5, 0.75), (3e17, 1e17)]:
        case("BetaBinomial", o.beta_binomial, [12, a, b], [0, 5, 12], data=1)
    many = [1200, 2.5, 40.5]
    case("BetaBinomial", o.beta_binomial, many, [0, 70, 1199], data=1, mass=0)
    case("DiscreteUniform", o.discrete_uniform, [2, 9], [2, 5, 9], data=2)
    case("HyperGeometric", o.hypergeometric, [13, 6, 8], [1, 3, 6], data=3)
    case("HyperGeometric", o.hypergeometric, [900, 400, 150], [0, 70, 149], data=3)
    for args, mass in [([2.5, 9.5, 1.75], 1), ([30.0, 0.5, 70.0], 0)]:
        law = o.beta_negative_binomial
        case("BetaNegativeBinomial", law, args, [0, 4, 150], mass=mass)
    case("YuleSimon", o.yule_simon, [7.5], [1, 4, 150])
    case("YuleSimon", o.yule_simon, [0.25], [1, 4, 150], mass=0)
    case("Geometric", o.geometric, [0.3], [1, 4, 5000])
    case("Geometric", o.geometric, [1e-12], [1, 3e12], mass=0)
    case("Poisson", o.poisson, [3.5], [0, 2, 9, 400])
    case("PoissonLog", lambda v: o.poisson(mp.exp(v)), [3.25], [0, 25, 300])
    case("PoissonLog", lambda v: o.poisson(mp.exp(v)), [-800], [0, 2])
    for a in [2.5, 99999, 1e17]:
        case("NegativeBinomial", o.negative_binomial, [3.5, a], [0, 4, 150])

    def by_log(v: Real, a: Real) -> Law:
        return o.negative_binomial(mp.exp(v), a)

    case("NegativeBinomialLog", by_log, [0.25, 0.75], [0, 4, 150])
    case("NegativeBinomialLog", by_log, [800, 0.75], [0, 4], mass=0, tails=False)
    case(
        "Categorical",
        lambda a, b: o.finite([a, b, 1 - a - b]),
        [0.25, 0.125],
        [0, 1, 2],
    )
    rows = [[1, 0, 4], [5, 0, 0], [2, 2, 1]]
    for logits in [[0.5, -1, 0.25], [900.0, -900.0, 870.0]]:
        case("CategoricalLogit", lambda *v: o.finite(o.softmax(*v)), logits, [0, 1, 2])
        case(
            "MultinomialLogit",
            lambda n, *v: o.multinomial(n, o.softmax(*v)),
            [5, *logits],
            rows,
            data=1,
            smooth=False,
        )
    case(
        "Multinomial",
        lambda n, a, b: o.multinomial(n, [a, b, 1 - a - b]),
        [5, 0.25, 0.125],
        rows,
        data=1,
        smooth=False,
    )
    for eta in [0.25, 900, -40]:
        case("OrderedLogistic", o.ordered_logistic, [eta, -1, 0.5, 0.75], [0, 1, 2, 3])
    for eta in [0.25, 900, -40]:
        case("OrderedProbit", o.ordered_probit, [eta, -1, 0.5, 0.75], [0, 1, 2, 3])


def symmetric(a: Real, b: Real, c: Real) -> list[list[Real]]:
    return [[a, b], [b, c]]


def squared(a: Real, b: Real, c: Real) -> list[list[Real]]:
    return symmetric(a * a, a * b, b * b + c * c)


def multivariate() -> None:
    pairs = [[0.5, -1.0], [40.0, 70.0]]
    case(
        "MvNormal",
        lambda m, n, a, b, c: o.mv_normal([m, n], [[a, b], [b, c]]),
        [0.25, -0.5, 1.5, -0.5, 0.75],
        pairs,
    )
    case(
        "MvNormalCholesky",
        lambda m, n, a, b, c: o.mv_normal(
            [m, n], [[a * a, a * b], [a * b, b * b + c * c]]
        ),
        [0.25, -0.5, 1.25, -0.5, 0.75],
        pairs,
    )
    case(
        "MvNormalPrecision",
        lambda m, n, *v: o.mv_normal([m, n], (mp.matrix(symmetric(*v)) ** -1).tolist()),
        [0.25, -0.5, 1.5, -0.5, 0.75],
        pairs,
    )
    matrices = [[2, 0.5, 0.5, 1], [40, -3, -3, 0.25]]
    factors = [[1.5, 0, 0.5, 1], [0.125, 0, -3, 4]]
    for suffix, scale, values in [
        ("", symmetric, matrices),
        ("Cholesky", squared, factors),
    ]:
        case(
            "MvStudentT" + suffix,
            lambda nu, m, n, *v, scale=scale: o.mv_student(nu, [m, n], scale(*v)),
            [9, 0.25, -0.5, 1.25, -0.5, 0.75],
            pairs,
        )
        wisharts: dict[str, list[float]] = {
            "Wishart": [6.5, 0.25, -0.125, 0.25],
            "InverseWishart": [12, *([16, -4, 16] if scale is symmetric else [4, -1, 4])],
        }
        for name, args in wisharts.items():

            def law(
                nu: Real, *v: Real, name: str = name, scale: Callable[..., Any] = scale
            ) -> Law:
                d = o.wishart(nu, scale(*v), inverse=name != "Wishart")
                return o.of_factor(d) if scale is squared else d

            case(name + suffix, law, args, values, smooth=False)
    case(
        "DirichletMultinomial",
        o.dirichlet_multinomial,
        [5, 1.5, 0.25, 3],
        [[1, 0, 4], [5, 0, 0], [2, 2, 1]],
        data=1,
        smooth=False,
    )
    correlations = [1, 0.5, -0.25, 0.5, 1, 0.125, -0.25, 0.125, 1]
    case("LKJ", o.lkj_three, [1.5], [correlations], smooth=False)
    shares = [[0.25, 0.125, 0.625], [1e-80, 0.5, 0.5]]
    case("Dirichlet", o.dirichlet, [1.5, 0.75, 3], shares, smooth=False)
    case(
        "ZeroSumNormal",
        o.zero_sum,
        [1.25],
        [[1, -0.25, -0.75], [90, 10, -100]],
        smooth=False,
    )
    three = [1, 0, 0, 0.6, 0.8, 0, -2 / 7, 3 / 7, 6 / 7]
    case("LKJCholesky", o.lkj, [1.5], [three], smooth=False)
    case("LKJCholesky", o.lkj, [4], [[1, 0, 0.6, 0.8], [1, 0, 1, 1e-30]], smooth=False)
    case("LKJCholesky", o.lkj, [1e15], [[1, 0, 0, 1]], smooth=False, mass=0)
    series = [0.5, -1, 2, 60, 0.25]
    for points, mass in [(pairs, 1), ([series], 0)]:
        case(
            "GaussianRandomWalk",
            lambda m, s, a: o.autoregression(m, [1], s, o.normal(a, 1)),
            [0.25, 1.25, -0.5],
            points,
            mass=mass,
        )
        case(
            "HiddenMarkov",
            lambda f, a, b, m, s: o.hidden_markov(
                f, [a, b], [o.normal(m, 1), o.logistic(0, s)]
            ),
            [0.25, 0.875, 0.625, 1.5, 0.75],
            points,
            mass=mass,
        )
    for points, mass in [([series[:3]], 1), ([series], 0)]:
        case(
            "AR",
            lambda c, a, b, s: o.autoregression(c, [a, b], s, o.normal(0, 1)),
            [0.25, 0.5, -0.25, 1.25],
            points,
            mass=mass,
        )
    case(
        "HiddenMarkov/counts",
        lambda f, a, b, m, n: o.hidden_markov(f, [a, b], [o.poisson(m), o.poisson(n)]),
        [0.25, 0.875, 0.625, 0.5, 3],
        [[0, 4, 1], [300, 0, 2]],
        smooth=False,
    )


def restricted() -> None:
    def cut_normal(a: Real, b: Real, m: Real, s: Real) -> Law:
        return o.truncated(o.normal(m, s), a, b)

    case("Truncated", cut_normal, [-1, 2, 0.25, 1.5], [-0.5, 1.5])
    case("Truncated", cut_normal, [-10, -1, 2, 0.02], [-3, -1.0001], mass=0)
    case("Truncated", cut_normal, [0.25, 1, -0.5, 0.02], [0.2505, 0.9], mass=0)
    for lower in [0.5, 900]:
        case(
            "Truncated/above",
            lambda a, k, b: o.truncated(o.gamma(k, b), a, INF),
            [lower, 2.5, 1.5],
            [lower * 1.25, lower + 60],
        )
    case(
        "Truncated/below",
        lambda b, n, m: o.truncated(o.student(n, m, 1), -INF, b),
        [0.5, 4.5, 0.5],
        [-1e5, -0.25],
    )
    for lower, upper, mu in [(1, 6, 2.5), (90, 120, 2.5), (2, 5, 70)]:
        case(
            "Truncated/counts",
            lambda a, b, m: o.truncated(o.poisson(m), a, b),
            [lower, upper, mu],
            [lower, lower + 2, upper],
            data=2,
        )

    def two(w: Real, m: Real, s: Real) -> Law:
        return o.mixture([w, 1 - w], [o.normal(m, 1), o.normal(0, s)])

    case(
        "Truncated/mixture",
        lambda *p: o.truncated(two(*p), 7, INF),
        [0.25, 1.5, 1.25],
        [7.5, 30],
    )
    case("Mixture", two, [0.25, 1.5, 0.75], [-900, -1, 2, 60])
    case(
        "Mixture/counts",
        lambda a, b, m, p: o.mixture(
            [a, b, 1 - a - b], [o.poisson(m), o.geometric(p), o.poisson(mp.mpf(9))]
        ),
        [0.25, 0.125, 1.5, 0.25],
        [1, 5, 300],
    )
    case(
        "Mixture/vectors",
        lambda w, a, b: o.mixture(
            [w, 1 - w], [o.dirichlet(a, 2, 1), o.dirichlet(b, b, b)]
        ),
        [0.25, 3.5, 1.5],
        [[0.25, 0.125, 0.625]],
        smooth=False,
    )
    for name, law, points in [
        ("ZeroInflated", o.poisson, [0.0, 3.0, 200.0]),
        (
            "ZeroInflated/hurdle",
            lambda m: o.truncated(o.poisson(m), 1, INF),
            [0.0, 3.0],
        ),
        ("ZeroInflated/continuous", lambda b: o.gamma(2, b), [0, 1.5, 400]),
    ]:
        case(
            name,
            lambda w, m, law=law: o.zero_inflated(w, law(m)),
            [0.75, 2.5],
            points,
            smooth=False,
        )
    for lower, upper, mass in [(-1, 2, 1), (-90, 70, 0)]:
        case(
            "Censored",
            lambda a, b, m, s: o.censored(o.normal(m, s), a, b),
            [lower, upper, 0.25, 1.5],
            [lower, 0.5, upper],
            data=2,
            mass=mass,
            smooth=False,
        )
    case(
        "Censored/counts",
        lambda a, b, m: o.censored(o.poisson(m), a, b),
        [1, 5, 2.5],
        [1, 3, 5],
        data=2,
        smooth=False,
    )
    for name, side in [("LeftCensored", 0), ("RightCensored", 1)]:
        for flag in [0, 1]:

            def marked(c: Real, a: Real, b: Real, side: int = side) -> Law:
                d = o.weibull(a, b)
                return Law(lambda x: d.tails(x)[side] if c else d.pdf(x))

            case(name, marked, [flag, 1.75, 2.5], [1e-9, 2, 90], data=1, mass=1 - flag)

    def between(d: Law, lower: Real, upper: Real) -> Law:
        if lower == upper:
            return Law(d.pdf)
        return Law(lambda _: d.tails(lower)[1] - d.tails(upper)[1])

    for left, right in [(2, 2), (0.5, 2), (2, 3), (40, 41), (1e-9, 2e-9)]:
        case(
            "IntervalCensored",
            lambda lo, hi, a, b: between(o.weibull(a, b), lo, hi),
            [left, right, 1.75, 2.5],
            [upper],
            data=2,
            mass=int(lower == upper),
        )
    case(
        "IntervalCensored/counts",
        lambda lo, hi, m: between(o.poisson(m), lo, hi),
        [1, 4, 2.5],
        [1],
        data=2,
        mass=0,
        smooth=False,
    )
    case(
        "Bounded",
        lambda a, b, m, s: Law(o.normal(m, s).pdf),
        [-1, 2, 0.25, 1.5],
        [-0.5, 1.5],
        mass=o.normal(0.25, 1.5).between(-1, 2),
    )
    case("Bounded/flat", lambda a, b: Law(lambda _: 1), [-1, 2], [0.5], mass=3)

    def each(d: Law) -> Law:
        return Law(lambda x: mp.fprod(map(d.pdf, x)))

    rising = [[0.25, 0.5], [1e-9, 0.75]]
    case("Bounded/vector", lambda s: each(o.normal(0, s)), [1.25], rising, mass=0.25)
    case("Ordered", lambda m, s: each(o.normal(m, s)), [0.5, 1.25], rising, mass=0.5)
    case(
        "Ordered/positive",
        lambda a, b: each(o.gamma(a, b)),
        [2.5, 1.5],
        rising,
        mass=0.5,
    )
    case(
        "Ordered/bounded", lambda a, b: each(o.beta(a, b)), [2.5, 1.5], rising, mass=0.5
    )
    case(
        "Ordered/unlike",
        lambda m, n: Law(lambda x: mp.npdf(x[0], m) * mp.npdf(x[1], n)),
        [0.5, 1.25],
        rising,
        mass=mp.ncdf(0.75 / mp.sqrt(2)),
    )


if __name__ == "__main__":
    continuous()
    discrete()
    multivariate()
    restricted()
