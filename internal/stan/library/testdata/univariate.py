"""Writes univariate.jsonl from CmdStan: python univariate.py WORK_DIR > univariate.jsonl

Every call below becomes a branch of one Stan program, whose real arguments are
parameters. A line has the call, with its value and gradient, or "rejects" if
Stan throws. Some of Stan's derivatives are approximations, so those of the
functions in DIFFERENCED are taken from differences of its values. A derivative
is "NaN" at an edge or a kink. $CMDSTAN is CmdStan's folder.
"""

import json
import math
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

INF = math.inf
Call = tuple[str, str, list[Any]]  # a function, the types of its arguments, and their values

# Each family has the kinds and usual values of its variate and parameters, and more variates.
ALL, DENSITY = "density cdf lcdf lccdf", "density"
FAMILIES: list[tuple[str, str, list[float], list[float], str]] = [
    ("normal", "rrr", [0.3, -0.5, 1.5], [-7], ALL),
    ("std_normal", "r", [0.3], [-4], ALL),
    ("student_t", "rrrr", [0.3, 3.5, -0.5, 1.5], [-7], ALL),
    ("cauchy", "rrr", [0.3, -0.5, 1.5], [-7], ALL),
    ("double_exponential", "rrr", [0.3, -0.5, 1.5], [-7], ALL),
    ("logistic", "rrr", [0.3, -0.5, 1.5], [-7], ALL),
    ("gumbel", "rrr", [0.3, -0.5, 1.5], [-3], ALL),
    ("skew_normal", "rrrr", [0.3, -0.5, 1.5, -0.75], [-3], ALL),
    ("exp_mod_normal", "rrrr", [0.3, -0.5, 1.5, 0.75], [-4, 9], ALL),
    ("skew_double_exponential", "rrrr", [0.3, -0.5, 1.5, 0.25], [-7], ALL),
    ("lognormal", "rrr", [0.3, -0.5, 1.5], [7], ALL),
    ("exponential", "rr", [0.3, 1.5], [7], ALL),
    ("gamma", "rrr", [0.3, 2.5, 1.5], [7], ALL),
    ("chi_square", "rr", [0.3, 3.5], [7], ALL),
    ("inv_gamma", "rrr", [0.3, 2.5, 1.5], [7], ALL),
    ("inv_chi_square", "rr", [0.3, 3.5], [7], ALL),
    ("scaled_inv_chi_square", "rrr", [0.3, 3.5, 0.75], [7], ALL),
    ("weibull", "rrr", [0.3, 2.5, 1.5], [4], ALL),
    ("frechet", "rrr", [0.8, 2.5, 1.5], [7], ALL),
    ("rayleigh", "rr", [0.3, 1.5], [7], ALL),
    ("loglogistic", "rrr", [0.3, 1.5, 2.5], [7], "density cdf"),
    ("pareto", "rrr", [1.75, 1.5, 2.5], [1, 1.5], ALL),
    ("pareto_type_2", "rrrr", [1.75, 0.5, 1.5, 2.5], [0.25, 0.5], ALL),
    ("wiener", "rrrrr", [0.9, 1.5, 0.25, 0.4, 0.75], [0.25, 0.27, 6], DENSITY),
    ("wiener", "rrrrrr", [0.9, 1.5, 0.25, 0.4, 0.75, 0.6], [0.27, 6], DENSITY),
    ("beta", "rrr", [0.3, 2.5, 1.5], [1, 1.5], ALL),
    ("beta_proportion", "rrr", [0.3, 0.625, 4.5], [1, 1.5], "density lcdf lccdf"),
    ("uniform", "rrr", [0.3, -0.5, 1.5], [-0.5, 1.5, 2], ALL),
    ("von_mises", "rrr", [0.3, -0.5, 1.5], [-3, 3, 7], ALL),
    ("bernoulli", "ir", [1, 0.3], [2], ALL),
    ("bernoulli_logit", "ir", [1, 0.3], [2], DENSITY),
    ("binomial", "iir", [3, 8, 0.3], [8, 9], ALL),
    ("binomial_logit", "iir", [3, 8, 0.3], [8, 9], DENSITY),
    ("beta_binomial", "iirr", [3, 8, 2.5, 1.5], [8, 9], ALL),
    ("hypergeometric", "iiii", [3, 8, 6, 7], [1, 6, 7], DENSITY),
    ("discrete_range", "iii", [3, -2, 7], [-3, 7, 8], ALL),
    ("poisson", "ir", [3, 2.5], [12], ALL),
    ("poisson_log", "ir", [3, 0.3], [12], DENSITY),
    ("neg_binomial", "irr", [3, 2.5, 0.75], [12], ALL),
    ("neg_binomial_2", "irr", [3, 2.5, 0.75], [12], ALL),
    ("neg_binomial_2_log", "irr", [3, 0.3, 0.75], [12], DENSITY),
    ("beta_neg_binomial", "irrr", [3, 2.5, 4.5, 1.75], [12], ALL),
    ("yule_simon", "ir", [3, 2.5], [1, 12], ALL),
]

# Where the function has a limit, and Stan gives NaN, an error or rounding noise.
SKIPPED = [
    ("exp_mod_normal_lpdf", [-INF, -0.5, 1.5, 0.75]),
    ("poisson_log_lpmf", [0, -INF]),
    ("von_mises_lcdf", [0.3, -0.5, 0]),
    ("wiener_lpdf", [0.9, 1.5, 0.25, 0, 0.75]),
]
DIFFERENCED = ("cdf", "ordered_probit_lpmf")

EDGES: list[tuple[str, list[float]]] = [
    *[("bernoulli_lpmf", [y, p]) for y in (0, 1) for p in (0.0, 1.0)],
    *[("binomial_lpmf", [y, 8, p]) for y in (0, 3, 8) for p in (0.0, 1.0)],
    *[("bernoulli_logit_lpmf", [y, v]) for y in (0, 1) for v in (-INF, INF)],
    *[("poisson_log_lpmf", [y, v]) for y in (0, 3) for v in (-INF, INF)],
    ("binomial_lpmf", [0, 0, 0.3]),
    ("beta_binomial_lpmf", [0, 0, 2.5, 1.5]),
    ("beta_binomial_lcdf", [700, 2000, 2.5, 1.5]),
    ("poisson_lpmf", [0, 0]),
    ("poisson_lpmf", [3, INF]),
    *[(f"{f}_lpdf", [0, 0.5, 1.5]) for f in ("gamma", "weibull", "beta")],
    ("uniform_lpdf", [0.3, 1.5, 1.5]),
    ("discrete_range_lpmf", [3, 3, 3]),
    ("discrete_range_lpmf", [3, 4, 3]),
    ("von_mises_lpdf", [0.3, 9, 40]),
    ("von_mises_lcdf", [0.3, 9, 1.5]),
    ("von_mises_lcdf", [0.3, 0.5, 30]),
]


def scalar_calls() -> Iterator[Call]:
    kinds_of = {}
    for family, kinds, usual, more, functions in FAMILIES:
        types = ", ".join("int" if k == "i" else "real" for k in kinds)
        for function in functions.split():
            density = "lpmf" if kinds[0] == "i" else "lpdf"
            name = f"{family}_{density if function == 'density' else function}"
            kinds_of[name] = types
            variates = [usual[0], *more]
            if function != "cdf":
                variates += [0, -1] if kinds[0] == "i" else [0, -1, INF, -INF]
            for y in dict.fromkeys(variates):
                yield name, types, [y, *usual[1:]]
            for i in range(1, len(usual) if function in ("density", "lcdf") else 0):
                for edge in (0, -1):
                    yield name, types, [*usual[:i], edge, *usual[i + 1 :]]
    for name, args in EDGES:
        yield name, kinds_of[name], args


def container_calls() -> Iterator[Call]:
    v, w, cuts = [0.3, -1.25, 2], [0.5, 1.5, 0.75], [-1, 0.25, 1.5]
    x, b, row = [[0.5, -1], [1.5, 0.25], [-0.75, 2]], [0.4, -0.6], [0.5, -1]
    yield "normal_lpdf", "vector, real[], row_vector", [v, w, w]
    yield "normal_lpdf", "real, vector, real", [0.3, v, 1.5]
    yield "gamma_cdf", "vector, real, vector", [w, 2.5, w]
    yield "binomial_lccdf", "int[], int, vector", [[0, 3, 7], 8, [0.2, 0.3, 0.9]]
    yield "poisson_lpmf", "int[], real", [[], 2.5]
    yield "normal_cdf", "vector, real, real", [[], 0, 1]
    for y in [1, 3, 0, 4]:
        yield "categorical_lpmf", "int, vector", [y, [0.2, 0.3, 0.5]]
        yield "categorical_logit_lpmf", "int, vector", [y, v]
    for p in [[0, 0.5, 0.5], [0.2, 0.3, 0.4], [0.7, 0.5, -0.2]]:
        yield "categorical_lpmf", "int, vector", [1, p]
        yield "categorical_lpmf", "int, vector", [2, p]
    yield "categorical_lpmf", "int[], vector", [[3, 1, 3, 2], [0.2, 0.3, 0.5]]
    yield "categorical_logit_lpmf", "int[], vector", [[3, 1, 3, 2], v]
    for name in ["ordered_logistic_lpmf", "ordered_probit_lpmf"]:
        for y in range(6):
            yield name, "int, real, vector", [y, 0.3, cuts]
        yield name, "int, real, vector", [1, 0.3, v]
        yield name, "int[], vector, vector", [[4, 1, 2], v, cuts]
        yield name, "int[], vector, vector[]", [[3, 1, 2], v, [[-1, 0.5], [0, 1], [1, 3]]]
    # With a scalar eta, Stan 2.39 reads only the first outcome.
    yield "ordered_probit_lpmf", "int[], real, vector", [[4], 0.3, cuts]
    yield "ordered_probit_lpmf", "int[], real, vector[]", [[3], 0.3, [[-1, 0.5]]]
    for name, ys, last in [
        ("bernoulli_logit_glm_lpmf", [[1, 0, 1]], []),
        ("binomial_logit_glm_lpmf", [[1, 0, 4], [3, 2, 4]], []),
        ("poisson_log_glm_lpmf", [[1, 0, 4]], []),
        ("neg_binomial_2_log_glm_lpmf", [[1, 0, 4]], [1.5]),
    ]:
        many, one, end = "int[], " * len(ys), "int, " * len(ys), ", real" * len(last)
        yield name, f"{many}matrix, real, vector{end}", [*ys, x, 0.3, b, *last]
        yield name, f"{many}row_vector, vector, vector{end}", [*ys, row, v, b, *last]
        yield name, f"{one}matrix, vector, vector{end}", [*[y[0] for y in ys], x, v, b, *last]
    yield "normal_id_glm_lpdf", "vector, matrix, real, vector, real", [v, x, 0.3, b, 1.5]
    yield "normal_id_glm_lpdf", "real, matrix, vector, vector, vector", [0.3, x, v, b, w]
    yield "normal_id_glm_lpdf", "vector, row_vector, real, vector, vector", [v, row, 0.3, b, w]
    slopes = [[0.4, -0.6, 0.1], [1, 0.2, -0.3]]
    for outcome, kind in [([3, 1, 2], "int[]"), (2, "int")]:
        for design, shape in [(x, "matrix"), (row, "row_vector")]:
            yield "categorical_logit_glm_lpmf", f"{kind}, {shape}, vector, matrix", [outcome, design, v, slopes]
            yield "ordered_logistic_glm_lpmf", f"{kind}, {shape}, vector, vector", [outcome, design, b, cuts]


def flat(value: Any) -> list[float]:
    return [x for part in value for x in flat(part)] if isinstance(value, list) else [value]


def expression(call: Call) -> str:
    """The call in Stan, with its arguments taken in order from x and k."""
    name, types, args = call
    used = {"x": 0, "k": 0}

    def spell(kind: str, value: Any) -> str:
        source = "k" if kind.startswith("int") else "x"
        if kind == "vector[]":
            return "{" + ", ".join(spell("vector", part) for part in value) + "}"
        if kind == "matrix":
            return "[" + ", ".join(spell("row_vector", part) for part in value) + "]"
        start = used[source] + 1
        used[source] += len(flat(value))
        if not isinstance(value, list):
            return f"{source}[{start}]"
        piece = f"segment({source}, {start}, {len(value)})"
        return {"row_vector": f"{piece}'", "real[]": f"to_array_1d({piece})"}.get(kind, piece)

    first, *rest = map(spell, types.split(", "), args)
    return f"{name}({first} | {', '.join(rest)})" if rest else f"{name}({first})"


def spelled(value: Any) -> Any:
    """JSON has no infinities or NaN, so they are strings."""
    if isinstance(value, list):
        return [spelled(part) for part in value]
    return value if math.isfinite(value) else {INF: "Inf", -INF: "-Inf"}.get(value, "NaN")


def evaluate(work: Path, points: list[list[float]]) -> list[list[float]] | None:
    """The value and gradient at each point, or None if Stan throws."""
    (work / "point.json").write_text(json.dumps({"params_r": spelled(points)}))
    command = "./calls log_prob unconstrained_params=point.json data file=data.json output file=out.csv sig_figs=17"
    done = subprocess.run(command.split(), cwd=work, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        assert "Exception" in done.stdout + done.stderr, done.stderr
        return None
    rows = (work / "out.csv").read_text().split()[-len(points) :]
    return [[float(v) for v in row.split(",")] for row in rows]


def differenced(work: Path, x: list[float], i: int, claimed: float) -> float:
    """A derivative by central differences of the sixth order."""
    h = 1e-3 * max(abs(x[i]), 0.1)
    weights = {1: 45, -1: -45, 2: -9, -2: 9, 3: 1, -3: -1}
    rows = math.isfinite(h) and evaluate(work, [[*x[:i], x[i] + j * h, *x[i + 1 :]] for j in weights])
    if not rows:
        return math.nan
    slope = sum(w * row[0] for w, row in zip(weights.values(), rows, strict=True)) / (60 * h)
    return slope if abs(slope - claimed) < 1e-3 * (1e-3 + abs(slope)) else math.nan


def run(work: Path, branch: int, call: Call) -> dict[str, Any]:
    name, types, args = call
    numbers: dict[bool, list[float]] = {True: [], False: []}
    for kind, arg in zip(types.split(", "), args, strict=True):
        numbers[kind.startswith("int")] += flat(arg)
    k, x = [*numbers[True], 0], [*numbers[False], 0]
    (work / "data.json").write_text(json.dumps({"branch": branch, "K": len(k), "k": k, "N": len(x)}))
    line: dict[str, Any] = {"name": name, "types": types, "args": spelled(args)}
    rows = evaluate(work, [x])
    if rows is None:
        return line | {"rejects": True}
    value, *gradient, _ = rows[0]
    if name.endswith(DIFFERENCED) and math.isfinite(value):
        gradient = [differenced(work, x, i, slope) for i, slope in enumerate(gradient)]
    value, *gradient = (float(f"{v:.12g}") for v in [value, *gradient])
    return line | {"value": spelled(value), "gradient": spelled(gradient)}


def main() -> None:
    work = Path(sys.argv[1]).resolve()
    calls = [c for c in [*scalar_calls(), *container_calls()] if (c[0], c[2]) not in SKIPPED]
    branches = sorted({expression(call) for call in calls})
    program = "data { int branch, K, N; array[K] int k; }\nparameters { vector[N] x; }\nmodel {\n"
    program += "".join(f"  if (branch == {i}) target += {text};\n" for i, text in enumerate(branches)) + "}\n"
    source = work / "calls.stan"
    if not source.exists() or source.read_text() != program:
        source.write_text(program)
    subprocess.run(["make", "-C", os.environ["CMDSTAN"], "O=0", work / "calls"], stdout=sys.stderr, check=True)
    for call in calls:
        print(json.dumps(run(work, branches.index(expression(call)), call), separators=(",", ":")))


if __name__ == "__main__":
    main()
