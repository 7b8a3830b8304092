package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	licenceFilePattern      = regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|notice|patents|ofl)([-_.]\w+)*$`)
	licenceDirectoryPattern = regexp.MustCompile(`(?i)licen[cs]es$`)
)

// A dependency is a directory of third-party code, inside the root of a named Go module or npm package.
type dependency struct{ name, root, directory string }

// listGoDependencies returns the third-party packages that are linked into programs.
func listGoDependencies(environment []string, programs ...string) []dependency {
	const format = "{{if and .Module (not .Module.Main)}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}"
	var dependencies []dependency
	output := runGo(environment, append([]string{"list", "-deps", "-f", format}, programs...)...)
	for line := range strings.SplitSeq(output, "\n") {
		if fields := strings.Split(line, "\t"); len(fields) == 3 {
			dependencies = append(dependencies, dependency{fields[0], fields[1], fields[2]})
		}
	}
	return dependencies
}

// formatCredits returns the licences of this project, its data, Go, the browser programs' modules, npmPackages and extra.
func formatCredits(npmPackages []string, extra []dependency) string {
	dependencies := append(listGoDependencies(browserEnvironment, programs...), extra...)
	dependencies = append(dependencies, dependency{"The Go standard library", getGoRoot(), getGoRoot()})
	for _, directory := range npmPackages {
		dependencies = append(dependencies, dependency{filepath.Base(directory), directory, directory})
	}
	notices := map[string]string{}
	for _, d := range dependencies {
		files := d.findLicenceFiles()
		if len(files) == 0 {
			log.Fatalf("%s has no licence file, so it cannot be distributed", d.name)
		}
		for _, file := range files {
			notices[d.name+": "+filepath.ToSlash(must(filepath.Rel(d.root, file)))] = string(readFile(file))
		}
	}

	var text strings.Builder
	for _, file := range append([]string{"LICENSE", "assets/README.md"}, must(filepath.Glob("assets/LICENSE.*"))...) {
		fmt.Fprintf(&text, "==== FABIA Lab: %s\n\n%s\n", file, readFile(file))
	}
	for _, title := range slices.Sorted(maps.Keys(notices)) {
		fmt.Fprintf(&text, "==== %s\n\n%s\n", title, notices[title])
	}
	return text.String()
}

// findLicenceFiles searches d.directory and its parents, up to d.root.
func (d dependency) findLicenceFiles() []string {
	var files []string
	for directory := d.directory; strings.HasPrefix(directory, d.root); directory = filepath.Dir(directory) {
		for _, entry := range must(os.ReadDir(directory)) {
			name := entry.Name()
			path := filepath.Join(directory, name)
			switch {
			case entry.IsDir() && licenceDirectoryPattern.MatchString(name):
				files = append(files, must(filepath.Glob(filepath.Join(path, "*")))...)
			case !entry.IsDir() && licenceFilePattern.MatchString(name) && filepath.Ext(name) != ".go":
				files = append(files, path)
			}
		}
	}
	return files
}
