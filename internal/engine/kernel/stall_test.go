//go:build goexperiment.simd && amd64

package kernel

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type instruction struct{ source, address, op, operands string }

var (
	wideRegister = regexp.MustCompile(`\b[YZ]\d+\b`)
	sseRegister  = regexp.MustCompile(`\bX\d+\b`)
)

// findStalls follows every path through a function, and returns the instructions that meet
// the upper halves of the vector registers in use, though they are SSE or lead to code that may be.
func findStalls(code []instruction) (found []instruction) {
	visited := map[int]bool{}
	var follow func(at int)
	follow = func(at int) {
		for ; at >= 0 && at < len(code) && !visited[at]; at++ {
			visited[at] = true
			switch in := code[at]; {
			case in.op == "VZEROUPPER", in.op == "CALL" && strings.Contains(strings.ToLower(in.operands), "panic"):
				return
			case in.op == "RET":
				found = append(found, in)
				return
			case in.op[0] == 'J':
				follow(slices.IndexFunc(code, func(to instruction) bool { return to.address == in.operands }))
				if in.op == "JMP" {
					return
				}
			case in.op == "CALL", in.op == "?", in.op[0] != 'V' && sseRegister.MatchString(in.operands):
				found = append(found, in)
			}
		}
	}
	for at, in := range code {
		if wideRegister.MatchString(in.operands) {
			follow(at)
		}
	}
	return found
}

// Some processors hide the stall that endVectors prevents, so this reads the machine code instead of a clock.
func TestNoSSEInstructionFollowsWideVectors(t *testing.T) {
	program := filepath.Join(t.TempDir(), "fabia")
	if out, err := exec.Command("go", "build", "-ldflags=-w", "-o", program, "example.com/fabialab/cmd/fabia").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	listing, err := exec.Command("go", "tool", "objdump", "-s", `kernel\..*@simd(256|512)`, program).Output()
	if err != nil {
		t.Fatal(err)
	}
	functions := strings.Split(string(listing), "TEXT ")[1:]
	if len(functions) < 30 || !wideRegister.Match(listing) {
		t.Fatalf("the listing of %d functions does not hold the vector kernels", len(functions))
	}
	for _, function := range functions {
		lines := strings.Split(function, "\n")
		var code []instruction
		for _, line := range lines[1:] {
			if f := strings.Fields(line); len(f) > 3 {
				code = append(code, instruction{f[0], f[1], f[3], strings.Join(f[4:], " ")})
			}
		}
		for _, in := range findStalls(code) {
			t.Errorf("%s: %s %s at %s stalls: see endVectors", filepath.Base(strings.Fields(lines[0])[0]), in.op, in.operands, in.source)
		}
	}
}
