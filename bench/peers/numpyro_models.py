"""The suite's models in NumPyro. stan/ holds the same posteriors."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from numpyro import factor, sample
from numpyro.distributions import constraints

Data = dict[str, Any]


def flat(*shape: int, support: constraints.Constraint = constraints.real) -> dist.Distribution:
    return dist.ImproperUniform(support, (), shape)


def normal(mean: Any, sd: Any, *shape: int) -> dist.Distribution:
    return dist.Normal(mean, sd).expand(shape)


def linreg(d: Data) -> None:
    mean = sample("intercept", flat()) + sample("slope", flat()) * d["x"]
    sample("y", dist.Normal(mean, sample("sigma", dist.HalfNormal(1))), obs=d["y"])


def kidiq(d: Data) -> None:
    school, iq = d["mom_hs"], d["mom_iq"]
    design = np.c_[np.ones(len(iq)), school, iq, school * iq]
    mean = design @ sample("beta", flat(4))
    sample("y", dist.Normal(mean, sample("sigma", dist.HalfCauchy(2.5))), obs=d["kid_score"])


def diamonds(d: Data) -> None:
    centred = d["X"][:, 1:] - d["X"][:, 1:].mean(0)
    sigma = sample("sigma", flat(support=constraints.positive))
    factor("sigma_prior", dist.StudentT(3, 0, 10).log_prob(sigma))
    mean = sample("Intercept", dist.StudentT(3, 8, 10)) + centred @ sample("b", normal(0, 1, 24))
    sample("y", dist.Normal(mean, sigma), obs=d["Y"])


def ark(d: Data) -> None:
    y, order = d["y"], int(d["K"])
    lags = np.stack([y[order - lag:len(y) - lag] for lag in range(1, order + 1)], 1)
    mean = sample("alpha", normal(0, 10)) + lags @ sample("beta", normal(0, 10, order))
    sample("y", dist.Normal(mean, sample("sigma", dist.HalfCauchy(2.5))), obs=y[order:])


def eight_schools(d: Data) -> None:
    mean = sample("mu", normal(0, 5)) + sample("tau", dist.HalfCauchy(5)) * sample("z", normal(0, 1, 8))
    sample("y", dist.Normal(mean, d["sigma"]), obs=d["y"])


def radon(d: Data) -> None:
    county = d["county_idx"].astype(int) - 1
    loc = sample("loc", normal(0, 10, 2))
    spread = sample("spread", dist.HalfNormal(1).expand([3]))
    z = sample("z", normal(0, 1, 2, int(d["J"])))
    mean = (loc[0] + spread[0] * z[0])[county] + (loc[1] + spread[1] * z[1])[county] * d["floor_measure"]
    sample("y", dist.Normal(mean, spread[2]), obs=d["log_radon"])


def wells(d: Data) -> None:
    a, b, c = (scale * (d[key] - d[key].mean()) for key, scale in [("dist", 0.01), ("arsenic", 1), ("educ", 0.25)])
    logits = sample("level", flat()) + np.c_[a, b, c, a * b, a * c, b * c] @ sample("weight", flat(6))
    sample("y", dist.Bernoulli(logits=logits), obs=d["switched"].astype(int))


def logistic_large(d: Data) -> None:
    logits = sample("level", normal(0, 2.5)) + predictor(d)
    sample("y", dist.Bernoulli(logits=logits), obs=d["y"].astype(int))


def glmm_poisson(d: Data) -> None:
    year = d["year"]
    trend = np.c_[year, year**2, year**3] @ sample("trend", dist.Uniform(-10, np.array([10.0, 20, 10])))
    effect = sample("spread", dist.Uniform(0, 5)) * sample("z", normal(0, 1, len(year)))
    rate = jnp.exp(sample("level", dist.Uniform(-20, 20)) + trend + effect)
    sample("y", dist.Poisson(rate), obs=d["C"].astype(int))


def irt(d: Data) -> None:
    items, persons = d["y"].shape
    spread = sample("spread", dist.HalfCauchy(2).expand([3]))
    ability = sample("ability", normal(0, spread[0], persons))
    sharpness = sample("sharpness", dist.LogNormal(0, spread[1]).expand([items]))
    difficulty = sample("difficulty", normal(sample("mean_difficulty", normal(0, 5)), spread[2], items))
    logits = sharpness[:, None] * (ability - difficulty[:, None])
    sample("y", dist.Bernoulli(logits=logits), obs=d["y"].astype(int))


def gauss_mix(d: Data) -> None:
    mu = sample("mu", flat(2, support=constraints.ordered_vector))
    sigma = sample("sigma", dist.HalfNormal(2).expand([2]))
    theta = sample("theta", dist.Beta(5, 5))
    first, second = (dist.Normal(mu[k], sigma[k]).log_prob(d["y"]) for k in (0, 1))
    factor("mu_prior", normal(0, 2).log_prob(mu).sum())
    factor("y", jnp.logaddexp(jnp.log(theta) + first, jnp.log1p(-theta) + second).sum())


def garch(d: Data) -> None:
    mu = sample("mu", flat())
    alpha0 = sample("alpha0", flat(support=constraints.positive))
    alpha1 = sample("alpha1", dist.Uniform(0, 1))
    beta1 = sample("beta1_share", dist.Uniform(0, 1)) * (1 - alpha1)
    factor("jacobian", jnp.log1p(-alpha1))
    first = jnp.asarray(d["sigma1"] ** 2)
    shocks = alpha0 + alpha1 * (d["y"][:-1] - mu) ** 2
    _, rest = jax.lax.scan(lambda v, shock: (shock + beta1 * v,) * 2, first, shocks)
    sample("y", dist.Normal(mu, jnp.sqrt(jnp.append(first, rest))), obs=d["y"])


def hmm(d: Data) -> None:
    moves = jnp.stack([sample(name, dist.Dirichlet(np.ones(2))) for name in ("theta1", "theta2")])
    mu = jnp.cumsum(sample("mu_gaps", flat(2, support=constraints.positive)))
    emission = -0.5 * (d["y"][:, None] - mu) ** 2

    def forward(state: jax.Array, emitted: jax.Array) -> tuple[jax.Array, None]:
        return jax.nn.logsumexp(state[:, None] + jnp.log(moves), 0) + emitted, None

    last, _ = jax.lax.scan(forward, emission[0], emission[1:])
    factor("y", jax.nn.logsumexp(last) - 0.5 * ((mu - np.array([3, 10])) ** 2).sum())


def gp_poisson(d: Data) -> None:
    x = d["x"]
    distance = (x[:, None] - x) / sample("rho", dist.Gamma(25, 4))
    cov = sample("alpha", dist.HalfNormal(2)) ** 2 * jnp.exp(-0.5 * distance**2) + 1e-10 * np.eye(len(x))
    rate = jnp.exp(jnp.linalg.cholesky(cov) @ sample("z", normal(0, 1, len(x))))
    sample("y", dist.Poisson(rate), obs=d["k"].astype(int))


def predictor(d: Data) -> Any:
    return d["X"] @ sample("weight", normal(0, 2.5, int(d["K"])))


def robust(d: Data) -> None:
    mean = sample("level", normal(0, 2.5)) + predictor(d)
    sample("y", dist.StudentT(sample("nu", dist.Gamma(2, 0.1)), mean, sample("sigma", dist.HalfNormal(2))), obs=d["y"])


def negbin_hierarchy(d: Data) -> None:
    level, spread = sample("level", normal(0, 2.5)), sample("spread", dist.HalfNormal(1))
    effect = sample("effect", normal(level, spread, int(d["J"])))
    mean = jnp.exp(effect[d["group"].astype(int) - 1] + predictor(d))
    sample("y", dist.NegativeBinomial2(mean, sample("dispersion", dist.Gamma(2, 0.1))), obs=d["y"].astype(int))


def volatility(d: Data) -> None:
    phi = sample("phi", dist.Uniform(-1, 1))
    shocks = sample("sigma", dist.HalfNormal(1)) * sample("z", normal(0, 1, int(d["T"])))
    first = shocks[0] / jnp.sqrt(1 - phi**2)
    _, rest = jax.lax.scan(lambda h, shock: (phi * h + shock,) * 2, first, shocks[1:])
    sample("y", dist.Normal(0, jnp.exp(0.5 * (jnp.append(first, rest) + sample("mu", normal(0, 5))))), obs=d["y"])


def ordinal(d: Data) -> None:
    cuts = sample("cuts", flat(int(d["C"]) - 1, support=constraints.ordered_vector))
    factor("cuts_prior", normal(0, 3).log_prob(cuts).sum())
    sample("y", dist.OrderedLogistic(predictor(d), cuts), obs=d["y"].astype(int) - 1)


def survival(d: Data) -> None:
    shape = sample("shape", dist.Gamma(2, 1))
    z = shape * (np.log(d["time"]) - sample("level", normal(0, 2.5)) - predictor(d))
    factor("time", ((1 - d["censored"]) * (jnp.log(shape) + z) - jnp.exp(z)).sum())


def marketing(data: Data) -> None:
    """The model of examples/marketing, whose -export gives the data."""
    weeks, regions = int(data["weeks"]), int(data["regions"])
    spend = data["spend"].reshape(weeks, regions, -1)
    channels = spend.shape[-1]
    decay = sample("decay", dist.Beta(2, 2).expand([channels]))
    half = sample("half", dist.LogNormal(0, 0.5).expand([channels]))
    shape = sample("shape", dist.LogNormal(0.3, 0.4).expand([channels]))
    typical = sample("log_effect", dist.Normal(0, 1).expand([channels]))
    spread = sample("effect_spread", dist.HalfNormal(0.5))
    effect = sample("effect", dist.LogNormal(typical, spread).expand([regions, channels]))
    base_mean = sample("base_mean", dist.Normal(5, 3))
    base = sample("base", dist.Normal(base_mean, sample("base_spread", dist.HalfNormal(2))).expand([regions]))
    seasonal = sample("seasonal", dist.Normal(0, 1)) * jnp.sin(2 * jnp.pi * jnp.arange(weeks) / 52)
    _, stock = jax.lax.scan(lambda held, spent: (spent + decay * held,) * 2, jnp.zeros_like(spend[0]), spend)
    # A power of 0 has no gradient in JAX.
    logit = shape * (jnp.log(jnp.where(stock > 0, stock, 1)) - jnp.log(half))
    media = (effect * jnp.where(stock > 0, jax.nn.sigmoid(logit), 0)).sum(axis=-1)
    noise = dist.Normal(media + base + seasonal[:, None], sample("sigma", dist.HalfNormal(1)))
    sample("sales", noise, obs=data["sales"].reshape(weeks, regions))
