"""Runs cmdstanpy, ArviZ and Prophet on the folder that CMDSTAN names. Expected values are closed forms."""

import logging
import os
import shutil
import tempfile
import unittest
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import Any

import arviz
import cmdstanpy
import numpy as np
import pandas as pd
from cmdstanpy import CmdStanModel
from numpy.testing import assert_allclose
from prophet import Prophet
from scipy import stats

HERE = Path(__file__).parent
WORK = Path(tempfile.mkdtemp())
DATA = {"N": 4, "y": [1.0, 2.0, 3.0, 2.0], "missing": np.nan, "ceiling": np.inf}
GRID = np.array([[11, 12, 13], [21, 22, 23]])
POINT = {"grid": GRID + 0.1, "mu": 1.5, "rate": 3.0, "shares": [0.2, 0.3, 0.5]}
QUIET = {"data": DATA, "seed": 1, "show_progress": False}


def tearDownModule() -> None:
    shutil.rmtree(WORK)


def build(source: str, name: str, **options: Any) -> CmdStanModel:
    path = WORK / f"{name}.stan"
    path.write_text(source)
    return CmdStanModel(stan_file=path, stanc_options={"include-paths": str(HERE)}, **options)


class Clients(unittest.TestCase):
    model: CmdStanModel
    fit: cmdstanpy.CmdStanMCMC

    @classmethod
    def setUpClass(cls) -> None:
        cmdstanpy.utils.get_logger().setLevel(logging.WARNING)
        cls.model = build((HERE / "known.stan").read_text(), "known")
        cls.fit = cls.model.sample(**QUIET)

    def check_draws(self, variable: Callable[[str], Any], tolerance: float = 0.05) -> None:
        assert_allclose(variable("grid").mean(axis=0), GRID, atol=tolerance)
        assert_allclose(variable("mu").mean(), 2, atol=2 * tolerance)
        assert_allclose(variable("mu").std(), 0.5, atol=2 * tolerance)
        assert_allclose(variable("shares").mean(axis=0), [0.2, 0.3, 0.5], atol=tolerance / 5)
        assert_allclose(variable("half"), variable("mu") / 2, rtol=1e-6)
        self.assertTrue((variable("noticed") == 1).all())

    def test_first_example(self) -> None:
        folder = os.path.join(cmdstanpy.cmdstan_path(), "examples", "bernoulli")
        model = CmdStanModel(stan_file=os.path.join(folder, "bernoulli.stan"))
        fit = model.sample(data=os.path.join(folder, "bernoulli.data.json"), seed=1)
        assert_allclose(fit.summary().loc["theta", "Mean"], 0.25, atol=0.015)
        self.assertEqual(fit.draws_xr().theta.shape, (4, 1000))
        self.assertEqual((fit.metric_type, fit.inv_metric.shape, fit.step_size.shape), ("diag_e", (4, 1), (4,)))

    def test_sample(self) -> None:
        self.check_draws(self.fit.stan_variable)
        self.assertIn("kurumi_version", self.fit.metadata.cmdstan_config)
        self.assertEqual(list(self.model.src_info()["parameters"]), ["grid", "mu", "rate", "shares"])
        assert_allclose(self.fit.inv_metric.mean(axis=0)[:7], [0.01, 0.01, 0.04, 0.04, 0.09, 0.09, 0.25], rtol=0.25)
        self.assertTrue(all(0 < chain["sampling"] < chain["total"] for chain in self.fit.time))

    def test_summary_and_arviz(self) -> None:
        ours = self.fit.summary(percentiles=(10, 50))
        converted = arviz.from_cmdstanpy(self.fit, log_likelihood="log_lik")
        assert_allclose(ours.loc["mu", "ESS_bulk"], arviz.ess(converted, var_names="mu")["mu"], rtol=0.01)
        assert_allclose(ours.loc["grid[2,1]", "10%"], np.quantile(self.fit.stan_variable("grid")[:, 1, 0], 0.1), rtol=1e-5)
        self.assertEqual(int(converted.sample_stats["diverging"].sum()), 0)
        self.assertIn("no problems detected", self.fit.diagnose())

    def test_chains_in_one_process(self) -> None:
        threaded = build((HERE / "known.stan").read_text(), "threaded", cpp_options={"STAN_THREADS": True})
        fit = threaded.sample(
            **QUIET, chains=2, chain_ids=3, inits=[{"mu": 1}, POINT], thin=3, save_warmup=True, iter_warmup=200
        )
        self.assertEqual(fit.runset.num_procs, 1)
        self.assertEqual(fit.draws(inc_warmup=True).shape[:2], (67 + 334, 2))
        self.check_draws(fit.stan_variable)

    def test_given_metric(self) -> None:
        dense = self.model.sample(**QUIET, chains=2, metric="dense_e")
        tuned = self.model.sample(**QUIET, chains=2, inv_metric=list(dense.inv_metric))
        assert_allclose(tuned.inv_metric, dense.inv_metric, rtol=1e-6)
        frozen = self.model.sample(
            **QUIET,
            chains=2,
            inv_metric=list(tuned.inv_metric),
            step_size=0.5,
            adapt_engaged=False,
            iter_warmup=0,
            inits=POINT,
        )
        assert_allclose(frozen.method_variables()["stepsize__"], 0.5)
        self.check_draws(frozen.stan_variable)

    def test_fixed_param(self) -> None:
        fit = self.model.sample(**QUIET, fixed_param=True, inits=POINT, adapt_engaged=False)
        assert_allclose(fit.stan_variable("mu"), 1.5)
        assert_allclose(fit.summary().loc["y_new", "StdDev"], 1, atol=0.05)
        simulation = build("generated quantities { real u = uniform_rng(0, 1); }", "simulation")
        assert_allclose(simulation.sample(**QUIET).summary().loc["u", "Mean"], 0.5, atol=0.02)

    def test_optimize(self) -> None:
        assert_allclose(self.model.optimize(data=DATA).stan_variable("rate"), 1.9, rtol=1e-6)
        assert_allclose(self.model.optimize(data=DATA, jacobian=True, inits=POINT).stan_variable("rate"), 2, rtol=1e-6)

    def test_approximations(self) -> None:
        self.check_draws(self.model.laplace_sample(data=DATA, seed=1).stan_variable)
        pathfinder = self.model.pathfinder(data=DATA, seed=1)
        self.check_draws(pathfinder.stan_variable)
        self.check_draws(self.model.sample(**QUIET, inits=pathfinder.create_inits(seed=1)).stan_variable)

    def test_variational(self) -> None:
        fit = self.model.variational(data=DATA, seed=1)
        self.check_draws(lambda name: fit.stan_variable(name, mean=False))
        assert_allclose(fit.stan_variable("grid", mean=True), GRID, atol=0.01)
        self.assertEqual(self.model.variational(data=DATA, algorithm="fullrank", eta=0.5, adapt_engaged=False).eta, 0.5)
        with self.assertRaisesRegex(RuntimeError, "may not have converged"):
            self.model.variational(data=DATA, iter=5)

    def test_diagnose(self) -> None:
        assert_allclose(self.model.diagnose(inits=POINT, data=DATA)["finite_diff"][:2], [-10, -10], rtol=1e-5)

    def test_generate_quantities(self) -> None:
        quantities = self.model.generate_quantities(data=DATA, previous_fit=self.fit, seed=2)
        assert_allclose(quantities.stan_variable("log_lik"), self.fit.stan_variable("log_lik"), rtol=1e-6)
        assert_allclose((quantities.stan_variable("y_new") - self.fit.stan_variable("mu")).std(), 1, atol=0.05)

    def test_log_prob(self) -> None:
        result = self.model.log_prob(POINT, DATA).iloc[0]
        written = stats.norm.logpdf(0.1, 0, [0.1, 0.2, 0.3] * 2).sum() + stats.norm.logpdf(DATA["y"], 1.5).sum()
        written += stats.gamma.logpdf(3, 20, scale=0.1) + stats.dirichlet.logpdf(POINT["shares"], [20, 30, 50])
        assert_allclose(self.model.log_prob(POINT, DATA, jacobian=False)["lp__"], written, rtol=1e-7)
        assert_allclose(result[["g_grid.2.1", "g_grid.1.2", "g_mu", "g_rate"]], [-10, -2.5, 2, -10], rtol=1e-6)

    def test_unreliable_draws_are_kept(self) -> None:
        with self.assertLogs("cmdstanpy", logging.WARNING) as logs:
            fit = self.model.sample(**QUIET, chains=1, adapt_engaged=False, step_size=1e-4, max_treedepth=2)
        self.assertIn("unreliable", "".join(logs.output))
        self.assertEqual(len(fit.stan_variable("mu")), 1000)

    def test_refusals(self) -> None:
        with self.assertRaisesRegex(ValueError, "wrong.stan:1:"):
            build("model { x ~ normal(0, 1); }", "wrong")
        with self.assertRaisesRegex(RuntimeError, "window=10 is not supported by Kurumi"):
            self.model.sample(**QUIET, chains=1, adapt_metric_window=10)
        with self.assertRaisesRegex(RuntimeError, "y has"):
            self.model.sample(data=DATA | {"N": 5}, show_progress=False)

    def test_prophet(self) -> None:
        """Prophet's own optimiser stops short on the kinks of its prior, so it is also started from our mode."""
        random, days = np.random.default_rng(1), np.arange(730)
        trend = 20 + 0.02 * days - 0.03 * np.maximum(days - 400, 0)
        sales = trend + 3 * np.sin(days / 58.1) + (days % 7 > 4) + random.normal(size=730)
        history = pd.DataFrame({"ds": pd.date_range("2022-01-01", periods=730), "y": sales})

        def fit(model: CmdStanModel | None = None, **options: Any) -> tuple[Any, dict[str, Any]]:
            prophet = Prophet(uncertainty_samples=0)
            prophet.stan_backend.model = model or prophet.stan_backend.model
            prophet.fit(history, sig_figs=12, **options)
            return prophet.predict(prophet.make_future_dataframe(90))[
                "yhat"
            ], prophet.stan_backend.stan_fit.optimized_params_dict

        ours, our_mode = fit(build((resources.files("prophet") / "stan_model" / "prophet.stan").read_text(), "prophet"))
        start = {name: our_mode[name] for name in ("k", "m", "sigma_obs")}
        start |= {name: [v for key, v in our_mode.items() if key.startswith(name + "[")] for name in ("delta", "beta")}
        (theirs, their_mode), (newton, _) = fit(), fit(algorithm="Newton")
        restarted, restarted_mode = fit(inits=start, require_converged=False)
        gap, own_gap, stay = (np.abs(a - b).max() for a, b in ((ours, theirs), (newton, theirs), (ours, restarted)))
        gain = restarted_mode["lp__"] - their_mode["lp__"]
        print(f"Prophet: {gap=:.3g} from L-BFGS, whose {own_gap=:.3g} from Newton; {gain=:.3g} in log density; {stay=:.3g}")
        self.assertGreater(gain, 0)
        self.assertLess(stay, 1e-3)  # of the noise's sd


if __name__ == "__main__":
    unittest.main()
