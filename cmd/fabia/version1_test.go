package main

import (
	"math"
	"os"
	"testing"
)

// The models were made by the release with format version 1, which reported these test bounds:
//
//	fabia train --data table.csv --seed 7 --classes a,b --limit 40 --layers 3-2 --shrinkage 0 --steps 300
//	fabia train --data notes.txt --seed 5 --layers 3 --steps 300
func TestFormat1ModelsKeepTheirTestSet(t *testing.T) {
	u := newUser(t)
	u.assertNoError(os.CopyFS(u.dir, os.DirFS("testdata/version1")))
	for model, c := range map[string]struct {
		data     string
		testELBO float64
		rows     int
	}{
		"table.safetensors": {" --data table.csv", -10.25394, 89},
		"notes.safetensors": {" --data notes.txt", -15.69844, 50},
	} {
		if got := u.runJSON("eval --samples 1 " + model + c.data).TestELBO; math.Abs(got-c.testELBO) > 1e-3 {
			t.Errorf("%s has the test bound %v, and had %v", model, got, c.testELBO)
		}
		if codes, _ := u.run("encode " + model + c.data); len(u.parseCSV(codes)) != 1+c.rows {
			t.Errorf("%s has %d lines of codes", model, len(u.parseCSV(codes)))
		}
		further := u.runJSON("train --steps 5 --resume " + model + c.data)
		if again := u.runJSON("eval --samples 1 " + further.Model + c.data); again.TestELBO != further.TestELBO {
			t.Errorf("trained on from %s, the test bound is %v and reopens as %v", model, further.TestELBO, again.TestELBO)
		}
	}
}
