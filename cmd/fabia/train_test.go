package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/fabialab/cmd/fabia/internal/safefile"
	"example.com/fabialab/sbn"
)

func TestTheDefaultRunPrunesAndEvalAgrees(t *testing.T) {
	u := newUser(t)
	trained := u.runJSON("train --steps 400 --limit 1000 --layers 60")
	if len(trained.Layers) != 1 || trained.Layers[0] >= 60 || trained.TestELBO < -180 || trained.Steps != 400 ||
		trained.GFIC >= 0 || trained.Evidence >= 0 || trained.TrainSeconds <= 0 {
		t.Errorf("got %+v", trained)
	}
	if one := u.runJSON("eval model.safetensors --samples 1"); one.Bound != trained.TestELBO || one.BaselineBound != trained.BaselineBound || one.LogLikelihood != 0 || one.BoundError <= 0 {
		t.Errorf("eval gave %+v after a test bound of %v", one, trained.TestELBO)
	}
	if many := u.runJSON("eval model.safetensors --samples 20"); many.LogLikelihood <= many.Bound {
		t.Errorf("importance sampling gained nothing: %+v", many)
	}
}

func TestSyntheticDataReportsTrueAndFoundSizes(t *testing.T) {
	u := newUser(t)
	r := u.runJSON("train --data synthetic --truth 4 --layers 15 --steps 2000 --seed 3")
	if !slices.Equal(r.Truth, []int{4}) || len(r.Layers) != 1 || r.Layers[0] < 3 || r.Layers[0] > 6 {
		t.Errorf("got %+v", r)
	}
	if again := u.runJSON("eval model.safetensors --samples 1"); again.Bound != r.TestELBO {
		t.Errorf("eval used other data: %v against %v", again.Bound, r.TestELBO)
	}
	if noise := u.runJSON("train --data synthetic --truth 0 --layers 5"); noise.Layers == nil || noise.Truth == nil || len(noise.Layers) > 0 {
		t.Errorf("noise gave %+v", noise)
	}
}

func TestOwnDataIsReportedBeforeTraining(t *testing.T) {
	u := newUser(t)
	u.writeFile("survey.csv", generateSurvey(500))
	u.writeFile("more.csv", generateSurvey(100))
	line := "train --data " + u.joinPath("survey.csv") + " --valid more.csv"
	_, stderrText := u.run(line)
	before, _, _ := strings.Cut(stderrText, "Training ")
	if !strings.Contains(before, "400 examples to train on and 100 to test, 8 columns") || !strings.Contains(before, "id") {
		t.Errorf("it said:\n%s", stderrText)
	}
	if r := u.runJSON(line); r.ValidELBO < 8*math.Log(0.5)+1 || r.ValidELBO >= 0 || r.Model != "model-2.safetensors" {
		t.Errorf("got %+v", r)
	}
	if bytes.Contains(u.readFile("model.safetensors"), []byte(strings.Split(u.dir, "/")[2])) {
		t.Error("the model file names the user's directory")
	}
}

// startRun starts a run and waits for its first checkpoint.
func (u user) startRun(line, checkpoint string) (*exec.Cmd, *bytes.Buffer) {
	u.Helper()
	cmd, _, stderrText := u.newCommand(line + " --checkpoint-every 1ms")
	u.assertNoError(cmd.Start())
	u.waitForFile(checkpoint)
	return cmd, stderrText
}

func (u user) waitForFile(name string) {
	u.Helper()
	for deadline := time.Now().Add(time.Minute); !safefile.Exists(u.joinPath(name)); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			u.Fatalf("%s was not created before the timeout", name)
		}
	}
}

// interruptRun sends a signal to a run after its first checkpoint.
func (u user) interruptRun(line, checkpoint string, sig os.Signal) (code int, stderrText string) {
	u.Helper()
	cmd, stderrBuffer := u.startRun(line, checkpoint)
	u.assertNoError(cmd.Process.Signal(sig))
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode(), stderrBuffer.String()
}

func (u user) areModelsEqual(a, b string) bool {
	first, errA := sbn.Load(u.readFile(a))
	second, errB := sbn.Load(u.readFile(b))
	u.assertNoError(errors.Join(errA, errB))
	return reflect.DeepEqual(first.Tensors(), second.Tensors())
}

const longRun = "train --data survey.csv --layers 12-4 --steps 4000 --seed 7 --limit 300"

func TestAKilledRunResumesToTheSameModel(t *testing.T) {
	// Under nohup the program would inherit an ignored hang-up. A handled one is not inherited.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	u := newUser(t)
	u.writeFile("survey.csv", generateSurvey(500))
	uninterrupted := u.runJSON(longRun + " --out uninterrupted.safetensors")
	for _, sig := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT, syscall.SIGHUP} {
		name := fmt.Sprintf("%d.safetensors", sig)
		code, stderrText := u.interruptRun(longRun+" --out "+name, name, sig)
		if sig != syscall.SIGKILL && (code != 130 || !strings.Contains(stderrText, "fabia train --resume "+name)) {
			t.Errorf("%v: exit code %d after:\n%s", sig, code, stderrText)
		}
		if _, stderrText := u.run("eval " + name + " --data survey.csv --samples 1"); !strings.Contains(stderrText, "The model is unfinished") {
			t.Fatalf("%v: eval of the checkpoint said:\n%s", sig, stderrText)
		}
		u.assertFails("train --steps 10 --resume "+name, "cannot change")
		resumed := u.runJSON("train --split 1 --resume " + name)
		if resumed.TestELBO != uninterrupted.TestELBO || resumed.Evidence != uninterrupted.Evidence || !u.areModelsEqual(name, "uninterrupted.safetensors") {
			t.Errorf("%v: resumed %+v, uninterrupted %+v", sig, resumed, uninterrupted)
		}
	}
}

func TestACheckpointRefusesOtherDataWithTheSameMeans(t *testing.T) {
	u := newUser(t)
	rows := strings.Repeat("yes,no\nno,yes\n", 50)
	u.writeFile("a.csv", "tea,coffee\n"+rows)
	u.writeFile("b.csv", "tea,coffee\n"+strings.NewReplacer("yes,no", "yes,yes", "no,yes", "no,no").Replace(rows))
	u.interruptRun("train --data a.csv --test a.csv --layers 2 --steps 1000000", "model.safetensors", os.Interrupt)
	u.assertFails("train --resume model.safetensors --data b.csv", "other data")
}

func TestAnEarlierModelStaysUntilTheNewOneIsFinished(t *testing.T) {
	u := newUser(t)
	u.writeFile("survey.csv", generateSurvey(500))
	u.run("train --data survey.csv --steps 5 --out m.safetensors")
	earlier := u.readFile("m.safetensors")
	u.interruptRun(longRun+" --out m.safetensors", "m.checkpoint.safetensors", os.Interrupt)
	if !bytes.Equal(u.readFile("m.safetensors"), earlier) {
		t.Fatal("an unfinished run replaced a finished model")
	}
	u.run(longRun + " --resume m.checkpoint.safetensors --out m.safetensors")
	if bytes.Equal(u.readFile("m.safetensors"), earlier) || u.listFiles() != "m.safetensors survey.csv" {
		t.Errorf("the finished run left %s", u.listFiles())
	}
}

func TestAFinishedModelTrainsFurtherIntoANewFile(t *testing.T) {
	u := newUser(t)
	first := u.runJSON("train --data shapes --truth 4 --seed 5 --layers 10 --steps 20 --shrinkage 0")
	original := u.readFile("model.safetensors")
	second := u.runJSON("train --resume model.safetensors --steps 500")
	if second.TestELBO <= first.TestELBO || !slices.Equal(second.Truth, []int{4}) || !slices.Equal(second.Layers, []int{10}) ||
		!bytes.Equal(u.readFile("model.safetensors"), original) {
		t.Errorf("from %+v to %+v", first, second)
	}
}
