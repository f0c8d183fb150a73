package library

func init() {
	section(func() {
		leaveOut("to_complex get_real get_imag arg conj norm polar proj fft fft2 inv_fft inv_fft2 "+
			"eigenvalues eigenvectors eigendecompose complex_schur_decompose complex_schur_decompose_t complex_schur_decompose_u",
			"it works on complex numbers")
		leaveOut("dae dae_tol", "there is no solver for differential-algebraic equations")
		const laplace = "there is no embedded Laplace approximation; declare the latent values as parameters"
		leaveOut("generate_laplace_options laplace_marginal laplace_marginal_tol laplace_latent_rng laplace_latent_tol_rng", laplace)
		for _, family := range []string{"bernoulli_logit", "poisson_log", "neg_binomial_2_log"} {
			for _, variant := range []string{family, "tol_" + family} {
				leaveOut("laplace_marginal_"+variant+"_lpmf laplace_latent_"+variant+"_rng", laplace)
			}
		}
	})
}
