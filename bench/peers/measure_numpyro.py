"""Measure NumPyro in float64, without its compile time: one JSON line for each case and metric.

usage: taskset -c 0 python measure_numpyro.py DATA_DIR   (one core, so that seconds are core-seconds)
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np
import numpyro
from numpyro.infer.hmc import hmc
from numpyro.infer.util import initialize_model

import common
import numpyro_models
from common import DRAWS, WARMUP


def run(model: Callable[..., None], data: numpyro_models.Data, metric: str, seed: int) -> common.Score:
    keys = jax.random.split(jax.random.PRNGKey(seed), common.CHAINS)
    setups = [initialize_model(key, model, model_args=(data,)) for key in keys]
    start, transition = hmc(setups[0].potential_fn, algo="NUTS")
    states = [
        start(setup.param_info, WARMUP, dense_mass=metric == "dense", rng_key=key)
        for setup, key in zip(setups, keys, strict=True)
    ]

    def step(state: Any, _: None) -> tuple[Any, Any]:
        state = transition(state)
        return state, (state.z, state.num_steps)

    chain = jax.jit(lambda s: jax.lax.scan(step, s, length=WARMUP + DRAWS)[1]).lower(states[0]).compile()
    began = time.perf_counter()
    chains = [jax.block_until_ready(chain(state)) for state in states]
    seconds = time.perf_counter() - began
    draws = np.stack([np.hstack([v[WARMUP:].reshape(DRAWS, -1) for v in z.values()]) for z, _ in chains])
    return common.score(draws, seconds, float(np.mean([steps[WARMUP:].mean() for _, steps in chains])))


def main(data_dir: str) -> None:
    numpyro.enable_x64()
    for case, raw in common.load(data_dir).items():
        if model := getattr(numpyro_models, case, None):
            data = {key: np.asarray(value, float) for key, value in raw.items()}
            for metric in common.metrics(case):
                common.report(case, f"numpyro {metric}", partial(run, model, data, metric))


if __name__ == "__main__":
    main(*sys.argv[1:])
