#!/usr/bin/env bash
# Installs CmdStan, NumPyro and PyMC from conda-forge, measures them beside Kurumi, and prints the ratios.
#
#   [ONLY="STEP..."] bench/peers/run.sh POSTERIORDB_DIR [CASE...]
#
# The steps are kurumi, portable, cmdstan, numpyro and pymc; one that is left out keeps its last results. Two more run
# only when named: build compiles the Stan programs, and reference rewrites the cases' files in bench/suite/reference.
# It needs Linux, Go and micromamba. The peers, and the results, stay in $KURUMI_PEERS.
set -euo pipefail
[ $# -ge 1 ] || { sed -n '2,8s/^# \?//p' "$0" >&2; exit 2; }
posteriordb=$(realpath "$1")
shift
home=$(realpath -m "${KURUMI_PEERS:-${XDG_CACHE_HOME:-$HOME/.cache}/kurumi/peers}")
cd "$(dirname "$0")"
env=$home/env results=$home/results
core=$(awk -F '[^0-9]+' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status) # a container may lack core 0

rm -rf "$results/data"
mkdir -p "$results/data"
CGO_ENABLED=0 go build -o "$results/kurumi" ..
"$results/kurumi" -posteriordb "$posteriordb" -export "$results/data" "$@"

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

stan=("$results/data" "$home/build" "$posteriordb")
for step in ${ONLY:-kurumi portable cmdstan numpyro pymc}; do
  echo "running $step" >&2
  out=$results/$step.jsonl
  case $step in
    kurumi) "$results/kurumi" -posteriordb "$posteriordb" -json -detail "$@" >"$out" ;;
    portable) CGO_ENABLED=0 go run -tags purego .. -posteriordb "$posteriordb" -json "$@" >"$out" ;;
    cmdstan) python measure_stan.py "${stan[@]}" >"$out" ;;
    numpyro | pymc) taskset -c "$core" python "measure_$step.py" "$results/data" >"$out" ;;
    build) python build_stan.py "${stan[@]}" ;;
    reference) python make_reference.py "${stan[@]}" ;;
    *) echo "there is no step $step" >&2; exit 2 ;;
  esac
done
python compare.py "$results"
