package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// ownData is a user's file or folder, and the id that each of its rows must have in the codes.
type ownData struct {
	path, classes string
	ids           []string
}

func numbered(path, text, classes string) ownData {
	data := ownData{path: path, classes: classes}
	for row := range strings.Count(text, "\n") {
		data.ids = append(data.ids, strconv.Itoa(row+1))
	}
	return data
}

func tableWithBlankRows(p *page) ownData {
	random := rand.New(rand.NewPCG(1, 1))
	rows := ""
	for row := range 150 {
		cause := random.IntN(2)
		rows += fmt.Sprintf("%.3f,%s,%s,%c\n", float64(2*cause)+random.NormFloat64(),
			[]string{"cat", "dog", "fish"}[cause+random.IntN(2)], []string{"no", "yes"}[cause], 'a'+row%3)
		if row%20 == 3 {
			rows += ",,,\n"
		}
	}
	return numbered(p.writeFile("pets.csv", []byte("weight,pet,garden,label\n"+rows)), rows, "a,c")
}

func textWithBlankLines(p *page) ownData {
	themes := [][]string{{"wheat", "barley", "plough", "harvest"}, {"anchor", "harbour", "sailor", "voyage"}}
	random := rand.New(rand.NewPCG(2, 2))
	text := ""
	for line := range 100 {
		for range 5 + random.IntN(10) {
			text += themes[line%2][random.IntN(4)] + " "
		}
		text += "it is.\n"
		if line%9 == 2 {
			text += "\n"
		}
	}
	return numbered(p.writeFile("notes.txt", []byte(text)), text, "")
}

func folderOfPictures(p *page) ownData {
	random := rand.New(rand.NewPCG(3, 3))
	data := ownData{path: filepath.Join(p.t.TempDir(), "pics"), classes: "bar,post"}
	for i := range 60 {
		class := []string{"bar", "dot", "post"}[i/20]
		picture := image.NewGray(image.Rect(0, 0, 8, 8))
		at := random.IntN(8)
		for along := range 8 {
			where := map[string]image.Point{"bar": {along, at}, "dot": {at, at}, "post": {at, along}}[class]
			picture.Set(where.X, where.Y, color.Gray{uint8(150 + random.IntN(100))})
		}
		id := fmt.Sprintf("%s/%d.png", class, 100+i)
		var file bytes.Buffer
		err := errors.Join(png.Encode(&file, picture), os.MkdirAll(filepath.Join(data.path, class), 0o700))
		err = errors.Join(err, os.WriteFile(filepath.Join(data.path, id), file.Bytes(), 0o600))
		if err != nil {
			p.t.Fatal(err)
		}
		data.ids = append(data.ids, id)
	}
	return data
}

// give hands the page some data, and agrees to what it understood.
func (p *page) provideData(data ownData) {
	p.t.Helper()
	if filepath.Ext(data.path) == "" {
		p.runActions(chromedp.SetUploadFiles("#folder", []string{data.path}))
	} else {
		p.uploadFiles(data.path)
	}
	p.waitForCondition(elementExpression("#train-own") + ".checkVisibility()")
	p.click("#train-own")
	p.waitForCondition(`fabia.details().values.data === "own" && !` + elementExpression("#own") + ".open")
}

// testBound runs the command line, and returns the test bound that it reports.
func (p *page) testBound(args ...string) float64 {
	p.t.Helper()
	var result struct {
		TestBound *float64 `json:"test_bound"`
	}
	if out, _ := p.runCommandLine("", append(args, "--json")...); json.Unmarshal(out, &result) != nil || result.TestBound == nil {
		p.t.Fatalf("fabia %v gave no test bound: %s", args, out)
	}
	return *result.TestBound
}

// commandLine runs the program that ./build.sh made in a folder, and returns its output and its messages.
func (p *page) runCommandLine(dir string, args ...string) ([]byte, string) {
	p.t.Helper()
	program, _ := filepath.Abs("../../dist/fabia") // the folder of the test exists
	var messages bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil {
		p.t.Fatalf("fabia %v: %v\n%s", args, err, &messages)
	}
	return out, messages.String()
}

// agree checks the model on screen against the command line's view of its file. The two round differently.
func (p *page) assertCommandLineAgrees(model string, data ownData, testBound float64) {
	p.t.Helper()
	const rounding = 2e-3
	if shown := p.getState().TestBound; math.Abs(shown-testBound) > rounding {
		p.t.Errorf("the test bound is %v in the page and %v on the command line", shown, testBound)
	}
	inPage := p.readCSV(p.exportFile("codes", "codes.csv"))
	encoded, _ := p.runCommandLine("", "encode", model, "--data", data.path)
	native := p.readCSV(p.writeFile("native.csv", encoded))
	if len(inPage) != 1+len(data.ids) || len(native) != len(inPage) || !slices.Contains(native[0], "h1_1") {
		p.t.Fatalf("%d rows gave %d lines in the page and %d natively, under %v", len(data.ids), len(inPage), len(native), native[0])
	}
	alike := func(a, b string) bool {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		return a == b || errX == nil && errY == nil && math.Abs(x-y) <= rounding
	}
	for i, id := range append([]string{"id"}, data.ids...) {
		if inPage[i][0] != id || native[i][0] != id || !slices.EqualFunc(inPage[i], native[i], alike) {
			p.t.Fatalf("%s is %v in the page and %v natively", id, inPage[i], native[i])
		}
	}
}

func TestAModelOfEitherFrontEndReopensInTheOther(t *testing.T) {
	for name, write := range map[string]func(*page) ownData{"table": tableWithBlankRows, "text": textWithBlankLines, "pictures": folderOfPictures} {
		t.Run(name, func(t *testing.T) {
			p := openPage(t, tinyQuery)
			data := write(p)

			p.provideData(data)
			p.execute(fmt.Sprintf(`fabia.set({seed: "5", classes: %q, layers: "4-2", steps: "80", shrinkage: "0"})`, data.classes))
			p.waitForStatus("done")
			model := p.exportFile("model", "model.safetensors")
			p.assertCommandLineAgrees(model, data, p.testBound("eval", model, "--data", data.path, "--samples", "1"))

			model = filepath.Join(t.TempDir(), "native.safetensors")
			trained := p.testBound("train", "--data", data.path, "--classes", data.classes, "--out", model,
				"--seed", "7", "--split", "3", "--layers", "5-2", "--steps", "80", "--shrinkage", "0")
			p.loadPage(tinyQuery)
			p.uploadFiles(model)
			p.waitForCondition(elementExpression("#own-model") + ".checkVisibility()")
			p.provideData(data)
			if opened := p.waitForStatus("ready"); !slices.Equal(opened.Layers, []int{5, 2}) {
				t.Fatalf("it opened as %+v", opened)
			}
			p.assertCommandLineAgrees(model, data, trained)
		})
	}
}
