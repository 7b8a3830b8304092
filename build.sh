#!/usr/bin/env bash
# The one entry point. Each command sets up the tools that it needs.
set -euo pipefail
cd "$(dirname "$0")"
source scripts/setup.sh

print_usage() {
	cat <<'END'
./build.sh                  build the program dist/fabia and the static site dist/site
./build.sh serve [FLAGS]    build, then serve the page on this machine
./build.sh test             lint and run every test
./build.sh lint [PACKAGES]  lint everything, or only some Go packages
./build.sh bench [CASES]    time FABIA Lab beside its peers; -list names the cases
./build.sh package          make the release archives in dist/release
END
}

command=${1:-build}
shift $(($# > 0))
case $command in
build) build_all ;;
serve)
	build_all
	exec dist/fabia serve "$@"
	;;
test | lint | bench | package) exec "scripts/$command.sh" "$@" ;;
help | -h | --help) print_usage ;;
*)
	print_usage >&2
	exit 2
	;;
esac
