"""Fit the torture suite with NumPyro's default NUTS in float64, and write the draws for Go to judge.

usage: run -export | python torture_numpyro.py | run -judge   (run is bench/torture/run, and ReadPeer gives the format)
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any, TypedDict

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro.infer.hmc import hmc
from numpyro.infer.util import find_valid_initial_params, initialize_model, log_density

import torture_models
from common import CHAINS, DRAWS, WARMUP
from torture_models import Data, Model

MOST_STEPS = 2**10 - 1  # at the default depth limit


class Target(TypedDict):
    name: str
    data: dict[str, list[float]]
    parameters: list[str]
    points: list[list[float]]
    log_densities: list[float]
    seeds: list[int]


def check_density(target: Target, model: Model, data: Data, prototype: dict[str, jax.Array]) -> None:
    """Exit unless the model's log density is Go's, up to a constant."""
    names, want = target["parameters"], np.array(target["log_densities"])
    ends = np.cumsum([prototype[name].size for name in names])

    def at(point: jax.Array) -> jax.Array:
        parts = zip(names, jnp.split(point, ends[:-1]), strict=True)
        return log_density(model, (data,), {}, {name: part.reshape(prototype[name].shape) for name, part in parts})[0]

    gap = np.asarray(jax.jit(jax.vmap(at))(jnp.array(target["points"]))) - want
    finite = np.isfinite(gap)  # Far out, log(exp(x)) overflows here, and Kurumi's compiler makes it x.
    if finite.mean() < 0.5:
        sys.exit(f"{target['name']}: the log density is not finite at most points where Go's is")
    gap, want = gap[finite], want[finite]
    error = np.abs(gap - gap[np.argmin(np.abs(want))]) / (1 + np.abs(want))
    if not error.max() < 1e-8:
        sys.exit(f"{target['name']}: the log density differs from Go's, by a relative {error.max():.2g}")


def compile_chain(target: Target) -> Callable[[jax.Array], Any]:
    """Return a function from a key to a chain's rows, its gradients and whether it found a start.

    It does what MCMC(NUTS(model)) does, which would compile anew for each seed.
    """
    model: Model = getattr(torture_models, target["name"])
    data = {name: np.array(values, float) for name, values in target["data"].items()}
    setup = initialize_model(jax.random.key(0), model, model_args=(data,))
    prototype = setup.param_info.z
    check_density(target, model, data, prototype)
    start, transition = hmc(setup.potential_fn, algo="NUTS")

    def step(state: Any, _: None) -> tuple[Any, Any]:
        state = transition(state)
        values = setup.postprocess_fn(state.z)
        parameters = [values[name].ravel() for name in target["parameters"]]
        row = jnp.hstack([*parameters, state.energy, state.diverging, state.num_steps >= MOST_STEPS])
        return state, (row, state.num_steps)

    def chain(key: jax.Array) -> Any:
        start_key, key = jax.random.split(key)
        (z, _, _), found = find_valid_initial_params(start_key, model, model_args=(data,), prototype_params=prototype)
        _, (rows, steps) = jax.lax.scan(step, start(z, WARMUP, trajectory_length=None, rng_key=key), length=WARMUP + DRAWS)
        return rows[WARMUP:], steps.sum(), found

    return jax.jit(chain).lower(jax.random.key(0)).compile()


def write_fit(name: str, seed: int, chain: Callable[[jax.Array], Any]) -> None:
    rows, gradients, found = zip(*map(chain, jax.random.split(jax.random.key(seed), CHAINS)), strict=True)
    header = {"target": name, "seed": seed, "chains": CHAINS, "draws": DRAWS, "gradients": sum(map(int, gradients))}
    if not all(found):
        header["error"], rows = "no valid starting point", ()
    sys.stdout.buffer.write(json.dumps(header).encode() + b"\n")
    for draws in rows:
        sys.stdout.buffer.write(np.asarray(draws, "<f8").tobytes())
    sys.stdout.buffer.flush()


def main() -> None:
    numpyro.enable_x64()
    for line in sys.stdin:
        target: Target = json.loads(line)
        began = time.process_time()
        chain = compile_chain(target)
        compiled = time.process_time()
        for seed in target["seeds"]:
            write_fit(target["name"], seed, chain)
        seconds = time.process_time() - compiled
        print(f"{target['name']}: {compiled - began:.1f} s to compile, {seconds:.1f} s to sample", file=sys.stderr)


if __name__ == "__main__":
    main()
