"""The targets of bench/torture as NumPyro models, under the same names. Each takes the data that Go exports.

Where data or a likelihood bound a parameter, the model declares the bound, as a careful user would.
"""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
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
