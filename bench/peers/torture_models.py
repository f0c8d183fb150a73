"""The targets of bench/torture as NumPyro models, under the same names. Each takes the data that Go exports.

Where data or a likelihood bound a parameter, the model declares the bound, as a careful user would.
"""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from jax.scipy.special import gammaln
from numpy.typing import NDArray
from numpyro import factor, sample
from numpyro.distributions import constraints

type Data = dict[str, NDArray[np.float64]]
type Model = Callable[[Data], None]
type Density = Callable[[jax.Array], jax.Array]
type Component = tuple[float, float, float]  # weight, mean, sd


def bare(dim: int, density: Density) -> Model:
    def model(_: Data) -> None:
        factor("density", density(sample("x", dist.ImproperUniform(constraints.real, (), (dim,)))))

    return model


def bounded(name: str, prior: dist.Distribution, support: constraints.Constraint) -> jax.Array:
    value = sample(name, dist.ImproperUniform(support, prior.batch_shape, ()))
    factor(f"{name} prior", prior.log_prob(value))
    return value


def normals(x: jax.Array) -> jax.Array:
    return -jnp.sum(x**2) / 2


def mixture(a: Component, b: Component) -> Density:
    def part(x: jax.Array, weight: float, mean: float, sd: float) -> jax.Array:
        return np.log(weight) - x.size * np.log(sd) + normals((x - mean) / sd)

    return lambda x: jnp.logaddexp(part(x, *a), part(x, *b))


def among_normals(at: int, density: Density) -> Density:
    return lambda x: normals(x.at[at].set(0)) + density(x[at])


def rotated(dim: int, density: Density) -> Model:
    middles = np.arange(dim) + 0.5
    cosines = np.sqrt(2 / dim) * np.cos(np.pi / dim * np.outer(middles, middles))
    return bare(dim, lambda x: density(jnp.dot(cosines, x)))


def scales(first: float, last: float) -> Density:
    return lambda x: normals(x / np.geomspace(first, last, x.size))


def two_scales(weights: list[float], sds: list[float]) -> dist.Distribution:
    return dist.MixtureSameFamily(dist.Categorical(jnp.array(weights)), dist.Normal(0, jnp.array(sds)))


# Tails


def wide_tail(_: Data) -> None:
    sample("x", two_scales([0.9, 0.1], [1.0, 100.0]))


wide_tail_rotated = rotated(10, among_normals(3, mixture((0.9, 0, 1), (0.1, 0, 30))))
wide_tail_among_100 = bare(100, among_normals(37, mixture((0.92, 0, 1), (0.08, 0, 50))))
wide_tail_everywhere = bare(5, mixture((0.85, 0, 1), (0.15, 0, 10)))
cauchy = bare(3, lambda x: -jnp.log1p(x**2).sum())
multivariate_t = bare(20, lambda x: -23 / 2 * jnp.log(3 + x @ x))


def inverse_regression(data: Data) -> None:
    sample("y", dist.Normal(sample("slope", dist.Normal(1, 0.35)) * sample("dose", dist.Normal(0, 50)), 0.5), obs=data["y"])


# Shelves

plateau = bare(2, among_normals(0, lambda x: jnp.logaddexp(normals(x), np.log(0.0023) - (x / 100 - 1) ** 8)))


def saturation(data: Data) -> None:
    rate = jnp.exp(sample("log_rate", dist.Normal(0, 10)))
    sample("y", dist.Normal(-jnp.expm1(-rate * data["time"]), 0.12), obs=data["y"])


def vanishing_scale(data: Data) -> None:
    tau = jnp.exp(sample("log_tau", dist.Normal(0, 10)))
    sample("y", dist.Normal(sample("effect", dist.Normal(0, tau).expand(data["y"].shape)), 1), obs=data["y"])


# Spikes

central_spike = bare(2, among_normals(1, mixture((0.3, 0, 0.01), (0.7, 0, 1))))
offset_spike = bare(3, mixture((0.2, 1, 0.1), (0.8, 0, 1)))


def spike_and_slab(data: Data) -> None:
    beta = sample("beta", two_scales([0.5, 0.5], [0.05, 2.0]).expand(data["y"].shape))
    sample("y", dist.Normal(beta, 1), obs=data["y"])


# Bananas

twisted_normal = bare(8, lambda x: normals(x[0] / 10) + normals(x[1] - 0.1 * x[0] ** 2) + normals(x[2:]))
rosenbrock = bare(2, lambda x: normals((x[0] - 1) / 0.7) + normals((x[1] - x[0] ** 2) / 0.1))
ring = bare(2, lambda x: x[0] / jnp.sqrt(x @ x) + normals((jnp.sqrt(x @ x) - 10) / 0.2))


def product(data: Data) -> None:
    sample("y", dist.Normal(sample("a", dist.Normal(2, 1.5)) * sample("b", dist.Normal(3, 3)), 0.4), obs=data["y"])


# Funnels

neals_funnel = bare(10, lambda x: normals(x[0] / 3) + normals(x[1:]) * jnp.exp(-x[0]) - 4.5 * x[0])


def hierarchy(centred: bool) -> Model:
    def model(data: Data) -> None:
        mu, tau, shape = sample("mu", dist.Normal(0, 5)), sample("tau", dist.HalfCauchy(5)), data["y"].shape
        if centred:
            theta = sample("theta", dist.Normal(mu, tau).expand(shape))
        else:
            theta = mu + tau * sample("z", dist.Normal().expand(shape))
        sample("y", dist.Normal(theta, data["se"]), obs=data["y"])

    return model


eight_schools_centred = hierarchy(centred=True)
precise_groups_noncentred = hierarchy(centred=False)

# Ridges

FLAT = dist.ImproperUniform(constraints.real, (), ())


def stiff_sum(data: Data) -> None:
    sample("y", dist.Normal(sample("z", dist.Normal().expand([200])).sum(), 0.001), obs=data["y"])


rotated_scales = rotated(20, scales(0.05, 5))
mixed_units = bare(7, scales(1e-2, 1e4))


def uncentred_regression(data: Data) -> None:
    mean = sample("a", FLAT) + sample("b", FLAT) * data["kelvins"]
    sample("y", dist.Normal(mean, jnp.exp(sample("log_sigma", FLAT))), obs=data["y"])


def sum_of_rates(data: Data) -> None:
    rate = sample("signal", dist.Exponential(0.02)) + sample("background", dist.Exponential(0.02))
    sample("y", dist.Poisson(rate), obs=data["y"])


# Modes

near_modes = bare(2, mixture((0.7, -1, 1), (0.3, 2.5, 0.6)))
far_modes = bare(2, mixture((0.85, -6, 1), (0.15, 6, 1)))
remote_mode = bare(1, mixture((0.3, 0, 1), (0.7, 25, 2)))
tall_empty_mode = bare(10, mixture((1e-4, -0.5, 0.5), (1 - 1e-4, 5, 2)))


def distant_data(data: Data) -> None:
    sample("y", dist.Normal(sample("mean", dist.Normal(0, 10)), jnp.exp(sample("log_sigma", FLAT))), obs=data["y"])


def prior_data_conflict(data: Data) -> None:
    sample("y", dist.StudentT(4, sample("theta", dist.StudentT(4, 0, 1)), 0.8), obs=data["y"])


def frequency(data: Data) -> None:
    sample("y", dist.Normal(jnp.sin(sample("omega", dist.Uniform(0, 3)) * data["time"]), 0.6), obs=data["y"])


# Walls

oblique_wall = rotated(3, lambda z: jnp.where(z[0] < 0, -jnp.inf, normals(z)))


def uniform_top(data: Data) -> None:
    top = bounded("top", dist.LogNormal(4, 1), constraints.greater_than(data["y"].max()))
    sample("y", dist.Uniform(0, top), obs=data["y"])


def pareto_minimum(data: Data) -> None:
    minimum = bounded("minimum", dist.LogNormal(0, 1), constraints.interval(0, data["y"].min()))
    sample("y", dist.Pareto(minimum, sample("alpha", dist.Gamma(2, 1))), obs=data["y"])


def poisson_rates(data: Data) -> None:
    rate = bounded("rate", dist.Normal(170, 5).expand(data["y"].shape), constraints.positive)
    sample("y", dist.Poisson(rate), obs=data["y"])


def deadline(data: Data) -> None:
    t0 = bounded("t0", dist.Normal(2030, 2), constraints.greater_than(data["year"].max()))
    sample("y", dist.Normal(jnp.log(t0 - data["year"]), 0.2), obs=data["y"])


# Skew

log_gamma = bare(4, lambda x: jnp.sum(0.05 * x - jnp.exp(x)))


def vague_gamma(data: Data) -> None:
    sample("y", dist.Poisson(sample("rate", dist.Gamma(0.001, 0.001))), obs=data["y"])


def vague_beta(data: Data) -> None:
    sample("y", dist.Binomial(8, sample("p", dist.Beta(0.001, 0.001))), obs=data["y"])


# Large

normal_10000 = bare(10000, scales(0.3, 3))
wide_tail_among_2000 = bare(2000, among_normals(1234, mixture((0.9, 0, 1), (0.1, 0, 20))))
autoregression_1000 = bare(1000, lambda x: normals(x[0]) + normals(x[1:] - 0.9 * x[:-1]) / (1 - 0.9**2))
hierarchy_1000 = hierarchy(centred=True)


# The held-out set


def herd_size(data: Data) -> None:
    y = data["count"]
    size, p = sample("size", dist.Pareto(y.max(), 0.5)), sample("p", dist.Uniform(0, 1))
    factor("sightings", jnp.sum(gammaln(size + 1) - gammaln(size - y + 1) + y * jnp.log(p) + (size - y) * jnp.log1p(-p)))


lopsided_tail = bare(6, among_normals(2, lambda x: jnp.where(x < 0, normals(x), -1.1 * jnp.log1p(x**2 / 1.2))))


def overdispersion(data: Data) -> None:
    """NegativeBinomial2 is off by up to 1e-6 through JAX's betaln, so the mass function is written as a product."""
    mean, alpha = sample("mean", dist.LogNormal(1, 2)), sample("alpha", dist.InverseGamma(0.4, 0.3))
    y, steps = data["y"], np.concatenate([np.arange(count) for count in data["y"]])
    factor("y", jnp.log1p(steps / alpha).sum() + jnp.sum(y * jnp.log(mean) - (alpha + y) * jnp.log1p(mean / alpha)))


def boxes(x: jax.Array) -> jax.Array:
    ends = np.array([1.0, 5.0, 25.0])
    return jax.nn.log_sigmoid(5 * x) + jax.nn.logsumexp(jax.nn.log_sigmoid(5 * (ends - x)) - np.log(ends))


terraces = bare(3, among_normals(1, boxes))


def horseshoe(data: Data) -> None:
    shape = data["y"].shape
    local, z = sample("local", dist.HalfCauchy(1).expand(shape)), sample("z", dist.Normal().expand(shape))
    sample("y", dist.Normal(0.2 * local * z, 1), obs=data["y"])


def spectral_line(data: Data) -> None:
    centre, height = sample("centre", dist.Uniform(0, 39)), sample("height", dist.Normal(0, 3))
    sample("y", dist.Normal(height * jnp.exp(-((data["channel"] - centre) ** 2)), 1), obs=data["y"])


def enzyme_kinetics(data: Data) -> None:
    top, half = sample("top", dist.LogNormal(1, 2)), sample("half", dist.LogNormal(1, 2))
    sample("y", dist.Normal(top * data["substrate"] / (half + data["substrate"]), 0.1), obs=data["y"])


helix = bare(3, lambda x: normals(x[0] / 3) + 16 * (normals(x[1] - 2 * jnp.cos(x[0])) + normals(x[2] - 2 * jnp.sin(x[0]))))


def variance_components(data: Data) -> None:
    between, within = sample("between", dist.InverseGamma(0.001, 0.001)), sample("within", dist.InverseGamma(0.001, 0.001))
    means = sample("batch_mean", dist.Normal(sample("mean", FLAT), jnp.sqrt(between)).expand([6]))
    sample("y", dist.Normal(means[data["batch"].astype(int)], jnp.sqrt(within)), obs=data["y"])


hourglass = bare(6, lambda x: normals(x[0] - 0.7) + normals(x[1:]) / (0.01 + x[0] ** 2) - 2.5 * jnp.log(0.01 + x[0] ** 2))


def errors_in_variables(data: Data) -> None:
    slope, sigma = sample("slope", dist.Normal(0, 3)), sample("sigma", dist.HalfNormal(2))
    exact = sample("exact", dist.Normal().expand(data["y"].shape))
    sample("measured", dist.Normal(exact, 1), obs=data["measured"])
    sample("y", dist.Normal(slope * exact, sigma), obs=data["y"])


def cross(z: jax.Array) -> jax.Array:
    first, second = normals(z / np.array([5, 0.2, 1, 1])), normals(z / np.array([0.2, 5, 1, 1]))
    return jnp.logaddexp(np.log(0.7) + first, np.log(0.3) + second)


crossed_ridges = rotated(4, cross)


def outlying_cluster(data: Data) -> None:
    mean, sigma = sample("mean", dist.Normal(0, 10)), sample("sigma", dist.HalfNormal(5))
    parts = dist.Normal(jnp.array([mean, 0]), jnp.array([sigma, 10]))
    sample("y", dist.MixtureSameFamily(dist.Categorical(jnp.array([0.85, 0.15])), parts), obs=data["y"])


def change_point(data: Data) -> None:
    when, jump = sample("when", dist.Uniform(0, 59)), sample("jump", dist.Normal(0, 3))
    sample("y", dist.Normal(sample("level", FLAT) + jump * jax.nn.sigmoid(2 * (data["time"] - when)), 1), obs=data["y"])


egg_crate = bare(3, lambda x: 2.5 * jnp.cos(2 * x).sum() + normals((x - 1) / 3))


def exceedances(data: Data) -> None:
    """The wall moves with both parameters, and is declared to neither engine."""
    shape, scale = sample("shape", dist.Uniform(-1, 1)), sample("scale", dist.LogNormal(0, 1))
    factor("excesses", -jnp.sum(jnp.log(scale) + (1 + 1 / shape) * jnp.log1p(shape * data["excess"] / scale)))


mesa = rotated(8, lambda z: -jnp.sum(z**12))


def separation(data: Data) -> None:
    a, b = sample("a", dist.Cauchy(0, 10)), sample("b", dist.Cauchy(0, 2.5))
    sample("y", dist.BernoulliLogits(a + b * data["dose"]), obs=data["y"])


def skewed(z: jax.Array) -> jax.Array:
    w = 0.7 * jnp.arcsinh(z) - 1.2
    return normals(jnp.sinh(w)) + jnp.sum(jnp.log(jnp.cosh(w)) - jnp.log1p(z**2) / 2)


sinh_arcsinh = rotated(5, skewed)


def local_level_1000(data: Data) -> None:
    step, level = sample("step", dist.HalfNormal(1)), sample("level", FLAT.expand(data["y"].shape))
    factor("walk", normals(level[0] / 5) + dist.Normal(0, step).log_prob(jnp.diff(level)).sum())
    sample("y", dist.Normal(level, 1), obs=data["y"])


def small_areas_1000(data: Data) -> None:
    shape = sample("shape", dist.LogNormal(0, 1))
    risk = sample("risk", dist.Gamma(shape, shape).expand(data["y"].shape))
    sample("y", dist.Poisson(risk * data["expected"]), obs=data["y"])


def gumbel_diagonal(x: jax.Array) -> jax.Array:
    u = x.sum() / np.sqrt(x.size)
    return normals(x) - normals(u) - u / 5 - jnp.exp(-u / 5)


common_factor_3000 = bare(3000, gumbel_diagonal)
