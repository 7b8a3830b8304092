#!/usr/bin/env bash
# Builds once, then lints and runs every test: on both kinds of kernel, under WebAssembly, on emulated processors and in browsers.
set -euo pipefail
source scripts/setup.sh

# Debian packages Chromium's headless shell, which is cheaper than the whole browser.
(require_program chromium-headless-shell chromium-headless-shell) 2>/dev/null || require_program chromium chromium
require_program firefox-esr firefox-esr
require_program shellcheck shellcheck
# The race detector links through a C compiler.
require_program cc build-essential
if [ "$(uname -s)" = Linux ]; then
	require_program qemu-x86_64 qemu-user
	require_program Xvfb xvfb
fi
build_all

library=(./internal/engine/... ./dataset/... ./sbn/... ./fabia/... ./family/... ./interpret/...)

# list_test_packages PATTERN prints the native packages that have a test whose name matches PATTERN.
list_test_packages() {
	grep -rlE "^func Test\w*($1)" --include='*_test.go' app cmd dataset fabia family internal interpret sbn | xargs dirname | sort -u | sed 's|^|./|'
}

test_go() {
	log_step "Testing on the vector kernels"
	# shellcheck disable=SC2046 # one package a word
	go test -vet=off -timeout 20m $(go list ./... | grep -v /e2e)

	if [[ $(dist/fabia --version) == *512-bit* ]]; then
		log_step "Testing on AVX2's shorter vectors"
		GODEBUG=simd=256 go test -vet=off -count=1 -skip NoSSE ./internal/engine/... ./sbn/...
	fi

	log_step "Testing concurrent code with the race detector"
	local concurrent='Threads|Concurrent'
	# shellcheck disable=SC2046 # one package a word
	CGO_ENABLED=1 go test -vet=off -race -run "$concurrent" $(list_test_packages "$concurrent")

	log_step "Testing without vectors"
	GODEBUG=simd=0 go test -vet=off -count=1 -skip NoSSE ./internal/engine/...

	log_step "Testing the library on a stock Go's plain kernels"
	GOEXPERIMENT='' go vet "${library[@]}" ./cmd/...
	# The tests that take millions of draws or whole runs have passed above, on kernels that are tested against these.
	local long='GradientsAreUnbiased|FirstOrderGain|PublishedGradient|EvaluateMatchesEnumeration'
	long+='|ObservingRestoring|DefaultRunFits|PrunesEveryLayer|TopicsBeat|RefittingHandles'
	GOEXPERIMENT='' go test -vet=off -skip "$long" -timeout 20m "${library[@]}"

	log_step "Testing under WebAssembly"
	go build -o .tools/reloop ./scripts/reloop
	for_browser go test -vet=off -exec "$PWD/scripts/run-wasm.sh" ./internal/engine/... ./sbn/...

	log_step "Testing the release, here and on emulated processors"
	go test -vet=off -count=1 -timeout 20m ./wasm/e2e/release
}

# Browsers leave the processors idle while they wait, so the rest runs beside them. Their report comes last.
go test -vet=off -count=1 -timeout 30m ./wasm/e2e 2>&1 | {
	scripts/lint.sh </dev/null
	test_go </dev/null
	log_step "Testing in browsers"
	cat
}
