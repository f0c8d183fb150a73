#!/usr/bin/env bash
# Installs CmdStan, NumPyro and PyMC from conda-forge, measures them beside Kurumi, and prints the ratios.
#
#   bench/peers/run.sh POSTERIORDB_DIR [CASE...]
#
# It needs Linux, Go and micromamba. The peers, and the results, stay in $KURUMI_PEERS.
set -euo pipefail
[ $# -ge 1 ] || { sed -n '2,6s/^# \?//p' "$0" >&2; exit 2; }
posteriordb=$(realpath "$1")
shift
home=$(realpath -m "${KURUMI_PEERS:-${XDG_CACHE_HOME:-$HOME/.cache}/kurumi/peers}")
cd "$(dirname "$0")"
env=$home/env results=$home/results
core=$(awk -F '[^0-9]+' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status) # a container may lack core 0

for name in "$@"; do
  [[ $name == core || $name == further || -f stan/$name.stan ]] || { echo "the peers have no case $name" >&2; exit 2; }
done

[ -x "$env/bin/python" ] ||
  micromamba create -y -q -p "$env" -c conda-forge python=3.12 cmdstan 'cmdstanpy>=1.3' numpyro pymc arviz=0.23.4 >&2
set +u # the activation scripts read unset variables
eval "$(micromamba shell hook -s bash)"
micromamba activate "$env"
set -u
export CXXFLAGS="-isystem $env/include" CPPFLAGS=-DNDEBUG # conda's defaults would force -O2
export OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=1
if ! grep -q march=native "$CMDSTAN/make/local"; then
  printf '%s\n' PRECOMPILED_HEADERS=true 'CXXFLAGS+=-march=native -O3' STAN_NO_RANGE_CHECKS=true \
    STANCFLAGS+=--O1 >>"$CMDSTAN/make/local"
  rm -f "$CMDSTAN/src/cmdstan/main.o" # rebuild it with those flags
fi

rm -rf "$results"
mkdir -p "$results/data"
CGO_ENABLED=0 go build -o "$results/kurumi" ..
CGO_ENABLED=0 go build -tags purego -o "$results/portable" ..
"$results/kurumi" -posteriordb "$posteriordb" -export "$results/data" "$@"

measure() {
  echo "measuring $1" >&2
  "${@:2}" >"$results/$1.jsonl"
}
measure kurumi "$results/kurumi" -posteriordb "$posteriordb" -json -detail "$@"
measure portable "$results/portable" -posteriordb "$posteriordb" -json "$@"
measure cmdstan python measure_stan.py "$results/data" "$home/build"
measure numpyro taskset -c "$core" python measure_numpyro.py "$results/data"
measure pymc taskset -c "$core" python measure_pymc.py "$results/data"
python compare.py "$results"
