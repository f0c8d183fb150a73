"""Write the reference posterior of each case from a long CmdStan run.

usage: make_reference.py DATA_DIR BUILD_DIR
"""

import json
import sys
from typing import Any

import arviz
import cmdstanpy

import common
import measure_stan


def describe(draws: common.Array) -> dict[str, float]:
    figures = {"mean": draws.mean(), "sd": draws.std(ddof=1)}
    errors = {f"mcse_{name}": arviz.mcse(draws, method=name).item() for name in figures}
    return {k: float(f"{v:.8g}") for k, v in figures.items()} | {k: float(f"{v:.3g}") for k, v in errors.items()}


def main(data_dir: str, build_dir: str) -> None:
    cmdstanpy.disable_logging()
    arviz.Numba.disable_numba()
    for case, data in common.load(data_dir).items():
        settings: dict[str, Any] = {
            "iter_warmup": 1500, "iter_sampling": 10000, "metric": f"{common.metrics(case)[-1]}_e", "adapt_delta": 0.95,
        }
        fit = measure_stan.build(case, build_dir).sample(
            data, chains=common.CHAINS, parallel_chains=2, seed=1, show_progress=False, sig_figs=10, **settings
        )
        draws, config = measure_stan.parameters(fit), fit.metadata.cmdstan_config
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


if __name__ == "__main__":
    main(*sys.argv[1:])
