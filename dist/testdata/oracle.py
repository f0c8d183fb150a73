"""Textbook densities and tails in high precision, for generate.py."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

import mpmath as mp  # type: ignore[import-untyped]

mp.mp.dps = 90
Real = Any
Formula = Callable[[Any], Real]
INF = mp.inf


@dataclass
class Law:
    """A density, with P(X <= x) and P(X > x) where they are known."""

    pdf: Formula
    cdf: Formula | None = None
    sf: Formula | None = None
    discrete: bool = False

    def tails(self, x: Real) -> tuple[Real, Real]:
        assert self.cdf and self.sf
        if mp.isinf(x):
            return (1, 0) if x > 0 else (0, 1)
        return self.cdf(x), self.sf(x)

    def between(self, start: Real, end: Real) -> Real:
        (f0, s0), (f1, s1) = self.tails(start), self.tails(end)
        return f1 - f0 if f0 < s1 else s0 - s1


def affine(z: Law, mu: Real, s: Real) -> Law:
    return Law(
        lambda x: z.pdf((x - mu) / s) / s,
        lambda x: z.tails((x - mu) / s)[0],
        lambda x: z.tails((x - mu) / s)[1],
    )


def symmetric(pdf: Formula, cdf: Formula) -> Law:
    return Law(pdf, cdf, lambda z: cdf(-z))


def sigmoid(x: Real) -> Real:
    return 1 / (1 + mp.exp(-x))


def normal(mu: Real, s: Real) -> Law:
    return affine(symmetric(mp.npdf, mp.ncdf), mu, s)


def log_normal(mu: Real, s: Real) -> Law:
    n = normal(mu, s)
    return Law(
        lambda x: n.pdf(mp.log(x)) / x,
        lambda x: n.tails(mp.log(x))[0],
        lambda x: n.tails(mp.log(x))[1],
    )


def incomplete_beta(a: Real, b: Real, x: Real) -> Real:
    return mp.betainc(a, b, 0, x, regularized=True)


def student(nu: Real, mu: Real, s: Real) -> Law:
    def pdf(z: Real) -> Real:
        return (1 + z * z / nu) ** (-(nu + 1) / 2) / mp.sqrt(nu) / mp.beta(nu / 2, 0.5)

    def cdf(z: Real) -> Real:
        tail = incomplete_beta(nu / 2, 0.5, nu / (nu + z * z)) / 2
        return tail if z < 0 else 1 - tail

    return affine(symmetric(pdf, cdf), mu, s)


def cauchy(mu: Real, s: Real) -> Law:
    z = symmetric(lambda z: 1 / mp.pi / (1 + z * z), lambda z: 0.5 + mp.atan(z) / mp.pi)
    return affine(z, mu, s)


def laplace(mu: Real, s: Real) -> Law:
    def cdf(z: Real) -> Real:
        return mp.exp(z) / 2 if z < 0 else 1 - mp.exp(-z) / 2

    return affine(symmetric(lambda z: mp.exp(-abs(z)) / 2, cdf), mu, s)


def logistic(mu: Real, s: Real) -> Law:
    return affine(symmetric(lambda z: sigmoid(z) * sigmoid(-z), sigmoid), mu, s)


def gumbel(mu: Real, s: Real) -> Law:
    z = Law(
        lambda z: mp.exp(-z - mp.exp(-z)),
        lambda z: mp.exp(-mp.exp(-z)),
        lambda z: -mp.expm1(-mp.exp(-z)),
    )
    return affine(z, mu, s)


def skew_normal(mu: Real, s: Real, a: Real) -> Law:
    def owen(z: Real) -> Real:
        def f(t: Real) -> Real:
            return mp.exp(-z * z * (1 + t * t) / 2) / (1 + t * t)

        return mp.quad(f, [0, a], method="gauss-legendre") / mp.pi

    z = Law(
        lambda z: 2 * mp.npdf(z) * mp.ncdf(a * z),
        lambda z: mp.ncdf(z) - owen(z),
        lambda z: mp.ncdf(-z) + owen(z),
    )
    return affine(z, mu, s)


def uniform(a: Real, b: Real) -> Law:
    return affine(Law(lambda _: 1, lambda z: z, lambda z: 1 - z), a, b - a)


def gamma(a: Real, b: Real) -> Law:
    return Law(
        lambda x: b**a * x ** (a - 1) * mp.exp(-b * x) / mp.gamma(a),
        lambda x: mp.gammainc(a, 0, b * x, regularized=True),
        lambda x: mp.gammainc(a, b * x, regularized=True),
    )


def inverse_gamma(a: Real, b: Real) -> Law:
    g = gamma(a, b)
    return Law(
        lambda x: g.pdf(1 / x) / x**2,
        lambda x: g.tails(1 / x)[1],
        lambda x: g.tails(1 / x)[0],
    )


def by_hazard(hazard: Formula, total: Formula) -> Law:
    return Law(
        lambda x: hazard(x) * mp.exp(-total(x)),
        lambda x: -mp.expm1(-total(x)),
        lambda x: mp.exp(-total(x)),
    )


def weibull(a: Real, b: Real) -> Law:
    return by_hazard(lambda x: a / b * (x / b) ** (a - 1), lambda x: (x / b) ** a)


def pareto(a: Real, m: Real) -> Law:
    return by_hazard(lambda x: a / x, lambda x: a * mp.log(x / m))


def beta(a: Real, b: Real) -> Law:
    return Law(
        lambda x: x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b),
        lambda x: incomplete_beta(a, b, x),
        lambda x: incomplete_beta(b, a, 1 - x),
    )


def von_mises(mu: Real, k: Real) -> Law:
    def pdf(x: Real) -> Real:
        return mp.exp(k * mp.cos(x - mu)) / (2 * mp.pi * mp.besseli(0, k))

    def area(start: Real, end: Real) -> Real:
        """From the Fourier series of the density."""
        total, j = (end - start) / 2, 1
        while (weight := mp.besseli(j, k) / mp.besseli(0, k)) > 1e-80:
            total += weight * (mp.sin(j * (end - mu)) - mp.sin(j * (start - mu))) / j
            j += 1
        return total / mp.pi

    if k > 100:  # The series is slow, and cancels.
        return Law(pdf)
    return Law(pdf, lambda x: area(-mp.pi, x), lambda x: area(x, mp.pi))


def ex_gaussian(mu: Real, s: Real, nu: Real) -> Law:
    def pdf(x: Real) -> Real:
        rise = mp.exp((mu - x) / nu + s * s / (2 * nu * nu))
        return rise * mp.ncdf((x - mu) / s - s / nu) / nu

    return Law(
        pdf,
        lambda x: mp.ncdf(x, mu, s) - nu * pdf(x),
        lambda x: mp.ncdf(-x, -mu, s) + nu * pdf(x),
    )


def skew_laplace(mu: Real, s: Real, tau: Real) -> Law:
    def decay(z: Real) -> Real:
        return mp.exp(2 * (1 - tau) * z if z < 0 else -2 * tau * z)

    z = Law(
        lambda z: 2 * tau * (1 - tau) * decay(z),
        lambda z: tau * decay(z) if z < 0 else 1 - (1 - tau) * decay(z),
        lambda z: 1 - tau * decay(z) if z < 0 else (1 - tau) * decay(z),
    )
    return affine(z, mu, s)


def frechet(a: Real, b: Real) -> Law:
    w = weibull(a, 1 / b)
    return Law(
        lambda x: w.pdf(1 / x) / x**2,
        lambda x: w.tails(1 / x)[1],
        lambda x: w.tails(1 / x)[0],
    )


def log_logistic(a: Real, b: Real) -> Law:
    return Law(
        lambda x: a / b * (x / b) ** (a - 1) / (1 + (x / b) ** a) ** 2,
        lambda x: 1 / (1 + (x / b) ** -a),
        lambda x: 1 / (1 + (x / b) ** a),
    )


def lomax(mu: Real, s: Real, a: Real) -> Law:
    return affine(by_hazard(lambda z: a / (1 + z), lambda z: a * mp.log1p(z)), mu, s)


def wiener(a: Real, tau: Real, b: Real, delta: Real, sd: Real) -> Law:
    """Feller's images at every time, with the drift's factor averaged over its normal."""

    def pdf(x: Real) -> Real:
        t = abs(x) - tau
        z, v = (a * b, delta) if x < 0 else (a * (1 - b), -delta)
        images = (z + 2 * k * a for k in range(-60, 61))
        level = mp.fsum(d * mp.npdf(d / mp.sqrt(t)) for d in images) / t**1.5
        precision = t + 1 / sd**2
        shift = (v / sd**2 - z) ** 2 / (2 * precision) - v * v / (2 * sd**2)
        return level * mp.exp(shift) / (sd * mp.sqrt(precision))

    return Law(pdf)


def finite(masses: Sequence[Real]) -> Law:
    return Law(
        lambda x: masses[int(x)],
        lambda x: mp.fsum(masses[: int(x) + 1]),
        lambda x: mp.fsum(masses[int(x) + 1 :]),
        discrete=True,
    )


def counted(pmf: Formula) -> Law:
    """A law on 0, 1, ... whose masses fall at least geometrically."""

    def sf(x: Real) -> Real:
        total, k = mp.mpf(0), int(x) + 1
        while (term := pmf(k)) >= total * mp.mpf("1e-45"):
            total, k = total + term, k + 1
        return total

    return Law(pmf, lambda x: mp.fsum(pmf(k) for k in range(int(x) + 1)), sf, True)


def binomial(n: Real, p: Real, q: Real) -> Law:
    return finite([mp.binomial(n, k) * p**k * q ** (n - k) for k in range(int(n) + 1)])


def beta_binomial(n: Real, a: Real, b: Real) -> Law:
    def mass(k: int) -> Real:
        return mp.binomial(n, k) * mp.rf(a, k) * mp.rf(b, n - k) / mp.rf(a + b, n)

    return finite([mass(k) for k in range(int(n) + 1)])


def poisson(mu: Real) -> Law:
    return counted(lambda k: mu**k * mp.exp(-mu) / mp.factorial(k))


def negative_binomial(mu: Real, a: Real) -> Law:
    q = a / (a + mu)
    return counted(lambda k: mp.binomial(k + a - 1, k) * q**a * (1 - q) ** k)


def geometric(p: Real) -> Law:
    return Law(
        lambda k: p * (1 - p) ** (k - 1),
        lambda k: 1 - (1 - p) ** k,
        lambda k: (1 - p) ** k,
        discrete=True,
    )


def discrete_uniform(a: Real, b: Real) -> Law:
    return finite([mp.mpf(k >= a) / (b - a + 1) for k in range(int(b) + 1)])


def hypergeometric(total: Real, k: Real, n: Real) -> Law:
    ways = (mp.binomial(k, x) * mp.binomial(total - k, n - x) for x in range(int(n) + 1))
    return finite([w / mp.binomial(total, n) for w in ways])


def heavy(pmf: Formula, first: int) -> Law:
    """A law on first, first + 1, ... whose masses fall too slowly to sum them all."""

    def cdf(x: Real) -> Real:
        if x > 1e4:
            raise TimeoutError
        return mp.fsum(pmf(k) for k in range(first, int(x) + 1))

    return Law(pmf, cdf, lambda x: 1 - cdf(x), discrete=True)


def beta_negative_binomial(r: Real, a: Real, b: Real) -> Law:
    def mass(k: Real) -> Real:
        return mp.binomial(k + r - 1, k) * mp.beta(a + r, b + k) / mp.beta(a, b)

    return heavy(mass, 0)


def yule_simon(a: Real) -> Law:
    return heavy(lambda k: a * mp.beta(k, a + 1), 1)


def softmax(*logits: Real) -> list[Real]:
    return [mp.exp(v) / mp.fsum(map(mp.exp, logits)) for v in logits]


def ordered_logistic(eta: Real, *cuts: Real) -> Law:
    edges = [-INF, *cuts, INF]
    return finite([logistic(eta, 1).between(*e) for e in pairwise(edges)])


def ordered_probit(eta: Real, *cuts: Real) -> Law:
    return finite([normal(eta, 1).between(*e) for e in pairwise([-INF, *cuts, INF])])


def multinomial(n: Real, p: Sequence[Real]) -> Law:
    return Law(
        lambda x: (
            mp.factorial(n) * mp.fprod(q**k / mp.factorial(k) for q, k in zip(p, x, strict=False))
        )
    )


def dirichlet(*a: Real) -> Law:
    return Law(
        lambda x: (
            mp.gamma(sum(a))
            * mp.fprod(v ** (c - 1) / mp.gamma(c) for c, v in zip(a, x, strict=False))
        )
    )


def mv_normal(mu: Sequence[Real], cov: Sequence[Sequence[Real]]) -> Law:
    def pdf(x: Sequence[Real]) -> Real:
        d, c = mp.matrix(x) - mp.matrix(mu), mp.matrix(cov)
        return mp.exp(-(d.T * c**-1 * d)[0] / 2) / mp.sqrt(mp.det(2 * mp.pi * c))

    return Law(pdf)


def mv_student(nu: Real, mu: Sequence[Real], scale: Sequence[Sequence[Real]]) -> Law:
    def pdf(x: Sequence[Real]) -> Real:
        d, s, n = mp.matrix(x) - mp.matrix(mu), mp.matrix(scale), len(x)
        peak = mp.rf(nu / 2, mp.mpf(n) / 2) / mp.sqrt(mp.det(nu * mp.pi * s))
        return peak * (1 + (d.T * s**-1 * d)[0] / nu) ** (-(nu + n) / 2)

    return Law(pdf)


def dirichlet_multinomial(n: Real, *a: Real) -> Law:
    def pmf(x: Sequence[Real]) -> Real:
        ways = mp.fprod(mp.rf(c, k) / mp.factorial(k) for c, k in zip(a, x, strict=False))
        return mp.factorial(n) * ways / mp.rf(sum(a), n)

    return Law(pmf)


def wishart(nu: Real, scale: Sequence[Sequence[Real]], *, inverse: bool) -> Law:
    """Of 2 by 2 matrices."""

    def pdf(x: Sequence[Real]) -> Real:
        w, s = mp.matrix([x[:2], x[2:]]), mp.matrix(scale)
        ratio = s * w**-1 if inverse else s**-1 * w
        constant = 2**nu * mp.sqrt(mp.pi) * mp.gamma(nu / 2) * mp.gamma((nu - 1) / 2)
        kernel = mp.det(ratio) ** (nu / 2) * mp.exp(-(ratio[0, 0] + ratio[1, 1]) / 2)
        return kernel / mp.det(w) ** 1.5 / constant

    return Law(pdf)


def of_factor(d: Law) -> Law:
    """The law of a 2 by 2 matrix's Cholesky factor."""

    def pdf(x: Sequence[Real]) -> Real:
        a, _, b, c = map(mp.mpf, x)
        return d.pdf([a * a, a * b, a * b, b * b + c * c]) * 4 * a * a * c

    return Law(pdf)


def lkj_three(eta: Real) -> Law:
    """Of 3 by 3 correlation matrices."""
    volume = mp.beta(eta + 0.5, 0.5) ** 2 * mp.beta(eta, 0.5)
    return Law(lambda x: mp.det([x[:3], x[3:6], x[6:]]) ** (eta - 1) / volume)


def zero_sum(s: Real) -> Law:
    n = normal(0, s)
    return Law(lambda x: mp.fprod(map(n.pdf, x)) / n.pdf(0))


def lkj(eta: Real) -> Law:
    """Lewandowski, Kurowicka and Joe (2009), equation 16, in terms of the factor."""

    def pdf(x: Sequence[Real]) -> Real:
        d = int(mp.sqrt(len(x)))
        diagonal, c = x[:: d + 1], 1
        for k in range(1, d):
            b = eta + mp.mpf(d - k - 1) / 2
            c *= 2 ** ((2 * eta - 2 + d - k) * (d - k)) * mp.beta(b, b) ** (d - k)
        jacobian = mp.fprod(v ** (d - 1 - i) for i, v in enumerate(diagonal))
        return mp.fprod(diagonal) ** (2 * eta - 2) * jacobian / c

    return Law(pdf)


def autoregression(c: Real, rho: Sequence[Real], s: Real, init: Law) -> Law:
    def step(x: Sequence[Real], t: int) -> Real:
        if t < len(rho):
            return init.pdf(x[t])
        return normal(c + sum(r * x[t - 1 - j] for j, r in enumerate(rho)), s).pdf(x[t])

    return Law(lambda x: mp.fprod(step(x, t) for t in range(len(x))))


def hidden_markov(first: Real, stay: Sequence[Real], emit: Sequence[Law]) -> Law:
    """Two states, summed over every path."""

    def joint(path: Sequence[int], x: Sequence[Real]) -> Real:
        moves = (stay[i] if i == j else 1 - stay[i] for i, j in pairwise(path))
        emitted = mp.fprod(emit[k].pdf(v) for k, v in zip(path, x, strict=False))
        return (1 - first if path[0] else first) * mp.fprod(moves) * emitted

    return Law(lambda x: mp.fsum(joint(s, x) for s in product((0, 1), repeat=len(x))))


def mixture(weights: Sequence[Real], laws: Sequence[Law]) -> Law:
    def total(f: Callable[[Law], Real]) -> Real:
        return mp.fsum(w * f(law) for w, law in zip(weights, laws, strict=False))

    return Law(
        lambda x: total(lambda d: d.pdf(x)),
        lambda x: total(lambda d: d.tails(x)[0]),
        lambda x: total(lambda d: d.tails(x)[1]),
        laws[0].discrete,
    )


def zero_inflated(psi: Real, d: Law) -> Law:
    def pdf(x: Real) -> Real:
        return (1 - psi) * (x == 0) + (psi * d.pdf(x) if x or d.discrete else 0)

    return Law(pdf, lambda x: 1 - psi * d.tails(x)[1], lambda x: psi * d.tails(x)[1])


def truncated(d: Law, lower: Real, upper: Real) -> Law:
    start = lower - 1 if d.discrete else lower
    mass = d.between(start, upper)
    return Law(
        lambda x: d.pdf(x) / mass if lower <= x <= upper else 0,
        lambda x: d.between(start, x) / mass,
        lambda x: d.between(x, upper) / mass,
        d.discrete,
    )


def censored(d: Law, lower: Real, upper: Real) -> Law:
    def pdf(x: Real) -> Real:
        if x <= lower:
            return d.tails(x)[0]
        return d.tails(x - d.discrete)[1] if x >= upper else d.pdf(x)

    return Law(
        pdf,
        lambda x: d.tails(INF if x >= upper else x)[0],
        lambda x: d.tails(INF if x >= upper else x)[1],
    )
