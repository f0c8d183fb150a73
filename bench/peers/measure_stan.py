"""Measure CmdStan: one JSON line for each case and metric.

usage: measure_stan.py DATA_DIR BUILD_DIR
"""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import cmdstanpy
import numpy as np

import common


def build(case: str, build_dir: str) -> cmdstanpy.CmdStanModel:
    source = common.HERE / "stan" / f"{case}.stan"
    copy = Path(build_dir) / source.name
    copy.parent.mkdir(parents=True, exist_ok=True)
    if not copy.exists() or copy.read_bytes() != source.read_bytes():
        shutil.copyfile(source, copy)
    return cmdstanpy.CmdStanModel(stan_file=copy)


def parameters(fit: cmdstanpy.CmdStanMCMC) -> dict[str, common.Array]:
    """Return each parameter's draws, with shape (chain, draw)."""
    columns = zip(fit.column_names, fit.draws().T, strict=True)
    return {name: draws for name, draws in columns if not name.endswith("__")}


def run(model: cmdstanpy.CmdStanModel, data: dict[str, Any], metric: str, seed: int) -> common.Score:
    with tempfile.TemporaryDirectory() as out:
        fit = model.sample(
            data, chains=common.CHAINS, parallel_chains=2, seed=seed, metric=f"{metric}_e",
            output_dir=out, show_progress=False,
        )
        draws = np.stack(list(parameters(fit).values()), axis=-1)
        seconds = sum(chain["total"] for chain in fit.time)
        return common.score(draws, seconds, fit.method_variables()["n_leapfrog__"].mean())


def main(data_dir: str, build_dir: str) -> None:
    cmdstanpy.disable_logging()
    for case, data in common.load(data_dir).items():
        model = build(case, build_dir)
        for metric in common.metrics(case):
            common.report(case, f"cmdstan {metric}", partial(run, model, data, metric))


if __name__ == "__main__":
    main(*sys.argv[1:])
