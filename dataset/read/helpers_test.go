package read_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFile(name, contents string) read.File { return read.Bytes(name, []byte(contents)) }

func readFiles(t testing.TB, o read.Options, files ...read.File) *read.Data {
	t.Helper()
	data, err := read.Files(files, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = data.Close() })
	return data
}

func followSchema(data *read.Data) read.Options {
	schema := data.Source().Describe()
	return read.Options{Like: &schema}
}

// formatRows writes rows as "a b:128 | c:?": the names of their cells, with any value other than plain on or once.
func formatRows(set *dataset.Set) string {
	var rows []string
	for _, row := range set.Rows {
		var cells []string
		for _, cell := range row {
			name := strings.TrimPrefix(strings.TrimPrefix(set.Name(int(cell.Column)), "column "), "word ")
			switch {
			case cell.Value == dataset.Missing:
				name += ":?"
			case set.Kind == dataset.Binary && cell.Value != dataset.On, set.Kind == dataset.Counts && cell.Value != 1:
				name += fmt.Sprint(":", cell.Value)
			}
			cells = append(cells, name)
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	return strings.Join(rows, " | ")
}

// formatRecords writes rows as "a,b | c,d" in the file's own values.
func formatRecords(set *dataset.Set) string {
	var rows []string
	for _, row := range set.Rows {
		rows = append(rows, strings.Join(set.Record(row), ","))
	}
	return strings.Join(rows, " | ")
}

// assertRecords also checks that the rows are valid, and that they read back from what Record writes.
func assertRecords(t *testing.T, set *dataset.Set, expected string) {
	t.Helper()
	if actual := formatRecords(set); actual != expected {
		t.Errorf("got  %s\nwant %s", actual, expected)
	}
	if err := set.Validate(); err != nil {
		t.Error(err)
	}
	assertReadBack(t, set)
}

func assertReadBack(t *testing.T, set *dataset.Set) {
	t.Helper()
	var out strings.Builder
	writer := csv.NewWriter(&out)
	if header := set.Header(); header != nil {
		must(0, writer.Write(header))
	}
	set = set.WithoutBlanks()
	for _, row := range set.Rows {
		must(0, writer.Write(set.Record(row)))
	}
	writer.Flush()
	if back := readFiles(t, read.Options{Like: &set.Schema}, newFile("samples.csv", out.String())).Set; formatRows(back) != formatRows(set) {
		t.Errorf("%s\nread back as %s\nnot as       %s", out.String(), formatRows(back), formatRows(set))
	}
}

// assertFields compares the learned fields with a list like "age:ordered sex:binary".
func assertFields(t *testing.T, data *read.Data, expected string) {
	t.Helper()
	var actual []string
	for _, field := range data.Report.Fields {
		if field.Type != "" {
			actual = append(actual, field.Name+":"+string(field.Type))
		}
	}
	if strings.Join(actual, " ") != expected {
		t.Errorf("actual the fields %q, expected %q\n%s", strings.Join(actual, " "), expected, data.Report)
	}
}

func assertTexts(t *testing.T, actual []string, expected string) {
	t.Helper()
	if strings.Join(actual, "|") != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func assertRows(t *testing.T, set *dataset.Set, expected string) {
	t.Helper()
	if actual := formatRows(set); actual != expected {
		t.Errorf("got  %s\nwant %s", actual, expected)
	}
}

func assertNote(t *testing.T, data *read.Data, expected string) {
	t.Helper()
	if !strings.Contains(data.Report.String(), expected) {
		t.Errorf("the report lacks %q:\n%s", expected, data.Report)
	}
}

func assertError(t *testing.T, o read.Options, expected string, files ...read.File) {
	t.Helper()
	data, err := read.Files(files, o)
	if err == nil {
		t.Errorf("expected an error with %q, actual\n%s", expected, data.Report)
	} else if !strings.Contains(err.Error(), expected) {
		t.Errorf("got %q, expected %q in it", err, expected)
	}
}

func encodeGzip(contents string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	must(writer.Write([]byte(contents)))
	must(0, writer.Close())
	return out.String()
}

// encodeZip takes names and contents in turn.
func encodeZip(entries ...string) string {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for i := 0; i < len(entries); i += 2 {
		must(must(writer.Create(entries[i])).Write([]byte(entries[i+1])))
	}
	must(0, writer.Close())
	return out.String()
}

func encodeIDX(body []byte, shape ...uint32) string {
	return string(must(binary.Append([]byte{0, 0, 8, byte(len(shape))}, binary.BigEndian, shape))) + string(body)
}

func encodeNpy(element, fortran, shape string, body any) string {
	var order binary.ByteOrder = binary.LittleEndian
	if element[0] == '>' {
		order = binary.BigEndian
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", element, fortran, shape)
	return "\x93NUMPY\x01\x00" + string([]byte{byte(len(header)), 0}) + header + string(must(binary.Append(nil, order, body)))
}

func encodePNG(picture image.Image) string {
	var out bytes.Buffer
	must(0, png.Encode(&out, picture))
	return out.String()
}

func encodeGrayPNG(width int, pixels ...byte) string {
	return encodePNG(&image.Gray{Pix: pixels, Stride: width, Rect: image.Rect(0, 0, width, len(pixels)/width)})
}

// generateLines joins what line gives for 0 to n-1.
func generateLines(n int, line func(i int) string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(line(i) + "\n")
	}
	return out.String()
}
