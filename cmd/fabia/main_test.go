package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const runMainVariable = "FABIA_TEST_PROGRAM"

// TestMain runs main in place of the tests if runMainVariable is set, so that tests can start the program as a process.
func TestMain(m *testing.M) {
	if os.Getenv(runMainVariable) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// A user runs the program in a temporary directory. Command lines are split at spaces.
type user struct {
	*testing.T
	dir string
}

func newUser(t *testing.T) user {
	t.Parallel()
	return user{t, t.TempDir()}
}

func (u user) assertNoError(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u user) newCommand(line string) (cmd *exec.Cmd, out, stderrText *bytes.Buffer) {
	self, err := os.Executable()
	u.assertNoError(err)
	cmd = exec.CommandContext(u.Context(), self, strings.Fields(line)...)
	out = new(bytes.Buffer)
	stderrText = new(bytes.Buffer)
	cmd.Dir = u.dir
	cmd.Env = append(os.Environ(), runMainVariable+"=1", "GOMAXPROCS=1")
	cmd.Stdout = out
	cmd.Stderr = stderrText
	return cmd, out, stderrText
}

// run returns the output and the messages of a command that must succeed.
func (u user) run(line string) (string, string) {
	u.Helper()
	cmd, out, stderrText := u.newCommand(line)
	if err := cmd.Run(); err != nil {
		u.Fatalf("fabia %s: %v\n%s", line, err, stderrText)
	}
	return out.String(), stderrText.String()
}

// assertFails checks that a command fails with a message that contains expectedMessage.
func (u user) assertFails(line, expectedMessage string) {
	u.Helper()
	cmd, out, stderrText := u.newCommand(line)
	_ = cmd.Run()
	if cmd.ProcessState.ExitCode() != 1 || out.Len() > 0 || !strings.Contains(stderrText.String(), expectedMessage) {
		u.Errorf("fabia %s: %v, output %q, and %q is not in:\n%s", line, cmd.ProcessState, out, expectedMessage, stderrText)
	}
}

// result holds the documented fields of --json, spelt out again so that a renamed one is noticed.
type result struct {
	Layers, Truth                     []int
	Steps, Examples                   int
	GFIC, Evidence, Bound, Perplexity float64
	TestELBO                          float64 `json:"test_bound"`
	ValidELBO                         float64 `json:"valid_bound"`
	TrainSeconds                      float64 `json:"train_seconds"`
	BoundError                        float64 `json:"bound_stderr"`
	LogLikelihood                     float64 `json:"log_likelihood"`
	BaselineBound                     float64 `json:"baseline_bound"`
	Fields                            []struct{ Name, Type string }
	Model                             string
}

func (u user) runJSON(line string) (r result) {
	u.Helper()
	out, _ := u.run(line + " --json")
	u.assertNoError(json.Unmarshal([]byte(out), &r))
	return r
}

func (u user) joinPath(name string) string { return filepath.Join(u.dir, name) }

func (u user) writeFile(name, text string) {
	u.assertNoError(os.WriteFile(u.joinPath(name), []byte(text), 0o644))
}

func (u user) readFile(name string) []byte {
	u.Helper()
	body, err := os.ReadFile(u.joinPath(name))
	u.assertNoError(err)
	return body
}

func (u user) listFiles() string {
	entries, err := os.ReadDir(u.dir)
	u.assertNoError(err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

// generateSurvey is a table in which one hidden cause sets the drinks, and another the pets.
func generateSurvey(rows int) string {
	random := rand.New(rand.NewPCG(1, uint64(rows)))
	text := "id,tea,coffee,milk,juice,cat,dog,fish,bird\n"
	for row := range rows {
		text += fmt.Sprintf("=p%d", row)
		for range 2 {
			cause := random.IntN(2)
			for range 4 {
				text += []string{",no", ",yes"}[cause^max(0, random.IntN(20)-18)]
			}
		}
		text += "\n"
	}
	return text
}

var themes = [][]string{{"wheat", "barley", "plough", "harvest"}, {"anchor", "harbour", "sailor", "voyage"}}

// generateDocuments has a line for each document, which is about one of the themes.
func generateDocuments(count int) string {
	random := rand.New(rand.NewPCG(2, uint64(count)))
	var text strings.Builder
	for line := range count {
		for range 20 {
			text.WriteString(themes[line%2][random.IntN(4)] + " ")
		}
		text.WriteString("\n")
	}
	return text.String()
}

func TestVersionNamesTheKernels(t *testing.T) {
	if out, _ := newUser(t).run("--version"); !strings.Contains(out, "kernels: simd") && !strings.Contains(out, "kernels: plain") {
		t.Errorf("got %q", out)
	}
}

func TestInvalidCommandsNameTheCause(t *testing.T) {
	u := newUser(t)
	u.writeFile("survey.csv", generateSurvey(50))
	u.writeFile("other.csv", "a,b\n1,0\n0,1\n")
	u.run("train --data survey.csv --steps 5 --out m.safetensors")
	u.writeFile("cut.safetensors", string(u.readFile("m.safetensors")[:300]))
	for _, c := range []struct{ line, expectedMessage string }{
		{"train --layers 20-0", "--layers must be"},
		{"train --method sgd", "fabia-2017"},
		{"train --stpes 5", "unknown flag"},
		{"train survey.csv", "follows no flag"},
		{"train --data mnsit", "mnsit is not a file"},
		{"train --truth 5", "--data synthetic"},
		{"train --classes 11", "classes must be"},
		{"train --data survey.csv --scored survey.csv", "--scored is for word counts"},
		{"train --resume m.safetensors", "give --data"},
		{"train --resume m.safetensors --data survey.csv --type tea=category", "does not go with --resume"},
		{"train --text review", "for your own files"},
		{"sample m.safetensors --out rows.xlsx", "written as CSV"},
		{"train --data survey.csv --steps 50 --changes 51:rate:1", "after the run's end"},
		{"train --limit 99 --changes 5:classes:3-11", "classes must be"},
		{"eval", "needs a model file"},
		{"eval cut.safetensors", "truncated"},
		{"eval survey.csv", "not a model"},
		{"eval m.safetensors --data other.csv", "other.csv"},
		{"eval m.safetensors --data mnist", "784"},
		{"sample m.safetensors --out cut.safetensors", "does not write a model"},
		{"encode m.safetensors --data survey.csv --out survey.csv", "would overwrite"},
		{"sweep --out m.safetensors", ".png"},
		{"train --layers 16000-16000", "layers must be at most"},
		{"sweep --widths 5,x", "--widths must be"},
		{"reproduce --data survey.csv --figures A6", "another kind of data"},
	} {
		u.assertFails(c.line, c.expectedMessage)
	}
	if got := u.listFiles(); got != "cut.safetensors m.safetensors other.csv survey.csv" {
		t.Errorf("refused commands left %s", got)
	}
}
