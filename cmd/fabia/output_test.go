package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestOutNeverDestroysAFileAndFailsBeforeTraining(t *testing.T) {
	u := newUser(t)
	u.writeFile("survey.csv", generateSurvey(50))
	u.writeFile("thesis.txt", "existing content")
	longCommand := "train --data survey.csv --steps 1000000000 --out "
	u.assertFails(longCommand+"thesis.txt", "is not a model")
	u.assertFails(longCommand+"./survey.csv", "would overwrite")
	u.assertFails(longCommand+"missing/m.safetensors", "cannot write missing/m.safetensors")
	u.assertFails(longCommand+".", "directory")
	if string(u.readFile("thesis.txt")) != "existing content" || string(u.readFile("survey.csv")) != generateSurvey(50) {
		t.Error("a file changed")
	}
}

func TestFailedModelWriteUsesAFallbackPath(t *testing.T) {
	u := user{t, t.TempDir()}
	t.Chdir(u.dir)
	err := saveToFallback(errors.New("the disk is gone"), func(w io.Writer) error {
		_, err := io.WriteString(w, "the run")
		return err
	})
	if err.Error() != "the disk is gone; the run is in rescued.safetensors instead" || string(u.readFile("rescued.safetensors")) != "the run" {
		t.Errorf("got error %v", err)
	}
}

func TestOnlyForceReplacesAFileAndNeverAnInput(t *testing.T) {
	u := newUser(t)
	u.assertNoError(os.Mkdir(u.joinPath("dir"), 0o777))
	u.writeFile("dir/survey.csv", generateSurvey(50))
	u.assertNoError(os.Symlink("dir/survey.csv", u.joinPath("link.csv")))
	u.run("train --data dir --layers 2 --steps 5")
	for _, line := range []string{
		"sample model.safetensors", "encode model.safetensors --data dir",
		"sweep --data dir --layers 2 --widths 1 --steps 5", "train --data dir --layers 2 --steps 5",
	} {
		u.writeFile("mine.csv", "existing content")
		u.assertFails(line+" --out mine.csv", "--force")
		if string(u.readFile("mine.csv")) != "existing content" {
			t.Errorf("%s replaced the file", line)
		}
		u.run(line + " --out mine.csv --force")
		if string(u.readFile("mine.csv")) == "existing content" {
			t.Errorf("%s --force kept the file", line)
		}
		if strings.Contains(line, "--data") {
			u.assertFails(line+" --force --out dir/survey.csv", "which this command reads")
			u.assertFails(line+" --force --out link.csv", "which this command reads")
		}
	}
	u.writeFile("words.svm", strings.Repeat("0 1:2 2:1\n1 2:3\n", 5))
	u.writeFile("vocab.txt", "wheat\nbarley\n")
	u.assertFails("train --data words.svm --force --out vocab.txt", "which this command reads")
	u.run("train --data dir --layers 2 --steps 5 --out dir/m.safetensors")
	u.run("train --data dir --layers 2 --steps 5 --out dir/m.safetensors")
	u.writeFile("dir/A1.png", "existing content")
	u.assertFails("reproduce --data shapes --out dir", "--force")
}

func TestTwoRunsOnOneFileKeepBothModels(t *testing.T) {
	u := newUser(t)
	u.writeFile("survey.csv", generateSurvey(500))
	slow, stderrText := u.startRun(longRun+" --out m.safetensors", "m.safetensors")
	u.assertNoError(slow.Process.Signal(syscall.SIGSTOP))
	u.run("train --data survey.csv --layers 2 --steps 5 --force --out m.safetensors")
	first := u.readFile("m.safetensors")
	u.assertNoError(errors.Join(slow.Process.Signal(syscall.SIGCONT), slow.Wait()))
	if !bytes.Equal(u.readFile("m.safetensors"), first) || u.listFiles() != "m-2.safetensors m.safetensors survey.csv" {
		t.Errorf("the runs left %s, and the slow one said:\n%s", u.listFiles(), stderrText)
	}
}

func TestStandardOutputIsAppendedToAndItsFailuresCount(t *testing.T) {
	u := newUser(t)
	u.writeFile("survey.csv", generateSurvey(50))
	const tiny = " --data survey.csv --layers 2 --steps 5"
	u.run("train" + tiny)
	runWithStdout := func(out *os.File, line string) int {
		cmd, _, _ := u.newCommand(line)
		cmd.Stdout = out
		_ = cmd.Run()
		return cmd.ProcessState.ExitCode()
	}

	u.writeFile("log.txt", "earlier\n")
	log, err := os.OpenFile(u.joinPath("log.txt"), os.O_WRONLY|os.O_APPEND, 0)
	u.assertNoError(err)
	defer log.Close()
	runWithStdout(log, "sample model.safetensors --out /dev/stdout")
	if !strings.HasPrefix(string(u.readFile("log.txt")), "earlier\ntea,") {
		t.Errorf("the log holds %.40q", u.readFile("log.txt"))
	}

	model, _ := u.run("train --out /dev/stdout" + tiny)
	u.writeFile("piped.safetensors", model)
	u.run("topics piped.safetensors")

	unwritable, err := os.Open(u.joinPath("log.txt"))
	u.assertNoError(err)
	defer unwritable.Close()
	for _, line := range []string{"train" + tiny, "eval model.safetensors --data survey.csv", "topics model.safetensors", "sweep --widths 1" + tiny} {
		if code := runWithStdout(unwritable, line); code != 1 {
			t.Errorf("%s: exit code %d though nothing could be printed", line, code)
		}
	}

	reader, closed, err := os.Pipe()
	u.assertNoError(errors.Join(err, reader.Close()))
	defer closed.Close()
	runWithStdout(closed, "sweep --widths 1 --out s.csv"+tiny)
	if len(u.readFile("s.csv")) == 0 {
		t.Error("a closed pipe cost the sweep its file")
	}
}

func TestAHugeFileIsNotReadToSeeThatItIsNoModel(t *testing.T) {
	u := newUser(t)
	u.writeFile("huge", "")
	u.assertNoError(os.Truncate(u.joinPath("huge"), 1<<40))
	u.assertFails("topics huge", "not a model file")
	u.assertFails("train --out huge", "is not a model")
}
