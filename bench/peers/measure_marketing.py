"""Measure NumPyro on the marketing mix of examples/marketing, centred, since the data are many.

usage: go run ./examples/marketing -export | taskset -c 0 python measure_marketing.py [diag|dense]
"""

import json
import sys

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro import sample

import measure_numpyro
from numpyro_models import Data

CHANNELS = 5


def marketing(d: Data) -> None:
    weeks, regions = int(d["weeks"]), int(d["regions"])
    decay = sample("decay", dist.Beta(2, 2).expand([CHANNELS]))
    half = sample("half", dist.LogNormal(0, 0.5).expand([CHANNELS]))
    shape = sample("shape", dist.LogNormal(0.3, 0.4).expand([CHANNELS]))
    typical = sample("log_effect", dist.Normal(0, 1).expand([CHANNELS]))
    spread = sample("effect_spread", dist.HalfNormal(0.5))
    effect = sample("effect", dist.LogNormal(typical, spread).expand([regions, CHANNELS]))
    prior = dist.Normal(sample("base_mean", dist.Normal(5, 3)), sample("base_spread", dist.HalfNormal(2)))
    base = sample("base", prior.expand([regions]))
    season = sample("seasonal", dist.Normal(0, 1)) * np.sin(2 * np.pi * np.arange(weeks) / 52)

    def carry(stock: jax.Array, spent: jax.Array) -> tuple[jax.Array, jax.Array]:
        return spent + decay * stock, spent + decay * stock

    _, stock = jax.lax.scan(carry, jnp.zeros((regions, CHANNELS)), d["spend"].reshape(weeks, regions, CHANNELS))
    # The gradient of a power of 0 would be NaN.
    saturation = jnp.where(stock > 0, jax.nn.sigmoid(shape * jnp.log(jnp.where(stock > 0, stock, 1) / half)), 0)
    mean = (saturation * effect).sum(axis=-1) + base + season[:, None]
    sample("sales", dist.Normal(mean, sample("sigma", dist.HalfNormal(1))), obs=d["sales"].reshape(weeks, regions))


if __name__ == "__main__":
    numpyro.enable_x64()
    data = {key: np.asarray(value, float) for key, value in json.load(sys.stdin).items()}
    print(json.dumps(measure_numpyro.run(marketing, data, sys.argv[1] if sys.argv[1:] else "diag", 1)))
