"""Time ArviZ's LOO on the job of BenchmarkLOO in package predict: 100,000 rows and 4,000 draws of a regression.

    taskset -c 0 python measure_loo.py [ROWS]

ArviZ is handed the log likelihood, which Kurumi's time includes computing. It needs about 16 GB for all the rows;
its time is linear in them, so fewer will do on a small machine.
"""

import json
import resource
import sys
import time

import arviz
import numpy as np

CHAINS, DRAWS, COLUMNS = 4, 1000, 5


def regression(rows: int) -> arviz.InferenceData:
    """Return draws from the large-sample posterior of a regression, with their log likelihood."""
    rng = np.random.default_rng(1)
    x = np.column_stack([np.ones(rows), rng.normal(size=(rows, COLUMNS))])
    y = x[:, 1:].sum(axis=1) + rng.normal(size=rows)
    covariance = np.linalg.inv(x.T @ x)
    beta = rng.multivariate_normal(covariance @ x.T @ y, covariance, (CHAINS, DRAWS))
    sigma = np.sqrt(rows / rng.chisquare(rows, (CHAINS, DRAWS, 1)))
    points = beta @ x.T  # in place from here on, to spare memory
    points -= y
    points /= sigma
    points *= points
    points /= -2
    points -= np.log(sigma * np.sqrt(2 * np.pi))
    return arviz.from_dict(posterior={"beta": beta, "sigma": sigma}, log_likelihood={"y": points})


def main() -> None:
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    arviz.loo(regression(100))  # lets Numba compile, where it is installed
    data = regression(rows)
    start = time.process_time()
    arviz.loo(data, pointwise=True)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    print(json.dumps({"rows": rows, "core_seconds": seconds, "per_100000_rows": seconds * 1e5 / rows, "peak_mb": peak}))


if __name__ == "__main__":
    main()
