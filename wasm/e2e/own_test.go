package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"example.com/fabialab/assets"
	"example.com/fabialab/fabia"
	"example.com/fabialab/sbn"
)

// secret marks everything in the visitor's files, so that it can be looked for in requests.
const secret = "zqsecret"

// survey returns a table whose answers come from two hidden traits, with markup in a name and a formula in the ids.
func survey() []byte {
	var table bytes.Buffer
	fmt.Fprintf(&table, "id;<img src=%[1]s>;%[1]s_b;%[1]s_c;%[1]s_d;%[1]s_e;%[1]s_f\r\n", secret)
	random := rand.New(rand.NewPCG(1, 2))
	for row := range 600 {
		fmt.Fprintf(&table, "=%s%d", secret, row)
		traits := []bool{random.IntN(2) == 0, random.IntN(2) == 0}
		for column := range 6 {
			table.WriteString(map[bool]string{true: ";yes", false: ";no"}[traits[column/3] != (random.IntN(20) == 0)])
		}
		table.WriteString("\r\n")
	}
	return table.Bytes()
}

// dropFile drops a text file on the page.
func (p *page) dropFile(name string, content []byte) {
	p.t.Helper()
	p.execute(fmt.Sprintf(`(dataTransfer => {
		dataTransfer.items.add(new File([%q], %q));
		document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
	})(new DataTransfer())`, content, name))
}

func TestATableFromDropToCodesAndBack(t *testing.T) {
	p := openPage(t, tinyQuery)
	p.dropFile("<b>"+secret+".csv", survey())
	p.waitForText("#findings", "600 rows of 6 fields")
	p.waitForText("#findings", "480 examples to train on, and 120 held out")
	p.waitForText("#preview-rows", secret+"_b")
	if p.getFrame(0).Columns == 6 {
		t.Error("the run was replaced before the visitor agreed")
	}
	p.click("#train-own")
	p.waitForCondition("fabia.details().runs[0].columns === 6")
	p.execute(`fabia.set({layers: "12", steps: "600"})`)
	end := p.waitForStatus("done")
	p.waitForText("[data-run='0'] .topics", "<img src="+secret+">")
	if independent := 6 * math.Log(0.5); end.TestBound < independent+0.5 {
		t.Errorf("the bound is %.2f, and that of independent columns %.2f", end.TestBound, independent)
	}

	codes := p.readCSV(p.exportFile("codes", "codes.csv"))
	if len(codes) != 601 || codes[1][0] != "'="+secret+"0" || len(codes[0]) != 2+end.Layers[0] {
		t.Errorf("%d lines of codes begin with %v", len(codes), codes[:2])
	}

	if samples := p.readCSV(p.exportFile("samples", "samples.csv")); len(samples) != 1001 || len(samples[0]) != 6 || !slices.Contains([]string{"yes", "no"}, samples[1][0]) {
		t.Errorf("%d lines of samples begin with %v", len(samples), samples[:2])
	}

	model := p.exportFile("model", "model.safetensors")
	data := p.writeFile(secret+".csv", survey())
	for _, drops := range [][][]string{{{model, data}}, {{data}, {model}}, {{model}, {data}}} {
		p.loadPage(tinyQuery)
		p.uploadFiles(drops[0]...)
		if len(drops) > 1 {
			p.waitForCondition(`["#own-model", "#train-own"].some(part => document.querySelector(part).checkVisibility())`)
			p.uploadFiles(drops[1]...)
		}
		p.waitForText("#train-own", "Open the model")
		p.click("#train-own")
		p.waitForText("#opened", "A saved model is open")
		if opened := p.waitForStatus("ready"); opened.TestBound != end.TestBound || !slices.Equal(opened.Layers, end.Layers) {
			t.Errorf("saved at %+v, opened at %+v after %v", end, opened, drops)
		}
	}

	address := p.getAddress()
	p.host.extra.HandleFunc("/blank", serveBlankPage)
	p.navigate("/blank") // loading an address that differs only in its fragment would not reload the page
	p.loadPage(address)
	p.waitForText("#notice", "drop the file")
	for _, r := range p.host.getRequests() {
		if r.method != "GET" || strings.Contains(r.content, secret) {
			t.Errorf("a request carries the visitor's data: %+v", r)
		}
	}
}

func TestThePreviewCorrectsLevelsAndSavesTheCodebook(t *testing.T) {
	table := "Email,humeur,r\xe9gion,age\n"
	for i := range 90 {
		table += fmt.Sprintf("p%d@example.org,%s,%s,%d\n", i/3, []string{"gai", "las", "bof", "passe"}[i%4], []string{"nord", "sud", "est"}[i/5%3], 18+i*7%41)
	}
	p := openPage(t, tinyQuery)
	data := p.writeFile("moods.csv", []byte(table))
	p.uploadFiles(data)
	p.waitForText("#own-encoding-windows-1252", "région")
	p.click("#own-encoding-windows-1252")
	p.waitForText("#findings", `"Email"`)
	p.click("#own-levels-2 summary")
	p.click("#own-missing-2-passe")
	p.waitForText("#findings", "Taken for missing")
	p.click("#own-up-2-las")
	p.waitForText("#own-levels-2 summary", "bof < las < gai")
	saved := p.captureDownload("codebook.csv", func() { p.click("#save-codebook") })

	p.loadPage(tinyQuery)
	p.uploadFiles(data, saved)
	p.click("#own-encoding-windows-1252")
	p.waitForText("#own-levels-2 summary", "bof < las < gai")
	p.click("#train-own")
	p.waitForCondition("fabia.details().runs[0].columns === 5")
}

func TestThePolicyForbidsOtherHostsAndInlineScripts(t *testing.T) {
	p := openPage(t, tinyQuery)
	elsewhere := newHost(t)
	p.execute(`(window.refused = [], addEventListener("securitypolicyviolation", event => refused.push(event.effectiveDirective)))`)
	p.execute(fmt.Sprintf(`fetch(%q, {mode: "no-cors"}).catch(() => {})`, elsewhere.URL))
	p.execute(`document.head.append(Object.assign(document.createElement("script"), {text: "window.ran = true"}))`)
	p.waitForCondition("refused.length >= 2")
	if len(elsewhere.getRequests()) > 0 || evaluate[bool](p, "Boolean(window.ran)") {
		t.Error("the policy let something through")
	}
	p.takeConsoleErrors()
}

func TestBadFilesLeaveTheRunAlive(t *testing.T) {
	p := openPage(t, tinyQuery+"&steps=1000000&speed=20")
	for name, c := range map[string]struct{ content, message string }{
		"cut-idx3-ubyte":    {"\x00\x00\x08\x03\x00\x00\x00\x05\x00\x00\x00\x04\x00\x00\x00\x04abc", "cut-idx3-ubyte"},
		"model.safetensors": {"not a model at all", "model"},
	} {
		p.uploadFiles(p.writeFile(name, []byte(c.content)))
		p.waitForText("#own-error", c.message)
	}
	p.uploadFiles(p.writeFile("flats.csv", []byte("lift,rent,view\n1,512.5,0\n0,730.25,1\n1,-4.2,1\n")))
	p.waitForText("#own-columns", "rent")
	p.setValue("#own-role-2", "ignored")
	p.waitForText("#findings", "3 rows of 2 fields")
	p.setValue("#own-role-2", "frequency")
	p.waitForText("#own-error", "a frequency is a whole number")

	p.uploadFiles(p.createSparseFile("huge.csv", 2e9))
	p.waitForText("#own-error", "too large")
	step := p.getState().Step
	p.waitForCondition(fmt.Sprintf(`fabia.state().status === "running" && fabia.state().step > %d`, step))
}

func TestADroppedDirectoryOfPicturesIsPreviewedAndLearned(t *testing.T) {
	p := openPage(t, smallQuery)
	directory := t.TempDir()
	for i := range 20 {
		picture := image.NewGray(image.Rect(0, 0, 12, 8))
		for x := range 12 {
			picture.Set(x, i%8, color.White)
		}
		var file bytes.Buffer
		if err := png.Encode(&file, picture); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(directory, fmt.Sprintf("bar%d.png", i)), file.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	dragged := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{directory}, DragOperationsMask: 1}
	for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		if _, err := chromedp.Call(p.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: 300, Y: 300, Data: dragged}); err != nil {
			t.Fatal(err)
		}
	}
	p.waitForText("#findings", "20 pictures of 12 x 8")
	p.waitForPixels("#preview-pictures")
	p.click("#train-own")
	p.waitForText("#samples-title", "Pictures")
	p.waitForPixels(samplesSelector)
}

func TestAModelFromTheLibraryOpensAndTrainsFurther(t *testing.T) {
	train, test, err := assets.Open("mnist")
	if err != nil {
		t.Fatal(err)
	}
	o := fabia.Defaults()
	o.Layers = []int{40}
	o.Steps = 150
	trainer, err := fabia.New(train, o)
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := trainer.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := trainer.Model().Save(&file); err != nil {
		t.Fatal(err)
	}
	expected := trainer.Model().Evaluate(test.Rows, sbn.EvalOptions{Seed: 1}).Bound.Mean

	p := openPage(t, "layers=10&speed=max&autoplay=0&hide=view")
	p.uploadFiles(p.writeFile("digits.safetensors", file.Bytes()))
	p.waitForText("#opened", "does not record its training data")
	if opened := p.getState(); math.Abs(opened.TestBound-expected) > 0.2 || !slices.Equal(opened.Layers, trainer.Model().Widths()) {
		t.Errorf("it opened at %+v, and natively has %v at %.2f", opened, trainer.Model().Widths(), expected)
	}
	p.execute(`fabia.set({steps: "300"})`)
	p.click("#play")
	if further := p.waitForStatus("done"); further.TestBound <= expected {
		t.Errorf("training further led from %.2f to %+v", expected, further)
	}
}
