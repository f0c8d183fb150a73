"""Write arviz_checks.json: draws, and ArviZ 0.23.4's LOO, WAIC and sensitivities.

Run it from anywhere, with ArviZ 0.23.4 installed: python arviz_checks.py
"""

import json
import warnings
from pathlib import Path

import arviz as az
import numpy as np
from arviz.stats import stats
from numpy.typing import NDArray

type Array = NDArray[np.float64]
CHAINS, DRAWS = 2, 150


def shorten(x: Array) -> Array:
    """Round to 6 digits, so that the file is small and exact."""
    return np.array([float(f"{v:.6g}") for v in x.ravel()]).reshape(x.shape)


def sensitivities(rng: np.random.Generator) -> list[dict[str, object]]:
    """Return a symmetric and two skewed posteriors, with their sensitivities."""
    cases: list[dict[str, object]] = []
    z = rng.normal(size=(CHAINS, DRAWS))
    for exact in (z + 2, np.exp(z), -np.exp(z / 2)):
        x = shorten(exact)
        flat, delta = x.ravel(), 1e-4
        case: dict[str, object] = {"chains": x.tolist()}
        for name, term in {"prior": -(flat**2) / 8, "likelihood": -abs(flat - 1)}.items():
            # What az.psens does, without its smoothing of the largest weights.
            case[name] = stats._powerscale_sens(
                flat,
                lower_weights=np.exp(term * (1 / (1 + delta) - 1)),
                upper_weights=np.exp(term * delta),
                delta=delta,
            )
        cases.append(case)
    return cases


def fit(rng: np.random.Generator, y: Array, design: Array) -> az.InferenceData:
    """Return exact regression draws, some repeated as a sampler's rejections are."""
    rows, columns = design.shape
    covariance = np.linalg.inv(design.T @ design)
    best = covariance @ design.T @ y
    squares = np.sum((y - design @ best) ** 2)
    sigma = np.sqrt(squares / rng.chisquare(rows - columns, size=(CHAINS, DRAWS, 1)))
    noise = rng.multivariate_normal(np.zeros(columns), covariance, (CHAINS, DRAWS))
    beta = best + sigma * noise
    for i in range(1, DRAWS):
        stay = rng.random(CHAINS) < 0.2
        beta[stay, i], sigma[stay, i] = beta[stay, i - 1], sigma[stay, i - 1]
    points = -0.5 * ((y - beta @ design.T) / sigma) ** 2 - np.log(sigma * 2.506628)
    return az.from_dict(posterior={"beta": shorten(beta)}, log_likelihood={"y": shorten(points)})


def models(rng: np.random.Generator) -> list[dict[str, object]]:
    """Return three regressions on data with an outlier, and their comparison."""
    a, b = rng.normal(size=(2, 14))
    y = a + b + 0.5 * rng.normal(size=14)
    y[0] += 5
    one = np.ones(14)
    designs = {"a": [one, a], "b": [one, b], "level": [one]}
    fits = {name: fit(rng, y, np.column_stack(d)) for name, d in designs.items()}
    table = az.compare(fits)
    cases: list[dict[str, object]] = []
    for name, data in fits.items():
        loo, waic = az.loo(data, pointwise=True), az.waic(data, pointwise=True)
        beta, points = data["posterior"]["beta"], data["log_likelihood"]["y"]
        cases.append(
            {
                "name": name,
                "loo": [loo["elpd_loo"], loo["se"], loo["p_loo"]],
                "waic": [waic["elpd_waic"], waic["se"], waic["p_waic"]],
                "pointwise": loo["loo_i"].values.tolist(),
                "k": loo["pareto_k"].values.tolist(),
                "compared": [float(table.loc[name, column]) for column in ("rank", "elpd_diff", "dse", "weight")],
                "beta": beta.values.transpose(2, 0, 1).tolist(),
                "points": points.values.reshape(CHAINS * DRAWS, -1).T.tolist(),
            }
        )
    return cases


def main() -> None:
    """Write the file."""
    if az.__version__ != "0.23.4":
        raise SystemExit(f"ArviZ is {az.__version__}; want 0.23.4")
    az.Numba.disable_numba()
    warnings.simplefilter("ignore", UserWarning)  # the outlier's k is meant to be high
    rng = np.random.default_rng(1)
    cases = {"sensitivities": sensitivities(rng), "models": models(rng)}
    Path(__file__).with_name("arviz_checks.json").write_text(
        json.dumps(cases, separators=(",", ":"), allow_nan=False) + "\n"
    )


if __name__ == "__main__":
    main()
