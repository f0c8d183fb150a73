package suite

// Unseen returns 28 of posteriordb's posteriors, which are no part of the headline
// figure. All their data are in posteriordb.
//
// The references of the first nine are worked out from the reference draws of
// posteriordb (github.com/stan-dev/posteriordb, by the Stan developers, BSD 3-Clause).
func Unseen() []Case {
	return []Case{
		{"lotka_volterra", lotkaVolterra, "hudson_lynx_hare", nil},
		{"arma", arma, "arma", nil},
		{"hmm_drive", basketballDrive, "bball_drive_event_0", nil},
		{"gp_regr", marginalGP, "gp_pois_regr", nil},
		{"blr", correlatedRegression, "sblrc", nil},
		{"earnings", earnings, "earnings", nil},
		{"kilpisjarvi", kilpisjarvi, "kilpisjarvi_mod", nil},
		{"mesquite", mesquite, "mesquite", nil},
		{"nes", partyIdentification, "nes1992", nil},

		{"dogs", dogs, "dogs", nil},
		{"dugongs", dugongs, "dugongs_data", nil},
		{"ovarian", horseshoe, "ovarian", nil},
		{"surgical", surgical, "surgical_data", nil},
		{"seeds", seeds, "seeds_data", nil},
		{"rats", rats, "rats_data", nil},
		{"pilots", pilots, "pilots", nil},
		{"loss_curves", lossCurves, "loss_curves", nil},
		{"election88", election, "election88", nil},
		{"lsat", rasch, "lsat_data", nil},
		{"latent_reg_irt", latentRegression, "fims_Aus_Jpn_irt", nil},
		{"hier_2pl", correlatedItems, "sat", nil},
		{"m0", constantCapture, "M0_data", nil},
		{"mth", varyingCapture, "Mth_data", nil},
		{"prophet", prophet, "rstan_downloads", nil},
		{"uk_drivers", levelAndSeason, "uk_drivers", nil},
		{"accel_gp", accelerationGP, "mcycle_gp", nil},
		{"accel_splines", accelerationSplines, "mcycle_splines", nil},
		{"bym2", bym2, "traffic_accident_nyc", nil},
	}
}
