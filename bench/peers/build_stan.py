"""Compile the Stan program of each case, unless it is up to date.

usage: build_stan.py DATA_DIR BUILD_DIR POSTERIORDB_DIR
"""

import sys

import cmdstanpy

import common
import measure_stan


def main(data_dir: str, build_dir: str, posteriordb: str) -> None:
    cmdstanpy.disable_logging()
    for case in common.load(data_dir):
        print("building", case, file=sys.stderr)
        measure_stan.build(case, measure_stan.program(case, posteriordb), build_dir)


if __name__ == "__main__":
    main(*sys.argv[1:])
