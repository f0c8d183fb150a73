"""Print Kurumi's ratios over the better peer as a Markdown table, and draw them.

usage: compare.py RESULTS_DIR   (reads its *.jsonl files, and writes ratios.svg there)
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import matplotlib.pyplot as plt

FOLDED = {"linreg", "kidiq", "diamonds", "ark", "radon"}
FURTHER = {"robust", "negbin_hierarchy", "volatility", "ordinal", "survival", "scalar_loop"}
SPEED = "ess_per_core_second"


@dataclass
class Row:
    case: str
    kurumi: dict[str, Any]
    portable: float
    peers: dict[str, float]  # each at its better metric

    def best(self) -> float:
        return max(self.peers.get("cmdstan", 0), self.peers.get("numpyro", 0))

    def ratio(self) -> float:
        return float(self.kurumi[SPEED] / self.best())

    def portable_ratio(self) -> float:
        return self.portable / self.best()


def read(folder: Path) -> list[Row]:
    def lines(name: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in (folder / f"{name}.jsonl").read_text().splitlines()]

    portable = {line["case"]: line[SPEED] for line in lines("portable")}
    rows = {line["case"]: Row(line["case"], line, portable[line["case"]], {}) for line in lines("kurumi")}
    for peer in ("cmdstan", "numpyro", "pymc"):
        for line in lines(peer):
            peers = rows[line["case"]].peers
            peers[peer] = max(peers.get(peer, 0), line[SPEED])
    return list(rows.values())


def figure(value: float | None) -> str:
    return "" if value is None else f"{float(f'{value:.3g}'):,.10g}"


def print_table(rows: list[Row]) -> None:
    print("| Case | Kurumi | CmdStan | NumPyro | PyMC | Ratio | Portable ratio | Gradient, ns | ESS per gradient |")
    print("| --- |" + " ---: |" * 8)
    for row in rows:
        cells = [
            f"`{row.case}`", figure(row.kurumi[SPEED]),
            *(figure(row.peers.get(peer)) for peer in ("cmdstan", "numpyro", "pymc")),
            f"**{figure(row.ratio())}×**", f"{figure(row.portable_ratio())}×",
            figure(row.kurumi["gradient_nanoseconds"]), figure(row.kurumi["ess_per_gradient"]),
        ]
        print("| " + " | ".join(cells) + " |")


def draw(groups: dict[str, list[Row]], path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "kurumi", "font.family": "sans-serif"})
    rows = [row for group in groups.values() for row in group]
    chart, axes = plt.subplots(figsize=(7.5, 1.4 + 0.27 * len(rows)), layout="constrained")
    for (name, group), colour in zip(groups.items(), ["#0072B2", "#009E73", "#E69F00"], strict=True):
        bars = axes.barh([r.case for r in group], [r.ratio() - 1 for r in group], left=1, color=colour, label=name)
        axes.bar_label(bars, [f"{figure(r.ratio())}×" for r in group], padding=3)
    axes.scatter([r.portable_ratio() for r in rows], [r.case for r in rows], marker="|", c="black", label="Portable path")
    axes.set(xscale="log", xlim=(1, 2 * max(r.ratio() for r in rows)), ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlabel("ESS per core-second over the better of CmdStan and NumPyro")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.spines[["top", "right"]].set_visible(False)
    chart.legend(loc="outside upper center", ncols=4, frameon=False)
    chart.savefig(path, metadata={"Date": None})


def main(folder: str) -> None:
    rows = read(Path(folder))
    groups = {
        "Folded": [r for r in rows if r.case in FOLDED],
        "Not folded": [r for r in rows if r.case not in FOLDED | FURTHER],
        "Further models": [r for r in rows if r.case in FURTHER],
    }
    print_table([row for group in groups.values() for row in group])
    print("\n| Geometric mean | Cases | Ratio | Portable ratio |\n| --- | ---: | ---: | ---: |")
    for name, group in {"Core cases": groups["Folded"] + groups["Not folded"], **groups}.items():
        if group:
            means = (geometric_mean(map(ratio, group)) for ratio in (Row.ratio, Row.portable_ratio))
            print(f"| {name} | {len(group)} | " + " | ".join(f"{figure(mean)}×" for mean in means) + " |")
    draw(groups, Path(folder) / "ratios.svg")


if __name__ == "__main__":
    main(*sys.argv[1:])
