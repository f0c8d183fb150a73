"""Write arviz.json: small chains, and what ArviZ 0.23.4 makes of them.

Run it from anywhere, with ArviZ 0.23.4 installed: python arviz_reference.py
"""

import json
from pathlib import Path

import arviz as az
import numpy as np
from arviz.stats import diagnostics
from numpy.typing import NDArray

type Chains = NDArray[np.float64]


def autoregressive(
    rng: np.random.Generator, chains: int, draws: int, coefficient: float
) -> Chains:
    """Return stationary AR(1) chains of unit variance."""
    x = rng.normal(size=(chains, draws))
    for i in range(1, draws):
        x[:, i] = coefficient * x[:, i - 1] + np.sqrt(1 - coefficient**2) * x[:, i]
    return x


def with_rejections(rng: np.random.Generator, x: Chains) -> Chains:
    """Repeat draws, as a sampler does when it rejects a proposal."""
    for i in range(1, x.shape[1]):
        x[:, i] = np.where(rng.random(len(x)) < 0.6, x[:, i - 1], x[:, i])
    return x


def make_cases(rng: np.random.Generator) -> dict[str, Chains]:
    """Return one set of chains of each kind."""
    offsets = np.array([[0.0], [0.0], [3.0]])
    return {
        "independent": rng.normal(size=(4, 100)),
        "odd length": autoregressive(rng, 3, 101, 0.5),
        "odd length, unequal scales": rng.normal(size=(3, 75)) * (1 + offsets),
        "counts": rng.poisson(2, size=(4, 81)).astype(float),
        "binary": (autoregressive(rng, 2, 120, 0.7) > 0.5).astype(float),
        "rejections": with_rejections(rng, rng.normal(size=(4, 90))),
        "heavy tails": rng.standard_cauchy(size=(2, 150)),
        "many magnitudes": np.exp(12 * autoregressive(rng, 2, 100, 0.3)),
        "anticorrelated": autoregressive(rng, 2, 150, -0.9),
        "mildly anticorrelated": autoregressive(rng, 2, 150, -0.25),
        "unmixed": rng.normal(size=(3, 60)) + offsets,
        "unmixed and long": autoregressive(rng, 2, 640, 0.98) + offsets[1:],
        "trend": rng.normal(size=(2, 80)) + np.linspace(0, 4, 80),
        "one chain": autoregressive(rng, 1, 201, 0.6),
        "far from zero": 1e4 + rng.normal(size=(2, 60)),
        "four draws": rng.normal(size=(2, 4)),
        "eleven draws": rng.normal(size=(3, 11)),
    }


def r_hat(x: Chains) -> float:
    """Return R-hat. ArviZ refuses one chain, so its steps are applied to that."""
    if len(x) > 1:
        return float(az.rhat(x))
    halves = diagnostics._split_chains(x)
    scores = (diagnostics._z_scale(halves), diagnostics._z_fold(halves))
    return max(float(diagnostics._rhat(z)) for z in scores)


def describe(name: str, exact: Chains) -> dict[str, object]:
    """Return the chains, shortened to 7 digits, with their figures."""
    x = np.array([[float(f"{v:.7g}") for v in chain] for chain in exact])
    return {
        "name": name,
        "mean": x.mean(),
        "sd": x.std(ddof=1),
        "hdi_94": az.hdi(x.ravel(), hdi_prob=0.94).tolist(),
        "hdi_50": az.hdi(x.ravel(), hdi_prob=0.5).tolist(),
        "mcse_mean": float(az.mcse(x, method="mean")),
        "mcse_sd": float(az.mcse(x, method="sd")),
        "ess_bulk": float(az.ess(x, method="bulk")),
        "ess_tail": float(az.ess(x, method="tail")),
        "r_hat": r_hat(x),
        "bfmi": az.bfmi(x).tolist(),
        "chains": x.tolist(),
    }


def main() -> None:
    """Write one case to a line."""
    if az.__version__ != "0.23.4":
        raise SystemExit(f"ArviZ is {az.__version__}; want 0.23.4")
    az.Numba.disable_numba()
    cases = make_cases(np.random.default_rng(1))
    lines = [
        json.dumps(describe(name, x), separators=(",", ":"), allow_nan=False)
        for name, x in cases.items()
    ]
    Path(__file__).with_name("arviz.json").write_text(
        "[\n" + ",\n".join(lines) + "\n]\n"
    )


if __name__ == "__main__":
    main()
