package reloop

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func runProgram(t *testing.T, environment []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Env = environment
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", program, err, out)
	}
	return strings.TrimSpace(string(out))
}

// countSwitchedJumps counts the instructions where a module sets PC_B and branches.
func countSwitchedJumps(module []byte) int {
	return strings.Count(string(module), string([]byte{opLocalSet, localPC, opBr}))
}

func TestRewrittenProgramMatchesNativeOutput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "main.wasm")
	runProgram(t, append(os.Environ(), "GOOS=js", "GOARCH=wasm", "GOEXPERIMENT=simd,nojsonv2"), "go", "build", "-o", path, "./testdata")
	linked, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	rewritten, err := Module(linked)
	if err != nil {
		t.Fatal(err)
	}
	before := countSwitchedJumps(linked)
	after := countSwitchedJumps(rewritten)
	if after > before/10 {
		t.Errorf("of %d jumps through a switch %d are left", before, after)
	}
	if err := os.WriteFile(path, rewritten, 0o600); err != nil {
		t.Fatal(err)
	}
	runner := filepath.Join(runProgram(t, nil, "go", "env", "GOROOT"), "lib/wasm/wasm_exec_node.js")
	actual := runProgram(t, []string{}, "node", "--stack-size=8192", runner, path)
	expected := runProgram(t, nil, "go", "run", "./testdata")
	if actual != expected {
		t.Errorf("the rewritten program prints\n%s\nand the native one\n%s", actual, expected)
	}

	for _, damaged := range [][]byte{nil, []byte("MZ"), linked[:len(linked)/2]} {
		if _, err := Module(damaged); err == nil {
			t.Errorf("%d damaged bytes were accepted", len(damaged))
		}
	}
}
