// Package release_test tests the release archives, and the library as an imported module.
package release_test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/app/pack"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newCommand prepares a program to run without the Go experiment that build.sh exports.
func newCommand(t *testing.T, directory, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = directory
	cmd.Env = append(os.Environ(), "GOEXPERIMENT=")
	return cmd
}

func runProgram(t *testing.T, directory, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := newCommand(t, directory, program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, &stderr)
	}
	return string(out)
}

// copySources copies the sources. Of the build's output it copies only the caches of linked and compressed programs.
func copySources(t *testing.T) string {
	t.Helper()
	target := t.TempDir()
	sources := os.DirFS("../../..")
	check(t, fs.WalkDir(sources, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			output := slices.Contains([]string{".tools", "dist"}, path.Dir(name)) && name != ".tools/wasm" && name != "dist/site"
			if output || slices.Contains([]string{".git", ".wrangler", "built", "node_modules"}, entry.Name()) {
				return fs.SkipDir
			}
			return os.MkdirAll(filepath.Join(target, name), 0o755)
		}
		if slices.Contains([]string{".tools", "dist"}, path.Dir(name)) {
			return nil
		}
		body, err := fs.ReadFile(sources, name)
		return errors.Join(err, os.WriteFile(filepath.Join(target, name), body, 0o755))
	}))
	return target
}

func TestReleaseArchiveIsSelfContained(t *testing.T) {
	t.Parallel()
	sources := copySources(t)
	home := t.TempDir()
	runProgram(t, sources, "./build.sh", "package", runtime.GOOS+"/"+runtime.GOARCH)
	name := "fabia-" + runtime.GOOS + "-" + runtime.GOARCH
	runProgram(t, home, "tar", "-xzf", filepath.Join(sources, "dist/release", name+".tar.gz"))
	zipped, err := zip.OpenReader(filepath.Join(sources, "dist/release/fabia-site.zip"))
	check(t, err)
	defer zipped.Close()
	check(t, os.RemoveAll(sources))
	fabia := filepath.Join(home, name, "fabia")

	if version := runProgram(t, home, fabia, "--version"); !strings.Contains(version, "simd") {
		t.Errorf("it has no vector kernels: %s", version)
	}
	var result struct{ Steps int }
	check(t, json.Unmarshal([]byte(runProgram(t, home, fabia, "train", "--steps", "20", "--json")), &result))
	if result.Steps != 20 {
		t.Errorf("train gave %+v", result)
	}

	credits, err := os.ReadFile(filepath.Join(home, name, "credits.txt"))
	check(t, err)
	for _, code := range []string{"The Go standard library", "hajimehoshi/ebiten", "gonum.org/v1/gonum", "tetratelabs/wazero", "xuri/excelize", "go-fonts/liberation", "spf13/cobra"} {
		if !regexp.MustCompile(`==== .*` + code + `.*\n\n\s*\S`).Match(credits) {
			t.Errorf("the archive lacks the licence of %s", code)
		}
	}

	runProgram(t, home, fabia, "site", "public")
	out, err := newCommand(t, home, fabia, "site", "public").CombinedOutput()
	if err == nil || !bytes.Contains(out, []byte("already has")) {
		t.Errorf("a second copy overwrote the first: %s", out)
	}
	address := startServer(t, newCommand(t, home, fabia, "serve", "--addr", "127.0.0.1:0"))
	paths, err := pack.ReadPaths(zipped)
	check(t, err)
	for _, file := range []string{"index.html", paths["engine"], paths["mnist"]} {
		expected, err := fs.ReadFile(zipped, file)
		check(t, err)
		written, err := os.ReadFile(filepath.Join(home, "public", file))
		check(t, err)
		if !bytes.Equal(written, expected) || !bytes.Equal(fetchBody(t, address+file), expected) {
			t.Errorf("%s differs between the zip, the directory and the server", file)
		}
	}
}

// startServer runs the server for the duration of the test, and returns the address that it prints.
func startServer(t *testing.T, server *exec.Cmd) string {
	t.Helper()
	out, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // the test's context has killed it
	line, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	return regexp.MustCompile(`http://\S+`).FindString(line)
}

func fetchBody(t *testing.T, address string) []byte {
	t.Helper()
	response, err := http.Get(address)
	check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(t, err)
	return body
}

func TestLibraryImportsWithoutSIMDExperiment(t *testing.T) {
	t.Parallel()
	root, err := filepath.Abs("../../..")
	check(t, err)
	directory := t.TempDir()
	check(t, os.CopyFS(directory, os.DirFS("testdata")))
	sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(directory, "go.sum"), sums, 0o644))
	check(t, os.WriteFile(filepath.Join(directory, "go.mod"), []byte("module outside\n\ngo 1.27.0\n"), 0o644))

	runProgram(t, directory, "go", "mod", "edit", "-require=example.com/fabialab@v0.0.0", "-replace=example.com/fabialab="+root)
	actual := runProgram(t, directory, "go", "run", "-mod=mod", ".")
	if actual != "smaller: true, better: true\n" {
		t.Errorf("the outside program printed %q", actual)
	}
}
