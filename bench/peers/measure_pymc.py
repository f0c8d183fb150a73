"""Measure PyMC's own sampler, without its compile time, on three cases.

It is far behind the other peers, so it shows the scale and enters no ratio.

usage: taskset -c 0 python measure_pymc.py DATA_DIR
"""

import logging
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pymc as pm

import common

Data = dict[str, common.Array]


def linreg(d: Data) -> None:
    pm.Normal("y", pm.Flat("intercept") + pm.Flat("slope") * d["x"], pm.HalfNormal("sigma", 1), observed=d["y"])


def eight_schools(d: Data) -> None:
    mean = pm.Normal("mu", 0, 5) + pm.HalfCauchy("tau", 5) * pm.Normal("z", shape=len(d["y"]))
    pm.Normal("y", mean, d["sigma"], observed=d["y"])


def wells(d: Data) -> None:
    a, b, c = (scale * (d[key] - d[key].mean()) for key, scale in [("dist", 0.01), ("arsenic", 1), ("educ", 0.25)])
    logits = pm.Flat("level") + pm.math.dot(np.c_[a, b, c, a * b, a * c, b * c], pm.Flat("weight", shape=6))
    pm.Bernoulli("y", logit_p=logits, observed=d["switched"].astype(int))


MODELS = {"linreg": linreg, "eight_schools": eight_schools, "wells": wells}


def run(model: Callable[[Data], None], data: Data, seed: int) -> common.Score:
    with pm.Model():
        model(data)
        fit = pm.sample(
            common.DRAWS, chains=common.CHAINS, cores=1, random_seed=seed,
            progressbar=False, compute_convergence_checks=False,
        )
    draws = np.dstack([v.values.reshape(common.CHAINS, common.DRAWS, -1) for v in fit.posterior.data_vars.values()])
    return common.score(draws, fit.posterior.attrs["sampling_time"], float(fit.sample_stats.n_steps.mean()))


def main(data_dir: str) -> None:
    logging.getLogger("pymc").setLevel(logging.ERROR)
    for case, raw in common.load(data_dir).items():
        if case in MODELS:
            data = {key: np.asarray(value, float) for key, value in raw.items()}
            common.report(case, "pymc", partial(run, MODELS[case], data))


if __name__ == "__main__":
    main(*sys.argv[1:])
