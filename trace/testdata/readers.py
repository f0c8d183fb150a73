"""Reads Kurumi's files with ArviZ and cmdstanpy, and writes theirs, for readers_test.go."""

import json
import sys
import warnings
from collections.abc import Callable
from typing import Any

import arviz as az
import numpy as np
import xarray as xr

FIRST_LINE = az.__version__.startswith("0.")


def describe(array: Any, **more: Any) -> dict[str, Any]:
    """Values go as hexadecimal text, which is exact and has NaN."""
    values = np.asarray(array)
    return {
        "shape": values.shape,
        "type": values.dtype.name,
        "values": [float(v).hex() for v in values.ravel()],
        **more,
    }


def read_zarr(path: str) -> dict[str, Any]:
    data = az.from_zarr(path)
    groups = data.groups() if FIRST_LINE else list(data.children)
    arrays = {
        f"{group}/{name}": describe(
            array,
            dims=array.dims,
            name=array.attrs.get("long_name", name),
            labels={d: [str(v) for v in c.values] for d, c in array.coords.items()},
        )
        for group in groups
        for name, array in data[group].data_vars.items()
    }
    with warnings.catch_warnings(action="ignore"):
        means = az.summary(data, kind="stats", round_to="none")["mean"]
    return {"arrays": arrays, "attributes": data.attrs, "means": means.to_dict()}


def read_csv(*paths: str) -> dict[str, Any]:
    import cmdstanpy

    fit = cmdstanpy.from_csv(list(paths))
    assert isinstance(fit, cmdstanpy.CmdStanMCMC)
    kept = slice(-fit.num_draws_sampling, None)  # These include saved warm-up.
    method = {n: v[kept].T for n, v in fit.method_variables().items()}
    real = {n: v for n, v in fit.stan_variables().items() if v.dtype == np.float64}
    return {"arrays": {n: describe(v) for n, v in (real | method).items()}}


def write_foreign(path: str, codec: str) -> dict[str, Any]:
    """Saves counting numbers as ArviZ does: with its own codec, or with zlib.

    The statistics have nutpie's names and types.
    """
    import numcodecs

    sample = ("chain", "draw")
    counts = np.arange(10).reshape(2, 5)
    pairs = {
        "moment": np.array(["1999-12-31T23:59:59.000000001", "2020-01-01T04"], "M8[ns]"),
        "lag": np.array([1, 2], "m8[D]"),
        "flag": [False, True],
        "word": np.array(["", "b"], object),
        "twice": [7, 7],
    }
    posterior = xr.Dataset(
        {
            "effect": ((*sample, "city", "day"), np.arange(60.0).reshape(2, 5, 3, 2)),
            "wide": ((*sample, *pairs), np.ones((2, 5, 2, 2, 2, 2, 2), "f4")),
            "partly": (sample, np.where(counts < 5, 1, np.nan), {"loss": np.nan}),
        },
        {
            "city": ["Kyoto", "Paris, TX", "東京"],
            "day": np.array(["2020-01-01", "2020-01-08"], "M8[s]"),
            **pairs,
        },
    )
    posterior["partly"].encoding["chunks"] = (1, 5)
    stats = {
        "diverging": counts == 7,
        "maxdepth_reached": counts > 0,
        "depth": np.minimum(9 + counts, 10).astype("u8"),
        "logp": -1.0 * counts,
        "mean_tree_accept": counts / 8,
    }
    groups = {
        "posterior": posterior,
        "sample_stats": xr.Dataset({name: (sample, v) for name, v in stats.items()}),
    }
    if codec == "zlib":
        for group in groups.values():
            for array in group.variables.values():
                array.encoding["compressors"] = [numcodecs.Zlib()]
        groups["posterior"]["effect"].encoding["chunks"] = (1, 3, 2, 2)
    tree = xr.DataTree.from_dict(groups)
    with warnings.catch_warnings(action="ignore"):
        tree.to_zarr(path, zarr_format=None if codec == "default" else 2)
    return {}


def check_exports(*paths: str) -> dict[str, Any]:
    """Calls ArviZ's checks with no arguments. Means has each fit's elpd."""
    import matplotlib

    matplotlib.use("agg")
    fits = {path: az.from_zarr(path) for path in paths}
    with warnings.catch_warnings(action="ignore"):
        means = {path: float(az.loo(fit).elpd) for path, fit in fits.items()}
        assert len(az.compare(fits)) == len(fits)
        for fit in fits.values():
            az.plot_ppc_dist(fit)
            az.plot_ppc_rootogram(fit)
    arrays = {
        f"{group}/{name}": {"type": array.dtype.name}
        for fit in fits.values()
        for group in fit.children
        for name, array in fit[group].data_vars.items()
    }
    return {"arrays": arrays, "means": means}


def append_group(path: str) -> dict[str, Any]:
    """Adds predictions to a store, in place."""
    group = xr.Dataset({"y": ("row", [1.0, 2.0])}, attrs={"loss": float("nan")})
    with warnings.catch_warnings(action="ignore"):
        group.to_zarr(path, group="predictions", mode="a", zarr_format=2)
    return {}


def copy_store(path: str, copy: str) -> dict[str, Any]:
    """Opens a store and writes it anew, with its attributes and chunks."""
    data = az.from_zarr(path)
    # xarray would keep the labels' filter but change their type, and could not read that.
    for labels in data["posterior"].coords.values():
        labels.encoding.pop("filters", None)
    with warnings.catch_warnings(action="ignore"):
        data.to_zarr(copy, zarr_format=2)
    return {}


def run_stan(model: str, folder: str) -> dict[str, Any]:
    """Samples into folder/plain, and with saved warm-up into folder/warmup."""
    import cmdstanpy

    compiled = cmdstanpy.CmdStanModel(stan_file=model, cpp_options={"O": "0"})
    for name, thin in (("plain", 1), ("warmup", 3)):
        compiled.sample(
            chains=2,
            iter_warmup=100,
            iter_sampling=25,
            thin=thin,
            save_warmup=name == "warmup",
            seed=1,
            output_dir=f"{folder}/{name}",
            show_progress=False,
        )
    return {}


COMMANDS: dict[str, Callable[..., dict[str, Any]]] = {
    "zarr": read_zarr,
    "csv": read_csv,
    "foreign": write_foreign,
    "check": check_exports,
    "append": append_group,
    "copy": copy_store,
    "stan": run_stan,
}

if __name__ == "__main__":
    json.dump(COMMANDS[sys.argv[1]](*sys.argv[2:]), sys.stdout)
