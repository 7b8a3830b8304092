#!/usr/bin/env bash
# Lints the Go packages given, such as ./sbn/..., or with no argument everything.
# The argument "js" stands for the JavaScript.
set -euo pipefail
source scripts/setup.sh

# list_files PACKAGES prints each package's directory and the Go files that the build constraints select.
list_files() {
	go list -e -f '{{if or .GoFiles .TestGoFiles .XTestGoFiles}}{{.Dir}}|{{.GoFiles}}{{.TestGoFiles}}{{.XTestGoFiles}}{{end}}' "$@" 2>/dev/null
}

# lint_build NAME LINTED PACKAGES lints those packages whose files are not already listed in LINTED.
lint_build() {
	local name=$1 linted=$2 directory directories=()
	shift 2
	while IFS='|' read -r directory _; do
		directories+=("$directory")
	done < <(list_files "$@" | grep -vxF "${linted:-none}")
	((${#directories[@]})) || return 0
	log_step "Linting Go: $name"
	"$golangci" run "${directories[@]}"
}

lint_go() {
	local golangci native
	golangci=$(install_go_tool github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0)
	native=$(list_files "$@")
	lint_build native "" "$@"
	# The command line has files for each system, but none for a browser.
	for_browser lint_build browser "$native"$'\n'"$(for_browser list_files ./cmd/...)" "$@"
	GOEXPERIMENT='' lint_build "plain kernels" "$native" "$@"
}

lint_js() {
	install_npm_packages .
	log_step "Linting JavaScript"
	node_modules/.bin/eslint --max-warnings 0 .
	node_modules/.bin/tsc -p .
}

lint_format_and_scripts() {
	log_step "Checking the format of all Go files"
	local unformatted actionlint
	unformatted=$(find . \( -name node_modules -o -name '.?*' \) -prune -o -name '*.go' -exec "$(go env GOROOT)/bin/gofmt" -l {} +)
	[ -z "$unformatted" ] || fail "run gofmt on $unformatted"

	require_program shellcheck shellcheck
	actionlint=$(install_go_tool github.com/rhysd/actionlint/cmd/actionlint@v1.7.12)
	log_step "Linting scripts and workflows"
	shellcheck -x build.sh .ci/run scripts/*.sh
	"$actionlint" .github/workflows/*.yml
}

case ${1:-} in
"")
	lint_go ./...
	lint_js
	lint_format_and_scripts
	;;
js) lint_js ;;
*) lint_go "$@" ;;
esac
