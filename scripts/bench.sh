#!/usr/bin/env bash
# Runs the benchmark, which calls back with --setup for only those parts that its cases need.
set -euo pipefail
source scripts/setup.sh

# Prints the path of a Python that has PyTorch and NumPy.
find_torch_python() {
	local python
	for python in ${PYTHON:+"$PYTHON"} .tools/torch/bin/python python3; do
		if "$python" -c 'import numpy, torch' 2>/dev/null; then
			echo "$python"
			return
		fi
	done
	has_program micromamba || fail "PyTorch is missing: install micromamba, or set PYTHON to a Python with torch and numpy"
	log_step "Installing PyTorch from conda-forge"
	micromamba create -y -q -p "$PWD/.tools/torch" -c conda-forge python=3.12 pytorch-cpu numpy >&2
	echo .tools/torch/bin/python
}

# Prints the path of an Rscript that has poLCA, mirt and jsonlite.
find_rscript() {
	local rscript
	for rscript in .tools/r/bin/Rscript Rscript; do
		if "$rscript" -e 'for (name in c("poLCA", "mirt", "jsonlite")) loadNamespace(name)' &>/dev/null; then
			echo "$rscript"
			return
		fi
	done
	has_program micromamba || fail "R is missing: install micromamba, or R with the packages poLCA, mirt and jsonlite"
	log_step "Installing R, poLCA and mirt from conda-forge"
	micromamba create -y -q -p "$PWD/.tools/r" -c conda-forge r-base r-polca r-mirt r-jsonlite >&2
	echo .tools/r/bin/Rscript
}

if [ "${1:-}" != --setup ]; then
	go build -o .tools/bench/bench ./bench
	exec .tools/bench/bench "$@"
fi

case $2 in
torch) find_torch_python ;;
r) find_rscript ;;
program) go build -o .tools/bench/fabia ./cmd/fabia ;;
page) build_site ;;
browser)
	require_program chromium chromium
	install_npm_packages bench/peers
	;;
engine)
	for_browser go build -o .tools/bench/engine.wasm ./bench/wasm
	go run ./scripts/reloop .tools/bench/engine.wasm
	install -m 644 "$(go env GOROOT)/lib/wasm/wasm_exec.js" .tools/bench
	;;
esac
