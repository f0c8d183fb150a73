"""Time ArviZ's summary on the job of BenchmarkSummarize in package diagnostics: 4 × 1000 draws of 10,000 parameters.

    taskset -c 0 python measure_summary.py
"""

import json
import time

import arviz
import numpy as np

PARAMETERS, AUTOCORRELATION = 10_000, 0.3


def main() -> None:
    draws = np.random.default_rng(1).normal(size=(4, 1000, PARAMETERS))
    for t in range(1, draws.shape[1]):
        draws[:, t] += AUTOCORRELATION * draws[:, t - 1]
    arviz.Numba.disable_numba()  # its MCSE fails with Numba
    data = arviz.from_dict(posterior={"beta": draws})
    start = time.process_time()
    arviz.summary(data)
    print(json.dumps({"parameters": PARAMETERS, "core_seconds": time.process_time() - start}))


if __name__ == "__main__":
    main()
