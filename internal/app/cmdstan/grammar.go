package cmdstan

import "math"

// grammar returns CmdStan's arguments, with their defaults.
func grammar() *argument {
	return group("",
		choice("method", "sample",
			sampleArguments(),
			group("optimize",
				choice("algorithm", "lbfgs",
					group("bfgs", searchArguments()...),
					group("lbfgs", append(searchArguments(), count("history_size", "5", 1).frozen(ownSearch))...),
					group("newton")),
				boolean("jacobian", "false"),
				count("iter", "2000", 1),
				boolean("save_iterations", "false").frozen("it keeps only the last point")),
			group("variational",
				choice("algorithm", "meanfield", group("meanfield"), group("fullrank")),
				count("iter", "10000", 1),
				count("grad_samples", "1", 1),
				count("elbo_samples", "100", 1),
				number("eta", "1"),
				group("adapt", boolean("engaged", "true"), count("iter", "50", 1)),
				number("tol_rel_obj", "0.01"),
				count("eval_elbo", "100", 1),
				count("output_samples", "1000", 1)),
			group("diagnose", choice("test", "gradient", group("gradient", number("epsilon", "1e-06"), number("error", "1e-06")))),
			group("generate_quantities", text("fitted_params", ""), count("num_chains", "1", 1)),
			group("pathfinder", append(searchArguments(),
				count("history_size", "20", 1),
				count("num_psis_draws", "1000", 1),
				count("num_paths", "4", 1),
				boolean("save_single_paths", "false").frozen("with psis_resample=false the one file has the draws of each path in turn"),
				boolean("psis_resample", "true"),
				boolean("calculate_lp", "true"),
				count("max_lbfgs_iters", "1000", 1),
				count("num_draws", "1000", 1),
				count("num_elbo_draws", "25", 1))...),
			group("log_prob", text("unconstrained_params", ""), text("constrained_params", ""), boolean("jacobian", "true")),
			group("laplace", text("mode", ""), boolean("jacobian", "true"), count("draws", "1000", 1), boolean("calculate_lp", "true"))),
		whole("id", "1", 0, 1<<22),
		group("data", text("file", "")),
		text("init", "2"),
		group("random", whole("seed", "-1", -1, math.MaxUint32)),
		group("output",
			text("file", "output.csv"),
			text("diagnostic_file", "").frozen("its sampler does not move in CmdStan's coordinates"),
			count("refresh", "100", 0),
			whole("sig_figs", "8", -1, 18),
			text("profile_file", "profile.csv"),
			boolean("save_cmdstan_config", "false")),
		whole("num_threads", "1", -1, math.MaxInt32),
		group("opencl").frozen("it runs on the processor alone"))
}

func sampleArguments() *argument {
	const ownWarmup = "its warm-up has another schedule"
	return group("sample",
		count("num_samples", "1000", 0),
		count("num_warmup", "1000", 0),
		boolean("save_warmup", "false"),
		count("thin", "1", 1),
		group("adapt",
			boolean("engaged", "true"),
			number("gamma", "0.05").frozen(ownWarmup),
			number("delta", "0.8"),
			number("kappa", "0.75").frozen(ownWarmup),
			number("t0", "10").frozen(ownWarmup),
			count("init_buffer", "75", 0).frozen(ownWarmup),
			count("term_buffer", "50", 0).frozen(ownWarmup),
			count("window", "25", 0).frozen(ownWarmup),
			boolean("save_metric", "false")),
		choice("algorithm", "hmc",
			group("hmc",
				choice("engine", "nuts",
					group("static").frozen("use nuts"),
					group("nuts", count("max_depth", "10", 1))),
				choice("metric", "diag_e", group("unit_e"), group("diag_e"), group("dense_e")),
				text("metric_file", ""),
				number("stepsize", "1"),
				number("stepsize_jitter", "0").frozen("it halves a step where the curvature calls for that")),
			group("fixed_param")),
		whole("num_chains", "1", 1, 1<<16))
}

const ownSearch = "its search measures the curvature, and stops within 1e-8 posterior standard deviations of the mode"

// searchArguments are those of CmdStan's BFGS.
func searchArguments() []*argument {
	return []*argument{
		number("init_alpha", "0.001").frozen(ownSearch),
		number("tol_obj", "1e-12").frozen(ownSearch),
		number("tol_rel_obj", "10000").frozen(ownSearch),
		number("tol_grad", "1e-08").frozen(ownSearch),
		number("tol_rel_grad", "10000000").frozen(ownSearch),
		number("tol_param", "1e-08").frozen(ownSearch),
	}
}
