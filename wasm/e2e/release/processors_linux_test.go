package release_test

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// getProgram returns the command line for an architecture: for this machine's, the one that ./build.sh made.
func getProgram(t *testing.T, arch string) string {
	t.Helper()
	program, err := filepath.Abs("../../../dist/fabia")
	check(t, err)
	if arch == runtime.GOARCH {
		return program
	}
	program = filepath.Join(t.TempDir(), "fabia")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", program, "../../../cmd/fabia")
	build.Env = append(os.Environ(), "GOARCH="+arch)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return program
}

func TestEmulatedProcessorsSelectKernelsAndMatchNativeELBO(t *testing.T) {
	t.Parallel()
	computeELBO := func(t *testing.T, program ...string) float64 {
		t.Helper()
		var result struct {
			TestBound float64 `json:"test_bound"`
		}
		args := slices.Concat(program[1:], strings.Fields("train --data shapes --limit 100 --layers 8-4 --steps 20 --batch 20 --json"))
		check(t, json.Unmarshal([]byte(runProgram(t, t.TempDir(), program[0], args...)), &result))
		return result.TestBound
	}
	expected := computeELBO(t, getProgram(t, runtime.GOARCH))
	for _, c := range []struct{ arch, emulator, cpu, kernels string }{
		{"amd64", "qemu-x86_64", "IvyBridge", "emulated"},
		{"amd64", "qemu-x86_64", "Haswell", "256-bit"},
		{"arm64", "qemu-aarch64", "cortex-a72", "128-bit"},
	} {
		t.Run(c.cpu, func(t *testing.T) {
			program := getProgram(t, c.arch)
			if version := runProgram(t, ".", c.emulator, "-cpu", c.cpu, program, "--version"); !strings.Contains(version, c.kernels) {
				t.Errorf("it has %s, expected %s", version, c.kernels)
			}
			// Rounding differs with the vectors' length, and may change a sample.
			if actual := computeELBO(t, c.emulator, "-cpu", c.cpu, program); !(math.Abs(actual-expected) < 0.02*math.Abs(expected)) {
				t.Errorf("the test ELBO is %v, and %v on this machine", actual, expected)
			}
		})
	}
}
