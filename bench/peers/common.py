"""What the peers' drivers share: the data, and the figure of merit."""

import json
import math
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

import arviz
import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).resolve().parent
SEEDS = (1, 2, 3)
CHAINS, WARMUP, DRAWS = 4, 1000, 1000
SLOW_SECONDS = 20  # a case whose first fit takes longer gets no more seeds

type Array = NDArray[np.float64]
Score = dict[str, float]

# On these cases the other metric takes minutes and loses.
ONLY_METRIC = {"diamonds": "dense", "radon": "diag", "irt": "diag", "volatility": "diag", "prophet": "dense"}


def metrics(case: str) -> list[str]:
    return [ONLY_METRIC[case]] if case in ONLY_METRIC else ["diag", "dense"]


def load(folder: str) -> dict[str, dict[str, Any]]:
    """Return the data of each case that `bench -export` wrote into a folder."""
    return {path.stem: json.loads(path.read_text()) for path in sorted(Path(folder).glob("*.json"))}


def score(draws: Array, core_seconds: float, leapfrogs_per_draw: float) -> Score:
    """draws has shape (chain, draw, parameter)."""
    dataset = arviz.convert_to_dataset(draws)
    ess = min(float(arviz.ess(dataset, method=kind).x.min()) for kind in ("bulk", "tail"))
    return {
        "ess_per_core_second": ess / core_seconds,
        "core_seconds": core_seconds,
        "min_ess": ess,
        "max_rhat": float(arviz.rhat(dataset).x.max()),
        "leapfrogs_per_draw": float(leapfrogs_per_draw),
    }


def report(case: str, engine: str, run: Callable[[int], Score], slow_seconds: float = math.inf) -> Score:
    """Run each seed, or only the first if that is slow. Print the median of each figure as a JSON line, and return them."""
    runs = [run(SEEDS[0])]
    if runs[0]["core_seconds"] <= slow_seconds:
        runs += [run(seed) for seed in SEEDS[1:]]
    medians = {key: float(f"{statistics.median(r[key] for r in runs):.4g}") for key in runs[0]}
    print(json.dumps({"case": case, "engine": engine, **medians}), flush=True)
    return medians
