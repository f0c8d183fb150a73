"""Measure CmdStan: one JSON line for each case and metric.

usage: measure_stan.py DATA_DIR BUILD_DIR POSTERIORDB_DIR
"""

import math
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import cmdstanpy
import numpy as np

import common
import unseen

MOST_FOR_DENSE = 100  # parameters; an unseen case with more gets only the diagonal metric

STARTS: dict[str, Any] = {
    # The priors' centres: from random starts, about one chain in four sticks in a poor mode.
    "lotka_volterra": {"theta": [1, 0.05, 1, 0.05], "z_init": [10, 10], "sigma": [0.37, 0.37]},
    "uk_drivers": 0,  # a random walk of random steps does not fit between the level's bounds
}


def program(case: str, posteriordb: str) -> str:
    """Return our program for a case, or else the published one."""
    ours = common.HERE / "stan" / f"{case}.stan"
    return ours.read_text() if ours.exists() else unseen.published_program(case, posteriordb)


def build(name: str, text: str, build_dir: str) -> cmdstanpy.CmdStanModel:
    source = Path(build_dir) / f"{name}.stan"
    source.parent.mkdir(parents=True, exist_ok=True)
    if not source.exists() or source.read_text() != text:
        source.write_text(text)
    return cmdstanpy.CmdStanModel(stan_file=source)


def parameters(fit: cmdstanpy.CmdStanMCMC) -> dict[str, common.Array]:
    """Return each parameter's draws, with shape (chain, draw), less the constants of a Cholesky factor."""
    columns = zip(fit.column_names, fit.draws().T, strict=True)
    return {name: draws for name, draws in columns if not name.endswith("__") and np.ptp(draws) > 0}


def score(fit: cmdstanpy.CmdStanMCMC, core_seconds: float) -> common.Score:
    draws, sampler = np.stack(list(parameters(fit).values()), axis=-1), fit.method_variables()
    figures = common.score(draws, core_seconds, sampler["n_leapfrog__"].mean())
    return figures | {"divergences": float(sampler["divergent__"].sum()), "parameters": draws.shape[-1]}


def run(model: cmdstanpy.CmdStanModel, data: dict[str, Any], metric: str, seed: int) -> common.Score:
    with tempfile.TemporaryDirectory() as out:
        fit = model.sample(
            data, chains=common.CHAINS, parallel_chains=2, seed=seed, metric=f"{metric}_e",
            inits=STARTS.get(model.name), output_dir=out, show_progress=False,
        )
        return score(fit, sum(chain["total"] for chain in fit.time))


def main(data_dir: str, build_dir: str, posteriordb: str) -> None:
    cmdstanpy.disable_logging()
    for case, data in common.load(data_dir).items():
        model = build(case, program(case, posteriordb), build_dir)
        slow = common.SLOW_SECONDS if case in unseen.CASES else math.inf
        for metric in common.metrics(case):
            found = common.report(case, f"cmdstan {metric}", partial(run, model, data, metric), slow)
            if case in unseen.CASES and (found["core_seconds"] > slow or found["parameters"] > MOST_FOR_DENSE):
                break


if __name__ == "__main__":
    main(*sys.argv[1:])
