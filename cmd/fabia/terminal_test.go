package main

import (
	"strings"
	"testing"
)

func TestEscapeCodesFromAFileNeverReachTheTerminal(t *testing.T) {
	u := newUser(t)
	const escapeCodes = "\x1b]0;x\x07\u009b"
	table := strings.NewReplacer("tea", "tea"+escapeCodes, "=p1,", "p1"+escapeCodes+",", "yes", "yes"+escapeCodes).Replace(generateSurvey(100))
	u.writeFile("survey.csv", table)
	for _, line := range []string{
		"train --data survey.csv --id id --layers 2 --shrinkage 0 --steps 50", "topics model.safetensors", "topics model.safetensors --json",
		"encode model.safetensors --data survey.csv", "sample model.safetensors", "heatmap model.safetensors",
		"impute model.safetensors --data survey.csv", "summarize model.safetensors --data survey.csv --resamples 20",
	} {
		out, stderrText := u.run(line)
		if strings.ContainsAny(out+stderrText, "\x1b\x07\u009b") {
			t.Errorf("%s printed %.200q", line, out+stderrText)
		}
	}
	u.run("encode model.safetensors --data survey.csv --out codes.csv")
	if !strings.Contains(string(u.readFile("codes.csv")), "p1"+escapeCodes) {
		t.Error("a file must keep ids unchanged")
	}
}
