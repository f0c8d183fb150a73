#!/usr/bin/env bash
# Fits the torture suite with Kurumi and NumPyro, and prints their counts side by side.
#
#   bench/peers/torture.sh [-seeds N] [-costly N] [TARGET or KIND or SET...]
#
# It needs Go, and micromamba unless $PYTHON has NumPyro and ArviZ. The judged fits stay in $KURUMI_PEERS.
set -euo pipefail
home=$(realpath -m "${KURUMI_PEERS:-${XDG_CACHE_HOME:-$HOME/.cache}/kurumi/peers}")/torture
here=$(dirname "$(realpath "$0")")
mkdir -p "$home"
go build -C "$here" -o "$home/run" ../torture/run
"$home/run" -export "$@" >"$home/targets.jsonl"

python=${PYTHON:-$home/env/bin/python}
[ -n "${PYTHON:-}" ] || [ -x "$python" ] ||
  micromamba create -y -q -p "$home/env" --override-channels -c conda-forge python=3.12 numpyro arviz=0.23.4 >&2
export PYTHONDONTWRITEBYTECODE=1

"$python" "$here/torture_numpyro.py" <"$home/targets.jsonl" | "$home/run" -judge >"$home/numpyro.jsonl"
"$home/run" -json "$@" >"$home/kurumi.jsonl"
"$home/run" -from "$home/kurumi.jsonl" -peer "$home/numpyro.jsonl" "$@"
