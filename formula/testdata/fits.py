"""Write fits.json: simulated data, and NumPyro's posterior for a hand-written model of each family."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import arviz as az
import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as nd
from jax.nn import sigmoid
from numpyro import deterministic, sample
from numpyro.infer import MCMC, NUTS

numpyro.enable_x64()
az.Numba.disable_numba()  # its MCSE of an sd fails under NumPy 2

ROWS, STORES = 96, 8
rng = np.random.default_rng(1)
x = rng.normal(2, 1, ROWS).round(2)  # off centre, so that a prior on a centred intercept would show
z = rng.normal(0, 1, ROWS).round(2)
winter = rng.integers(0, 2, ROWS)
store = np.arange(ROWS) % STORES
till = np.arange(ROWS) // STORES % 2
week = np.arange(ROWS) // 16
n = rng.integers(1, 9, ROWS)
truth = -0.8 + 0.6 * x + 0.5 * winter
mean = 1 / (1 + np.exp(-truth))
effects = rng.multivariate_normal([0, 0, 0], [[1, 0.4, -0.3], [0.4, 0.5, 0], [-0.3, 0, 0.5]], STORES)[store]
DATA = {
    "x": x,
    "z": z,
    "n": n,
    "store": store,
    "till": till,
    "week": week,
    "real": (truth + 0.7 * rng.standard_t(4, ROWS)).round(2),
    "flag": rng.binomial(1, mean),
    "hits": rng.binomial(n, mean),
    "count": rng.poisson(n * np.exp(truth) * rng.gamma(4, 1 / 4, ROWS)),
    "cost": rng.gamma(3, np.exp(truth) / 3).round(3),
    "share": rng.beta(12 * mean, 12 * (1 - mean)).round(4).clip(0.0001, 0.9999),
    "grade": np.digitize(truth + rng.logistic(size=ROWS), [-0.5, 0.7, 2]) + 1,
    "sold": (truth + effects[:, 0] + effects[:, 1] * x + effects[:, 2] * z + rng.normal(0, 0.6, ROWS)).round(2),
}

SLOPES = ["x=Normal(0, 1)", "season=StudentT(4, 0, 1)"]
LINE = ["Intercept=Normal(0, 0.5)", *SLOPES]


def slopes() -> Any:
    return sample("x", nd.Normal(0, 1)) * x + sample("season[winter]", nd.StudentT(4, 0, 1)) * winter


def line() -> Any:
    return sample("Intercept", nd.Normal(0, 0.5)) + slopes()


def varying(name: str, levels: int) -> Any:
    return sample(f"sd({name})", nd.HalfNormal(1)) * sample(f"_{name}", nd.Normal().expand([levels]))


def gaussian() -> None:
    sample("y", nd.Normal(line(), sample("sigma", nd.HalfNormal(1))), obs=DATA["real"])


def student() -> None:
    sample("y", nd.StudentT(sample("nu", nd.Gamma(4, 0.5)), line(), sample("sigma", nd.Exponential(2))), obs=DATA["real"])


def bernoulli() -> None:
    sample("y", nd.Bernoulli(logits=line()), obs=DATA["flag"])


def binomial() -> None:
    sample("y", nd.Binomial(n, logits=line()), obs=DATA["hits"])


def poisson() -> None:
    sample("y", nd.Poisson(n * jnp.exp(line())), obs=DATA["count"])


def negbinomial() -> None:
    sample("y", nd.NegativeBinomial2(n * jnp.exp(line()), sample("alpha", nd.Gamma(2, 0.5))), obs=DATA["count"])


def gamma() -> None:
    shape = sample("shape", nd.LogNormal(1, 1))
    sample("y", nd.Gamma(shape, shape / jnp.exp(line())), obs=DATA["cost"])


def beta() -> None:
    sample("y", nd.BetaProportion(sigmoid(line()), sample("phi", nd.HalfCauchy(10))), obs=DATA["share"])


def ordinal() -> None:
    cuts = sample("_cuts", nd.ImproperUniform(nd.constraints.ordered_vector, (), (3,)))
    numpyro.factor("cuts", nd.Normal(0, 2).log_prob(cuts).sum())
    for k in range(3):
        deterministic(f"cutpoint[{k + 1}|{k + 2}]", cuts[k])
    sample("y", nd.OrderedLogistic(slopes(), cuts), obs=DATA["grade"] - 1)


def correlated() -> None:
    names = ["Intercept", "x", "z"]
    sds = jnp.stack([sample(f"sd({name}|store)", nd.HalfNormal(1)) for name in names])
    factor = sample("_factor", nd.LKJCholesky(3, 1.5))
    u = sample("_u", nd.Normal().expand([STORES, 3])) @ (sds[:, None] * factor).T
    for i, name in enumerate(names):
        deterministic(f"{name}|store[3]", u[3, i])
        for j in range(i):
            deterministic(f"cor({names[j]},{name}|store)", factor[i] @ factor[j])
    mu = line() + u[store, 0] + u[store, 1] * x + u[store, 2] * z
    sample("y", nd.Normal(mu, sample("sigma", nd.HalfNormal(1))), obs=DATA["sold"])


def nested_and_crossed() -> None:
    tills, by_week = varying("Intercept|store:till", 2 * STORES), varying("z|week", 6)
    deterministic("Intercept|store:till[2:1]", tills[5])
    deterministic("z|week[4]", by_week[4])
    eta = line() + varying("Intercept|store", STORES)[store] + tills[2 * store + till]
    eta += varying("Intercept|week", 6)[week] + by_week[week] * z
    sample("y", nd.Poisson(n * jnp.exp(eta)), obs=DATA["count"])


EXPOSED = "count ~ x + season + offset(log(n))"
CASES: list[tuple[Callable[[], None], str, str, list[str]]] = [
    (gaussian, "gaussian", "real ~ x + season", [*LINE, "sigma=HalfNormal(1)"]),
    (student, "student", "real ~ x + season", [*LINE, "sigma=Exponential(2)", "nu=Gamma(4, 0.5)"]),
    (bernoulli, "bernoulli", "flag ~ x + season", LINE),
    (binomial, "binomial", "hits | trials(n) ~ x + season", LINE),
    (poisson, "poisson", EXPOSED, LINE),
    (negbinomial, "negbinomial", EXPOSED, [*LINE, "alpha=Gamma(2, 0.5)"]),
    (gamma, "gamma", "cost ~ x + season", [*LINE, "shape=LogNormal(1, 1)"]),
    (beta, "beta", "share ~ x + season", [*LINE, "phi=HalfCauchy(10)"]),
    (ordinal, "ordinal", "grade ~ x + season", [*SLOPES, "cutpoint=Normal(0, 2)"]),
    (
        correlated,
        "gaussian",
        "sold ~ x + season + (x + z | store)",
        [*LINE, "sigma=HalfNormal(1)", "sd=HalfNormal(1)", "cor=LKJ(1.5)"],
    ),
    (nested_and_crossed, "poisson", EXPOSED + " + (1 | store/till) + (z || week)", [*LINE, "sd=HalfNormal(1)"]),
]


def posterior(model: Callable[[], None]) -> dict[str, dict[str, float]]:
    kernel = NUTS(model, target_accept_prob=0.95, dense_mass=True)
    run = MCMC(kernel, num_warmup=1000, num_samples=3000, num_chains=4, chain_method="vectorized", progress_bar=False)
    run.run(jax.random.key(1))
    figures = {}
    for name, value in run.get_samples(group_by_chain=True).items():
        if name.startswith("_"):
            continue
        draws = np.asarray(value)
        assert az.rhat(draws) < 1.01 and az.ess(draws) > 1000, name
        errors = [np.asarray(az.mcse(draws, method=method)).item() for method in ("mean", "sd")]
        figures[name] = dict(
            zip(["Mean", "SD", "MCSEMean", "MCSESD"], [draws.mean(), draws.std(ddof=1), *errors], strict=True)
        )
    return {name: {key: float(f"{v:.6g}") for key, v in row.items()} for name, row in figures.items()}


def main() -> None:
    table = [{"name": name, "numbers": values.tolist()} for name, values in DATA.items()]
    table.append({"name": "season", "words": [["summer", "winter"][i] for i in winter]})
    cases = [
        {"family": family, "formula": text, "priors": priors, "posterior": posterior(f)} for f, family, text, priors in CASES
    ]
    lines = [",\n".join(json.dumps(item, separators=(",", ":")) for item in part) for part in (table, cases)]
    Path(__file__).with_name("fits.json").write_text(f'{{"table": [\n{lines[0]}\n],\n"cases": [\n{lines[1]}\n]}}\n')


if __name__ == "__main__":
    main()
