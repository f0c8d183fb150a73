"""Records CmdStan's results for the expressions of functions.txt, in place.

CMDSTAN names its folder, and any arguments go to make. Its checks of sizes must be on.
"""

import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
PARAMETER = re.compile(r"\d+\.\d+")
lines = (HERE / "functions.txt").read_text().splitlines()
cases = {i: line.split(" => ")[0] for i, line in enumerate(lines) if line and not line.startswith("#")}


def of_parameters(expression: str) -> str:
    places = iter(range(1, 1000))
    return PARAMETER.sub(lambda _: f"x[{next(places)}]", expression)


with tempfile.TemporaryDirectory() as folder:
    path = pathlib.Path(folder)
    # In functions of their own the expressions are compiled far fewer times than in a block.
    names = {i: f"case{i}" + "_jacobian" * ("_jacobian" in e) for i, e in cases.items()}
    (path / "all.stan").write_text(
        "functions {\n" + (HERE / "functions.stan").read_text()
        + "".join(f"real {names[i]}(vector x) {{ return weigh({of_parameters(e)}); }}\n" for i, e in cases.items())
        + "}\ndata { int which; int n; }\nparameters { vector[n] x; }\ntransformed parameters {\nreal result;\n"
        + "".join(f"if (which == {i}) result = {name}(x);\n" for i, name in names.items())
        + "}\nmodel { target += result; }\n"
    )
    make = ["make", "-s", "O=0", "STANCFLAGS=--O0", *sys.argv[1:], "-C", os.environ["CMDSTAN"]]
    subprocess.run([*make, str(path / "all")], check=True)
    for i, expression in cases.items():
        point = [float(x) for x in PARAMETER.findall(expression)] or [0.0]
        (path / "data.json").write_text(json.dumps({"which": i, "n": len(point)}))
        (path / "point.json").write_text(json.dumps({"params_r": point}))
        command = "./all log_prob unconstrained_params=point.json data file=data.json output file=out.csv sig_figs=14"
        run = subprocess.run(command.split(), cwd=path, capture_output=True)
        result = "error" if run.returncode else (path / "out.csv").read_text().splitlines()[-1].replace(",", " ")
        lines[i] = f"{expression} => {result.replace('-nan', 'nan')}"
(HERE / "functions.txt").write_text("\n".join(lines) + "\n")
