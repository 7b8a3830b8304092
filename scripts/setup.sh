# shellcheck shell=bash
# Functions and settings shared by build.sh and its commands. Source it from the repository's root.

# The vector kernels need the simd experiment.
export GOEXPERIMENT=simd
# With the same flags everywhere, the program, the tests and the linter share the build cache.
export CGO_ENABLED=0 GOFLAGS="-trimpath${GOFLAGS:+ ${GOFLAGS#-trimpath}}"

# for_browser COMMAND... runs a command with the settings under which scripts/site builds the page's programs.
for_browser() { GOOS=js GOARCH=wasm GOEXPERIMENT=simd,nojsonv2 "$@"; }

log_step() { printf '==> %s\n' "$*" >&2; }

fail() {
	printf 'build.sh: %s\n' "$*" >&2
	exit 1
}

has_program() { command -v "$1" >/dev/null; }

has_program go || fail "Go 1.27 is missing: install it from https://go.dev/dl/"

# require_program PROGRAM DEBIAN_PACKAGE installs a missing program where that takes no password.
require_program() {
	has_program "$1" && return
	local as_root=(env DEBIAN_FRONTEND=noninteractive)
	[ "$(id -u)" = 0 ] || as_root=(sudo -n "${as_root[@]}")
	if has_program apt-get && "${as_root[@]}" true 2>/dev/null; then
		log_step "Installing $2"
		"${as_root[@]}" apt-get update -qq >&2 || true
		"${as_root[@]}" apt-get install -y -qq --no-install-recommends "$2" >&2 || true
	fi
	has_program "$1" || fail "$1 is missing: put it on PATH (on Debian: sudo apt-get install $2)"
}

require_node() {
	local version
	version=$(node -p 'parseInt(process.versions.node)' 2>/dev/null) || version=0
	((version >= 26)) || fail "Node.js 26 or newer is missing: install it from https://nodejs.org"
}

# install_go_tool PACKAGE@VERSION builds a program once and prints its path.
install_go_tool() {
	local name=${1%@*}
	name=${name##*/}
	local directory=$PWD/.tools/$name-${1#*@}
	if [ ! -x "$directory/$name" ]; then
		log_step "Building $name"
		GOBIN=$directory GOEXPERIMENT='' go install "$1" >&2 || return
	fi
	echo "$directory/$name"
}

# install_npm_packages DIRECTORY installs what the directory's lock file lists, unless that is up to date.
install_npm_packages() {
	require_node
	if [ ! "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ]; then
		log_step "Installing npm packages in $1"
		(cd "$1" && npm ci --prefer-offline --no-audit --no-fund >&2)
	fi
}

build_site() {
	log_step "Building dist/site"
	install_npm_packages .
	go run ./scripts/site
	# go:embed reaches only below its own package.
	rm -rf site/built
	cp -R dist/site site/built
}

# build_replay_program adds to the embedded site the WASI program with which "fabia grade" replays experiments.
build_replay_program() {
	log_step "Building the replay program"
	local module=.tools/wasm/replay
	for_browser env GOOS=wasip1 go build -buildvcs=false -ldflags "-s -w" -o "$module" ./wasm/replay
	cp "$module" "$module.wasm"
	go run ./scripts/reloop "$module.wasm"
	gzip -n <"$module.wasm" >site/built/replay.bin
}

# build_program OUTPUT builds the command line, with the site embedded, for $GOOS and $GOARCH.
build_program() {
	log_step "Building $1"
	go build -tags embedsite -ldflags "-s -w -X main.version=$(get_version)" -o "$1" ./cmd/fabia
}

get_version() { git describe --tags --always --dirty 2>/dev/null || echo unknown; }

build_all() {
	build_site
	build_replay_program
	build_program "dist/fabia$(go env GOEXE)"
}
