"""Write the reference posterior of each case from a long CmdStan run, and print that run's speed as a JSON line.

usage: make_reference.py DATA_DIR BUILD_DIR POSTERIORDB_DIR
"""

import json
import math
import os
import sys
import tempfile
from collections import defaultdict
from typing import Any

import arviz
import cmdstanpy
import numpy as np

import common
import measure_stan
import unseen

# Costly cases get fewer draws, and curved ones shorter steps.
SETTINGS: dict[str, dict[str, Any]] = {
    "surgical": {"adapt_delta": 0.99},
    "dugongs": {"adapt_delta": 0.99},
    "lsat": {"iter_sampling": 16000, "adapt_delta": 0.8},
    "mth": {"iter_sampling": 5000, "adapt_delta": 0.9},
    "latent_reg_irt": {"iter_sampling": 4000, "adapt_delta": 0.8},
    "hier_2pl": {"iter_sampling": 3000, "adapt_delta": 0.8},
    "election88": {"iter_warmup": 1000, "iter_sampling": 3000},
    "prophet": {"adapt_delta": 0.9},
    "accel_gp": {"iter_sampling": 3000, "adapt_delta": 0.99, "max_treedepth": 12},
    "accel_splines": {"iter_warmup": 1000, "iter_sampling": 2000, "max_treedepth": 12},
    "bym2": {"iter_sampling": 3000, "adapt_delta": 0.8},
    "uk_drivers": {"iter_warmup": 1000, "iter_sampling": 4000, "adapt_delta": 0.99},
    "ovarian": {"iter_warmup": 1000, "iter_sampling": 2500},
}

MOST_ELEMENTS = 20  # of one variable of an unseen case
MOST_KURTOSIS = 20  # beyond it, a short run's sd and its error say little


def describe(draws: common.Array) -> dict[str, float]:
    figures = {"mean": draws.mean(), "sd": draws.std(ddof=1)}
    errors = {f"mcse_{name}": arviz.mcse(draws, method=name).item() for name in figures}
    return {k: float(f"{v:.8g}") for k, v in figures.items()} | {k: float(f"{v:.3g}") for k, v in errors.items()}


def worth_keeping(case: str, draws: dict[str, common.Array]) -> dict[str, common.Array]:
    """Return, under our names, a few elements of each variable that the Go model has, if their tails are light."""
    variables = defaultdict(list)
    for column, values in draws.items():
        kurtosis = np.mean((values - values.mean()) ** 4) / values.var() ** 2
        variable = column.partition("[")[0]
        if not variable.endswith("_raw") and kurtosis <= MOST_KURTOSIS:
            variables[variable].append(column)
    kept = [column for columns in variables.values() for column in columns[:: math.ceil(len(columns) / MOST_ELEMENTS)]]
    return {unseen.our_name(case, column): draws[column] for column in kept}


def children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def build(case: str, build_dir: str, posteriordb: str) -> cmdstanpy.CmdStanModel:
    special = common.HERE / "stan" / "reference" / f"{case}.stan"
    if special.exists():
        return measure_stan.build(f"{case}_reference", special.read_text(), build_dir)
    return measure_stan.build(case, measure_stan.program(case, posteriordb), build_dir)


def write(case: str, fit: cmdstanpy.CmdStanMCMC, settings: dict[str, Any]) -> None:
    draws, config = measure_stan.parameters(fit), fit.metadata.cmdstan_config
    if case in unseen.CASES:
        draws = worth_keeping(case, draws)
    run = {
        "engine": "CmdStan " + ".".join(str(config[f"stan_version_{part}"]) for part in ("major", "minor", "patch")),
        "chains": common.CHAINS,
        "settings": settings,
        "divergences": int(fit.method_variables()["divergent__"].sum()),
        "max_rhat": round(max(float(arviz.rhat(d)) for d in draws.values()), 4),
        "min_bulk_ess": round(min(float(arviz.ess(d)) for d in draws.values())),
    }
    rows = ",\n".join(f"  {json.dumps(name)}: {json.dumps(describe(d))}" for name, d in draws.items())
    text = f'{{"run": {json.dumps(run)},\n "parameters": {{\n{rows}\n}}}}\n'
    (common.HERE.parent / "suite" / "reference" / f"{case}.json").write_text(text)


def make(case: str, data: dict[str, Any], model: cmdstanpy.CmdStanModel) -> None:
    metric = common.metrics(case)[0 if case in unseen.CASES else -1]
    settings: dict[str, Any] = {"iter_warmup": 1500, "iter_sampling": 10000, "metric": f"{metric}_e", "adapt_delta": 0.95}
    settings |= SETTINGS.get(case, {})
    with tempfile.TemporaryDirectory() as out:
        start = children_seconds()
        fit = model.sample(
            data, chains=common.CHAINS, parallel_chains=1, seed=1, inits=measure_stan.STARTS.get(case),
            output_dir=out, show_progress=False, sig_figs=10, **settings,
        )
        figures = measure_stan.score(fit, children_seconds() - start)
        write(case, fit, settings)
    print(json.dumps({"case": case, "engine": "cmdstan reference", **figures, "settings": settings}), flush=True)


def main(data_dir: str, build_dir: str, posteriordb: str) -> None:
    cmdstanpy.disable_logging()
    arviz.Numba.disable_numba()
    for case, data in common.load(data_dir).items():
        if case not in unseen.PUBLISHED_REFERENCES:
            make(case, data, build(case, build_dir, posteriordb))


if __name__ == "__main__":
    main(*sys.argv[1:])
