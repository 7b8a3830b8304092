// Package format is the second stage of reading: it detects a file's format and parses it into
// records, arrays, sparse rows, pictures or documents. It knows nothing of models or column types.
package format

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/dataset/read/internal/source"
)

// A Format is a file format. Its value completes "read as".
type Format string

// The formats that are read.
const (
	PlainText    Format = "plain text"
	SVMlight     Format = "SVMlight or LIBSVM"
	LDAC         Format = "LDA-C"
	BagOfWords   Format = "UCI bag-of-words"
	MatrixMarket Format = "Matrix Market"
	SciPy        Format = "a SciPy sparse matrix"
	Delimited    Format = "CSV"
	ARFF         Format = "ARFF"
	JSON         Format = "JSON"
	Workbook     Format = "an Excel workbook"
	IDX          Format = "an IDX array"
	NumPy        Format = "a NumPy array"
	Picture      Format = "picture files"
	Archive      Format = "a zip archive"
)

// IsSheet reports whether the format holds records of text.
func (f Format) IsSheet() bool { return f == Delimited || f == ARFF || f == JSON || f == Workbook }

// IsSparse reports whether the format holds numbered words or features.
func (f Format) IsSparse() bool {
	return f == SVMlight || f == LDAC || f == BagOfWords || f == MatrixMarket || f == SciPy
}

// IsArray reports whether the format holds a dense array.
func (f Format) IsArray() bool { return f == IDX || f == NumPy }

const supportedFormats = "a table (CSV, xlsx, ARFF, JSON), an array (IDX, NumPy), pictures (PNG, JPEG), " +
	"word counts (SVMlight, LDA-C, UCI, Matrix Market, SciPy) or UTF-8 text, alone, gzipped or in a zip"

var (
	extensions = map[Format]string{
		Delimited: ".csv .tsv .tab", ARFF: ".arff", JSON: ".json .jsonl .ndjson", SVMlight: ".svm .svmlight .libsvm", LDAC: ".ldac .lda-c",
		IDX: ".idx", NumPy: ".npy", Archive: ".npz .zip", Workbook: ".xlsx .xlsm",
		Picture: ".png .jpg .jpeg .jfif .jpe .gif .bmp .tif .tiff .webp .heic .avif .pgm .pbm .ppm .pnm",
	}
	formatOfMagic = map[string]Format{
		npyMagic: NumPy, "PK\x03\x04": Archive, "PK\x05\x06": Archive,
		"\x89PNG": Picture, "\xff\xd8\xff": Picture, "GIF87a": Picture, "GIF89a": Picture, "II*\x00": Picture, "MM\x00*": Picture,
	}

	arffStart       = regexp.MustCompile(`(?i)^\s*(%.*\n\s*)*@relation\s`)
	jsonStart       = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)
	svmlightLine    = regexp.MustCompile(`^(\S+\s+)?(qid:\d+\s+)?(\d+:[-+.\deE]+(\s+|$))+(#.*)?$`)
	bagOfWordsStart = regexp.MustCompile(`^\s*(\d+[ \t\r]*\n\s*){3}\d+[ \t]+\d+[ \t]+\d+`)
	netpbmStart     = regexp.MustCompile(`^(P[1-3]\r?\n|P[4-6]\s)\s*(#.*\s+)*\d+\s+\d+\s`)
)

// lookUpExtension returns the format that a file's name suggests, or PlainText.
func lookUpExtension(file source.File) Format {
	extension := file.Extension()
	for format, list := range extensions {
		if extension != "" && strings.Contains(list+" ", extension+" ") {
			return format
		}
	}
	return PlainText
}

// Detect returns a file's format from its contents, or else from its name. It also returns the start of a text file.
func Detect(reader *source.Reader, file source.File) (Format, string, error) {
	head, text, err := reader.ReadHead(file)
	if err != nil {
		return "", "", err
	}
	for magic, format := range formatOfMagic {
		if bytes.HasPrefix(head, []byte(magic)) && format == Archive {
			format, err = detectArchive(reader, file)
			return format, "", err
		} else if bytes.HasPrefix(head, []byte(magic)) {
			return format, "", nil
		}
	}
	named := lookUpExtension(file)
	switch unsupported := checkUnsupported(head); {
	case len(head) >= 10 && string(head[:2]) == "BM" && string(head[6:10]) == "\x00\x00\x00\x00":
		return Picture, "", nil
	case len(head) >= 4 && head[0] == 0 && head[1] == 0 && idxTypes[head[2]] != "":
		return IDX, "", nil
	case unsupported != nil:
		return "", "", unsupported
	case strings.TrimSpace(text) == "":
		return "", "", errors.New("the file is empty")
	case named.IsArray() || named == Picture || named == Workbook || named == Archive || strings.HasSuffix(file.BaseName(), "-ubyte"):
		return "", "", errors.New("the contents are not what the name says: the file is damaged or misnamed")
	case strings.ContainsRune(text, 0):
		return "", "", fmt.Errorf("this is not a known format, nor UTF-8 text, since it has zero bytes in it: name its --encoding, or use %s", supportedFormats)
	case slices.Contains([]string{".xml", ".html", ".htm", ".rtf", ".svg"}, file.Extension()):
		return "", "", errors.New("this is a document with markup: save it as plain text or CSV")
	}
	return detectText(text, named), text, nil
}

func detectText(text string, named Format) Format {
	switch isSVMlight := looksLikeSVMlight(text); {
	case strings.EqualFold(text[:min(len(text), 14)], "%%matrixmarket"):
		return MatrixMarket
	case arffStart.MatchString(text):
		return ARFF
	case jsonStart.MatchString(text):
		return JSON
	case bagOfWordsStart.MatchString(text):
		return BagOfWords
	case isSVMlight && looksLikeLDAC(text):
		return LDAC
	case isSVMlight:
		return SVMlight
	}
	return named
}

// detectArchive distinguishes a zip from the formats that are stored as one.
func detectArchive(reader *source.Reader, file source.File) (Format, error) {
	entries, err := reader.ListArchive(file)
	contains := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry source.File) bool { return entry.Name == name })
	}
	switch {
	case contains("xl/workbook.xml"):
		return Workbook, err
	case contains("[Content_Types].xml") || contains("META-INF/manifest.xml") || contains("Index/Document.iwa"):
		return "", errors.New("this is an office document other than .xlsx: save it as .xlsx, CSV or plain text")
	case contains("format.npy") && contains("shape.npy") && contains("data.npy"):
		return SciPy, err
	}
	return Archive, err
}

// looksLikeSVMlight takes a majority vote of the first lines, so that a malformed line is reported and not read as prose.
func looksLikeSVMlight(text string) bool {
	const sampledLines = 20
	const sampledBytes = 500
	var matchCount, otherCount int
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if cut := strings.LastIndexByte(line[:min(len(line), sampledBytes)], ' '); len(line) > sampledBytes && cut > 0 {
			line = line[:cut]
		}
		switch {
		case svmlightLine.MatchString(line) && !strings.ContainsAny(line[strings.IndexAny(line+" ", " \t"):], ",;"):
			matchCount++
		case strings.ContainsAny(line, " \t,;") && line[0] != '#':
			otherCount++
		}
		if matchCount+otherCount == sampledLines {
			break
		}
	}
	return matchCount > 0 && matchCount >= otherCount
}

// looksLikeLDAC reports whether every line starts with its number of terms, which varies as no label would.
func looksLikeLDAC(text string) bool {
	lengths := map[int]bool{}
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) > 0 && fields[0] != strconv.Itoa(len(fields)-1) {
			return false
		}
		lengths[len(fields)] = true
	}
	return len(lengths) > 2 || strings.Count(text, "\n") >= 10 && strings.Count(text, ":") > 2*strings.Count(text, "\n")
}

// unsupportedFormats has a line for each format: offset, magic bytes as Go strings, name and remedy.
//
//go:embed unsupported.txt
var unsupportedFormats string

// checkUnsupported returns an error that names the format of a file, if it is a well-known one that is not read.
func checkUnsupported(head []byte) error {
	if netpbmStart.Match(head) {
		return errors.New("this is a PGM, PBM or PPM picture, which is not read: convert it to PNG or JPEG")
	}
	for line := range strings.Lines(unsupportedFormats) {
		parts := strings.Split(strings.TrimSpace(line), "; ")
		offset, _ := strconv.Atoi(parts[0])
		for quoted := range strings.SplitSeq(parts[1], ", ") {
			if magic, _ := strconv.Unquote(quoted); bytes.HasPrefix(head[min(offset, len(head)):], []byte(magic)) {
				return fmt.Errorf("this is %s, which is not read: %s", parts[2], parts[3])
			}
		}
	}
	return nil
}
