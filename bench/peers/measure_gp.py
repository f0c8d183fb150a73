"""Time JAX's gradient of the Gaussian process that `go test ./gp -bench MarginalGradient/2000` times.

usage: taskset -c 0 python measure_gp.py
"""

import timeit

import jax
import jax.numpy as jnp
import numpy as np
import numpyro

X = np.linspace(0, 20, 2000)


def log_density(free: jax.Array) -> jax.Array:
    amplitude, length, noise = jnp.exp(free)
    scaled = np.sqrt(3) * np.abs(X[:, None] - X) / length
    factor = jnp.linalg.cholesky(amplitude**2 * (1 + scaled) * jnp.exp(-scaled) + noise**2 * jnp.eye(len(X)))
    white = jax.scipy.linalg.solve_triangular(factor, X, lower=True)
    return -white @ white / 2 - jnp.log(jnp.diagonal(factor)).sum()


if __name__ == "__main__":
    numpyro.enable_x64()
    gradient, point = jax.jit(jax.value_and_grad(log_density)), jnp.zeros(3)
    print(f"{1000 * min(timeit.repeat(lambda: jax.block_until_ready(gradient(point)), number=1, repeat=4)):.0f} ms")
