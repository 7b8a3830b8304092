package read_test

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read"
)

var smallLimits = read.Limits{
	FileBytes: 100e3, UnpackedBytes: 400e3, Files: 5, Rows: 300, Columns: 50,
	Cells: 2000, PicturePixels: 400, DocumentBytes: 70e3,
}

func TestLimits(t *testing.T) {
	for expected, input := range map[string]read.File{
		"bytes of files":         newFile("t.csv", strings.Repeat("0,1\n", 30e3)),
		"once unpacked":          newFile("t.csv.gz", encodeGzip("0,1\n"+strings.Repeat("\n", 500e3))),
		"bytes once unpacked":    newFile("t.zip", encodeZip("t.csv", strings.Repeat("0", 500e3))),
		"400,000 bytes once":     newFile("x", encodeIDX(nil, 1<<31, 1<<31, 1<<31)),
		"5 files":                newFile("t.zip", encodeZip(strings.Fields("a x b x c x d x e x f x")...)),
		"300 rows":               newFile("t.csv", strings.Repeat("0,1\n", 301)),
		"is 300 rows":            newFile("x", encodeIDX(nil, 301, 2)),
		"is 300 documents":       newFile("t.txt", "301\n1\n1\n1 1 1\n"),
		"limit is 300 rows":      newFile("t.csv", "a,b\n1,0\n"+strings.Repeat(",\n", 300)+"0,1\n"),
		"300 baskets":            newFile("t.csv", strings.Repeat("tea,jam\njam\n", 151)),
		"300 documents":          newFile("t.svm", strings.Repeat("0 1:1\n", 301)),
		"50 columns":             newFile("t.csv", strings.Repeat("0,", 60)+"1\n"),
		"2,000 values":           newFile("t.csv", strings.Repeat("1,1,1,1,1,1,1,1\n", 300)),
		"pixels for one picture": newFile("p.png", encodeGrayPNG(21, make([]byte, 21*21)...)),
		"for one line":           newFile("t.txt.gz", encodeGzip(strings.Repeat("tea cake ", 30e3))),
	} {
		_, err := read.Files([]read.File{input}, read.Options{Limits: smallLimits})
		if !errors.Is(err, read.ErrTooLarge) || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestWideMeasurementsTakeLittleMemory(t *testing.T) {
	values := make([]float32, 500*1000)
	for i := range values {
		values[i] = -float32(i%99_991) - 0.5
	}
	input := newFile("x.npy", encodeNpy("<f4", "False", "500, 1000", values))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if set := readFiles(t, read.Options{}, input).Set; set.Measurements[3][0] != -3.5 {
		t.Errorf("the fourth number is %v", set.Measurements[3][0])
	}
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > 100*uint64(len(values)) {
		t.Errorf("took %d bytes", taken)
	}
}

func TestDamagedAndMislabelledFiles(t *testing.T) {
	pictures := encodeIDX(make([]byte, 8), 2, 2, 2)
	table := encodeGzip(strings.Repeat("0,1,1\n1,0,0\n", 40e3))
	for expected, input := range map[string]read.File{
		"x: the file is cut short":        newFile("x", pictures[:len(pictures)-1]),
		"t.csv.gz: the file is cut short": newFile("t.csv.gz", table[:len(table)-20]),
		"checksum":                        newFile("t.csv.gz", table[:len(table)-8]+"12345678"),
		"more than its header says":       newFile("x", pictures+"\x00"),
		"one dimension, as labels do":     newFile("x", encodeIDX([]byte{1, 2}, 2)),
		"does not hold plain numbers":     newFile("x.npy", encodeNpy("|O", "False", "2, 2", []byte{})),
		"pixels must be":                  newFile("x.npy", encodeNpy("<f4", "False", "1, 1, 2", []float32{-0.4, 2.8})),
		"not what the name says":          newFile("x.npy", "0,1\n"),
		"archive is damaged":              newFile("x.zip", encodeZip("t.csv", "0,1\n")[:40]),
		"archive in an archive":           newFile("x.zip", encodeZip("y.zip", encodeZip("t.csv", "0,1\n"))),
		"this is a PDF":                   newFile("t", "%PDF-1.4\n1 0 obj\n"),
		"a.webp: this is a WebP picture":  newFile("x.zip", encodeZip("a.webp", "RIFF\x00\x00\x00\x00WEBPVP8 ", "b.webp", "")),
		"only if it is the only file":     newFile("x.zip", encodeZip("a.zip", encodeZip("a.png", encodeGrayPNG(1, 1)), "b.zip", encodeZip("b.png", encodeGrayPNG(1, 1)))),
		"compressed by Deflate64":         newFile("x.zip", strings.Replace(encodeZip("t.csv", "0,1\n"), "PK\x01\x02\x14\x00\x14\x00\x08\x00\x08", "PK\x01\x02\x14\x00\x14\x00\x08\x00\x09", 1)),
		"the JSON is not rows":            newFile("t.json", `{"title": "Pets", "a": {"0": 1, "1": 0}}`),
		"row 2 of the JSON":               newFile("t.jsonl", "{\"a\": 1}\n{\"a\": }\n"),
		"row 3 of the JSON":               newFile("t.json", `[{"a": 1}, {"a": 0}`),
		"m.mtx: the file is cut short":    newFile("m.mtx", "%%MatrixMarket matrix coordinate integer general\n2 2 2\n1 1 3\n"),
		"outside the matrix":              newFile("m.mtx", "%%MatrixMarket matrix coordinate integer general\n2 2 1\n3 1 3\n"),
		"save it as .xlsx, CSV":           newFile("t.csv", encodeZip("[Content_Types].xml", "")),
		"with markup":                     newFile("t.html", `<p>Tea</p>`),
		"not a known format":              newFile("t", "\x01\x00\x02"),
		"this is a Parquet file":          newFile("t.parquet", "PAR1\x15\x00"),
		"there is no data here":           newFile("x.zip", encodeZip()),
		"several data files":              newFile("x.zip", encodeZip("a.csv", "0,1\n", "b.csv", "0,1\n")),
		"b.png: the picture is damaged":   newFile("x.zip", encodeZip("a.png", encodeGrayPNG(1, 1), "b.png", encodeGrayPNG(1, 1)[:45])),
	} {
		assertError(t, read.Options{}, expected, input)
	}
	assertError(t, read.Options{Like: &dataset.Schema{Kind: dataset.Binary, Columns: -1}}, "damaged", newFile("x", pictures))
}

func TestLinesLongerThanTheBuffer(t *testing.T) {
	long := strings.Repeat("tea cake ", 20e3)
	assertRows(t, readFiles(t, read.Options{}, newFile("t.txt", long+"\r\nmilk\n"+long)).Set, "cake:20000 tea:20000 | milk | cake:20000 tea:20000")
}

func TestProgressRisesToItsTotal(t *testing.T) {
	for _, input := range []read.File{
		newFile("t.csv", strings.Repeat("0,1,1\n", 200e3)),
		newFile("t.txt", strings.Repeat("green tea and a slice of cake\n", 20e3)),
	} {
		var calls, last, end int64
		readFiles(t, read.Options{Progress: func(done, total int64) {
			if done <= last || done > total {
				t.Errorf("%d of %d after %d", done, total, last)
			}
			calls++
			last = done
			end = total
		}}, input)
		if calls < 3 || last != end {
			t.Errorf("%s: %d calls, ending at %d of %d", input.Name, calls, last, end)
		}
	}
}
