#!/usr/bin/env bash
# Makes an archive of the program for each platform given as OS/ARCH, or for all, and a zip of the site.
set -euo pipefail
source scripts/setup.sh

(($#)) || set -- {linux,darwin,windows}/{amd64,arm64}
build_site
build_replay_program
release=dist/release
rm -rf "$release"
mkdir -p "$release"
site_tool=.tools/site
go build -o "$site_tool" ./scripts/site
write_archive() { go run ./scripts/archive "$@"; }

for platform; do
	name=fabia-${platform/\//-}
	directory=$release/staging/$name
	program=fabia
	suffix=tar.gz
	if [ "${platform%/*}" = windows ]; then
		program=fabia.exe
		suffix=zip
	fi
	mkdir -p "$directory"
	GOOS=${platform%/*} GOARCH=${platform#*/} build_program "$directory/$program"
	cp -R README.md LICENSE docs "$directory"
	GOOS=${platform%/*} GOARCH=${platform#*/} "$site_tool" ./cmd/fabia >"$directory/credits.txt"
	write_archive "$release/staging" "$release/$name.$suffix"
	rm -r "$release/staging"
done
write_archive dist/site "$release/fabia-site.zip"
ls "$release"/*
