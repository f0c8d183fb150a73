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

import unseen

FOLDED = {"linreg", "kidiq", "diamonds", "ark", "radon"}
FURTHER = {"robust", "negbin_hierarchy", "volatility", "ordinal", "survival", "scalar_loop"}
SPEED = "ess_per_core_second"
MOST_RHAT = 1.05  # beyond it a peer's ESS means little, as for Kurumi's verdict


@dataclass
class Row:
    case: str
    kurumi: dict[str, Any]
    portable: float  # 0 if it was not measured
    peers: dict[str, float]  # each at its better metric; 0 if both were unreliable

    def best(self) -> float:
        return max(self.peers.get("cmdstan", 0), self.peers.get("numpyro", 0))

    def has_ratio(self) -> bool:
        return self.best() > 0 and self.kurumi["verdict"] != "unreliable"

    def ratio(self) -> float:
        return float(self.kurumi[SPEED] / self.best())

    def portable_ratio(self) -> float:
        return self.portable / self.best()


def read(folder: Path) -> list[Row]:
    def lines(name: str) -> list[dict[str, Any]]:
        path = folder / f"{name}.jsonl"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    portable = {line["case"]: line[SPEED] for line in lines("portable")}
    rows = {line["case"]: Row(line["case"], line, portable.get(line["case"], 0), {}) for line in lines("kurumi")}
    for peer in ("cmdstan", "numpyro", "pymc"):
        for line in lines(peer):
            if row := rows.get(line["case"]):
                row.peers[peer] = max(row.peers.get(peer, 0), line[SPEED] if line["max_rhat"] <= MOST_RHAT else 0)
    return list(rows.values())


def figure(value: float | None) -> str:
    return f"{float(f'{value:.3g}'):,.10g}" if value else ""


def times(ratio: float) -> str:
    return f"{figure(ratio)}×" if ratio else ""


def print_table(rows: list[Row]) -> None:
    print("| Case | Kurumi | CmdStan | NumPyro | PyMC | Ratio | Portable ratio | Gradient, ns | ESS per gradient |")
    print("| --- |" + " ---: |" * 8)
    for row in rows:
        cells = [
            f"`{row.case}`", figure(row.kurumi[SPEED]),
            *(figure(row.peers.get(peer)) for peer in ("cmdstan", "numpyro", "pymc")),
            f"**{times(row.ratio())}**", times(row.portable_ratio()),
            figure(row.kurumi["gradient_nanoseconds"]), figure(row.kurumi["ess_per_gradient"]),
        ]
        print("| " + " | ".join(cells) + " |")


def print_unseen(rows: list[Row]) -> None:
    print("| Case | Kurumi, core-seconds | Verdict | Kurumi | CmdStan | Stan program | Ratio |")
    print("| --- | ---: | --- | ---: | ---: | --- | ---: |")
    for row in rows:
        stan = row.peers.get("cmdstan")
        cells = [
            f"`{row.case}`", figure(row.kurumi["core_seconds"]), row.kurumi["verdict"], figure(row.kurumi[SPEED]),
            "unreliable" if stan == 0 else figure(stan), "tuned" if row.case in unseen.TUNED else "published",
            f"**{times(row.ratio())}**" if row.has_ratio() else "",
        ]
        print("| " + " | ".join(cells) + " |")


def print_means(groups: dict[str, list[Row]]) -> None:
    print("| Geometric mean | Cases | Ratio | Portable ratio |\n| --- | ---: | ---: | ---: |")
    for name, group in groups.items():
        if rows := [row for row in group if row.has_ratio()]:
            portable = geometric_mean(map(Row.portable_ratio, rows)) if all(row.portable for row in rows) else 0
            print(f"| {name} | {len(rows)} | {times(geometric_mean(map(Row.ratio, rows)))} | {times(portable)} |")


def draw(groups: dict[str, list[Row]], path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "kurumi", "font.family": "sans-serif"})
    rows = [row for group in groups.values() for row in group]
    chart, axes = plt.subplots(figsize=(7.5, 1.4 + 0.27 * len(rows)), layout="constrained")
    for (name, group), colour in zip(groups.items(), ["#0072B2", "#009E73", "#E69F00"], strict=True):
        bars = axes.barh([r.case for r in group], [r.ratio() - 1 for r in group], left=1, color=colour, label=name)
        axes.bar_label(bars, [times(r.ratio()) for r in group], padding=3)
    axes.scatter([r.portable_ratio() for r in rows], [r.case for r in rows], marker="|", c="black", label="Portable path")
    axes.set(xscale="log", xlim=(1, 2 * max(r.ratio() for r in rows)), ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlabel("ESS per core-second over the better of CmdStan and NumPyro")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.spines[["top", "right"]].set_visible(False)
    chart.legend(loc="outside upper center", ncols=4, frameon=False)
    chart.savefig(path, metadata={"Date": None})


def main(folder: str) -> None:
    rows = read(Path(folder))
    others = [r for r in rows if r.case in unseen.CASES]
    rows = [r for r in rows if r.case not in unseen.CASES]
    for row in rows:
        if not row.has_ratio():
            print(f"{row.case} has no ratio: Kurumi is unreliable, or no peer has a reliable result\n")
    rows = [r for r in rows if r.has_ratio()]
    groups = {
        "Folded": [r for r in rows if r.case in FOLDED],
        "Not folded": [r for r in rows if r.case not in FOLDED | FURTHER],
        "Further models": [r for r in rows if r.case in FURTHER],
    }
    if rows:
        print_table([row for group in groups.values() for row in group])
        print()
        draw(groups, Path(folder) / "ratios.svg")
    if others:
        print_unseen(others)
        print()
    print_means({
        "Core cases": groups["Folded"] + groups["Not folded"], **groups,
        "Unseen": others, "Unseen, against tuned programs": [r for r in others if r.case in unseen.TUNED],
    })


if __name__ == "__main__":
    main(*sys.argv[1:])
