"""The unseen cases, and their programs in posteriordb for those that have none of ours in stan/."""

import re
from pathlib import Path

# The ten that Kurumi's first release was slowest on have tuned programs.
TUNED = {
    "ovarian", "bym2", "uk_drivers", "accel_splines", "hier_2pl",
    "election88", "accel_gp", "latent_reg_irt", "lotka_volterra", "prophet",
}

# The references of these are from posteriordb's draws.
PUBLISHED_REFERENCES = {
    "lotka_volterra", "arma", "hmm_drive", "gp_regr", "blr", "earnings", "kilpisjarvi", "mesquite", "nes",
}

# Each other case's program and, if a reference is made from it, our names for its parameters.
PROGRAMS: dict[str, tuple[str, dict[str, str]]] = {
    "arma": ("arma11", {}),
    "hmm_drive": ("hmm_drive_0", {}),
    "gp_regr": ("gp_regr", {}),
    "blr": ("blr", {}),
    "earnings": ("earn_height", {}),
    "kilpisjarvi": ("kilpisjarvi", {}),
    "mesquite": ("logmesquite", {}),
    "nes": ("nes", {}),
    "dogs": ("dogs", {}),
    "dugongs": ("dugongs_model", {"alpha": "adult", "beta": "growth", "lambda": "decay", "tau": "precision"}),
    "surgical": ("surgical_model", {"mu": "level", "sigmasq": "variance", "b": "logit"}),
    "seeds": ("seeds_model", {}),
    "rats": ("rats_model", {
        "alpha": "level", "beta": "slope", "mu_alpha": "loc[1]", "mu_beta": "loc[2]",
        "sigma_alpha": "spread[1]", "sigma_beta": "spread[2]", "sigma_y": "noise",
    }),
    "pilots": ("pilots", {}),
    "loss_curves": ("losscurve_sislob", {
        "omega": "shape", "theta": "scale", "LR": "ratio", "mu_LR": "loc", "sd_LR": "spread", "loss_sd": "noise",
    }),
    "lsat": ("lsat_model", {"alpha": "difficulty", "theta": "z", "beta": "spread"}),
    "m0": ("M0_model", {"omega": "present", "p": "detection"}),
    "mth": ("Mth_model", {"omega": "present", "mean_p": "detection", "sigma": "spread", "eps_raw": "z"}),
}

CASES = TUNED | PROGRAMS.keys()


def published_program(case: str, posteriordb: str) -> str:
    """Return a published program, changed so that it writes only its parameters."""
    if case not in PROGRAMS:
        raise SystemExit(f"the peers have no case {case}")
    text = (Path(posteriordb) / "posterior_database" / "models" / "stan" / f"{PROGRAMS[case][0]}.stan").read_text()
    text = re.sub(r"^generated quantities \{.*?^\}", "", text, flags=re.M | re.S)
    # Transformed parameters become locals of the model block, which take no constraints.
    return re.sub(
        r"^transformed parameters \{(.*?)^\}.*?^model \{",
        lambda block: "model {" + re.sub(r"<(lower|upper) *=[^>]*>", "", block[1]).replace("simplex[", "vector["),
        text,
        flags=re.M | re.S,
    )


def our_name(case: str, column: str) -> str:
    """Return what the Go model calls a column of the published program's draws."""
    variable, bracket, index = column.partition("[")
    names = PROGRAMS[case][1] if case in PROGRAMS else {}
    return names.get(variable, variable) + bracket + index
