package read_test

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read"
)

var vocabulary = newFile("vocab.txt", "tea\r\ncake 12\r\nmilk\r\n")

// encodeSparseNpz returns a SciPy matrix of 3 x 3.
func encodeSparseNpz(format, firstName string, first []int32, secondName string, second []int32, values ...int32) string {
	array := func(numbers []int32) string { return encodeNpy("<i4", "False", fmt.Sprint(len(numbers), ","), numbers) }
	return encodeZip("format.npy", encodeNpy("|S3", "False", "", []byte(format)), "shape.npy", array([]int32{3, 3}),
		firstName+".npy", array(first), secondName+".npy", array(second), "data.npy", array(values))
}

func TestSparseFilesThatAreTables(t *testing.T) {
	ones := newFile("a", "+1 1:1 3:1\n-1 2:1\n")
	data := readFiles(t, read.Options{}, ones)
	assertRecords(t, data.Set, "1,0,1 | 0,1,0")
	assertTexts(t, data.Set.Labels, "+1|-1")
	assertNote(t, data, "--as counts")
	assertRecords(t, readFiles(t, followSchema(data), newFile("a.t", "-1 1:1 9:1\n")).Set, "1,0,0")
	assertRecords(t, readFiles(t, read.Options{As: dataset.CountTable}, ones).Set, "1:1 3:1 | 2:1")
	assertRecords(t, readFiles(t, read.Options{As: dataset.Baskets}, newFile("a", "1:4 3:2\n2:7\n")).Set, "1,0,1 | 0,1,0")
	assertRecords(t, readFiles(t, read.Options{}, newFile("a", "1 1:-0.5 2:1\n2 1:0.25\n2 2:1\n")).Set, "-0.5,1 | 0.25,0 | 0,1")
	assertError(t, read.Options{}, "not weights such as tf-idf", newFile("a", "1 1:0.5 5000:0.1\n"))
}

func TestFilesShareOneNumbering(t *testing.T) {
	train := newFile("train.svm", "1 1:2\n1 2:1\n")
	test := newFile("test.svm", "1 0:3 1:1\n")
	both := readFiles(t, read.Options{}, train, test, vocabulary)
	assertRows(t, both.Set, "cake:2 | milk")
	assertRows(t, both.Test, "tea:3 cake")
	// Once the training data has been read, its numbering holds.
	assertRows(t, readFiles(t, followSchema(readFiles(t, read.Options{}, train)), test).Set, "1")
}

func TestCountFormatsAgree(t *testing.T) {
	for name, contents := range map[string]string{
		"svmlight":            "1 1:2 3:1\n2\n1 2:5\n",
		"gzipped":             encodeGzip("1 1:2 3:1\n2\n1 2:5"),
		"untidy":              "# made by hand\r\n+1 qid:4 3:1.0\t1:1 1:1 2:0 # first\r\n\r\n-1 \r\n1,2 2:5\r\n\r\n",
		"without labels":      "1:2 3:1\n\n2:5\n",
		"numbered from 0":     "1 0:2 2:1\n2\n1 1:5\n",
		"LDA-C":               "2 0:2 2:1\n0\n1 1:5\n",
		"said to be from 0":   "# Column indices are zero-based\n1 2:1 0:2\n2\n1 1:5\n",
		"Matrix Market":       "%%MatrixMarket matrix coordinate real general\n% by column\n3 3 3\n1 1 2.0\n3 2 5e0\n1 3 1\n",
		"dense Matrix Market": "%%MatrixMarket matrix array integer general\n3 3\n2\n0\n0\n0\n0\n5\n1\n0\n0\n",
		"SciPy by row":        encodeSparseNpz("csr", "indptr", []int32{0, 2, 2, 3}, "indices", []int32{0, 2, 1}, 2, 1, 5),
		"SciPy by column":     encodeSparseNpz("csc", "indptr", []int32{0, 1, 2, 3}, "indices", []int32{0, 2, 0}, 2, 5, 1),
		"SciPy by entry":      encodeSparseNpz("coo", "row", []int32{2, 0, 0}, "col", []int32{1, 2, 0}, 5, 1, 2),
		"bag of words":        "3\n3\n3\n1 1 2\n1 3 1\n3 2 5\n",
	} {
		t.Run(name, func(t *testing.T) {
			data := readFiles(t, read.Options{}, newFile("counts", contents), vocabulary)
			assertRows(t, data.Set, "tea:2 milk |  | cake:5")
			assertNote(t, data, "1 empty document")
		})
	}
}

func TestMalformedCountsAreNamedByFileAndLine(t *testing.T) {
	for contents, expected := range map[string]string{
		"1 1:2\n1 2:1 3\n":                `c.txt: line 2: "3" is not`,
		"1 1:2\n1 2:0.37\n":               `line 2: the count "0.37" is not a whole number`,
		"1 1:2\n1 2:-1\n":                 `line 2: the count "-1"`,
		"1 1:70000\n":                     `line 1: the count "70000"`,
		"1 1:2\n1 4:1\n":                  "line 2: word 4 is beyond the vocabulary of 3 words",
		"2\n3\n3\n1 1 2\n2 1 1\n":         "promises 3 counts but 2 follow",
		"2\n3\n2\n2 1 2\n1 1 1\n":         "line 5: document 1 comes after document 2",
		"2\n3\n2\n1 1 2\n2 1\n":           "line 5: expected three numbers",
		"2\n9\n1\n1 1 2\n":                "the file has 9 words, but the vocabulary has 3",
		"99999999999\n3\n1\n1 1 2\n":      "too large",
		encodeGzip("1 1:2\n1 2:1\n")[:25]: "cut short",
	} {
		assertError(t, read.Options{}, expected, newFile("c.txt", contents), vocabulary)
	}
}

func TestTestCountsAreAligned(t *testing.T) {
	named := followSchema(readFiles(t, read.Options{}, newFile("train.svm", "1 1:2 3:1\n"), vocabulary))
	assertRows(t, readFiles(t, named, newFile("test.svm", "1\n1 2:1\n1\n")).Set, " | cake | ")
	assertRows(t, readFiles(t, named, newFile("test.txt", "Cake and tea, TEA!\n\nsoup\n")).Set, "tea:2 cake |  | ")
	other := readFiles(t, named, newFile("test.svm", "1 1:4 2:1 3:2\n"), newFile("vocab.txt", "Milk\nsoup\ntea\n"))
	assertRows(t, other.Set, "tea:2 milk:4")
	assertNote(t, other, "1 word outside the vocabulary")

	fromZero := followSchema(readFiles(t, read.Options{}, newFile("train.svm", "1 0:2 2:1\n")))
	assertRows(t, readFiles(t, fromZero, newFile("test.svm", "1 1:1 7:1\n")).Set, "1")
	assertError(t, fromZero, "no vocabulary", newFile("test.txt", "green tea\n"))
}

func TestLargeVocabularyIsReduced(t *testing.T) {
	counts := newFile("c.svm", "1 5:1 70000:2\n1 5:3 9:1 70000:1\n")
	assertRows(t, readFiles(t, read.Options{}, counts).Set, "5 70000:2 | 5:3 9 70000")
	two := readFiles(t, read.Options{Words: 2}, counts)
	assertRows(t, two.Set, "5 70000:2 | 5:3 70000")
	assertRows(t, readFiles(t, followSchema(two), newFile("test.svm", "1 9:1 70000:4\n")).Set, "70000:4")

	one := readFiles(t, read.Options{Words: 1}, newFile("c.svm", "1 1:1 3:1\n1 3:2\n"), vocabulary)
	assertRows(t, one.Set, "milk | milk:2")
	assertRows(t, readFiles(t, followSchema(one), newFile("test.svm", "1 1:7 3:4\n")).Set, "milk:4")
}

func TestText(t *testing.T) {
	byLine := readFiles(t, read.Options{Words: 3}, newFile("t.txt", "Tea, and the café's tea.\n\nIt is so.\nThe CAFÉ sells cake and tea\nCake!\n"))
	assertRows(t, byLine.Set, "café tea:2 |  |  | café cake tea | cake")
	assertRows(t, byLine.Set.WithoutBlanks(), "café tea:2 | café cake tea | cake")
	assertNote(t, byLine, "2 empty documents")
	assertNote(t, byLine, "1 word outside")

	byFile := readFiles(t, read.Options{}, newFile("food/1", "tea, milk\ncake, tea"), newFile("sport/2.txt", "goal"), newFile("sport/3.txt", ""))
	assertRows(t, byFile.Set, "cake milk tea:2 | goal | ")
	if !slices.Equal(byFile.Set.Labels, []string{"food", "sport", "sport"}) || byFile.Set.IDs[1] != "sport/2.txt" {
		t.Errorf("labels %q, ids %q", byFile.Set.Labels, byFile.Set.IDs)
	}

	pair := readFiles(t, read.Options{}, newFile("test.txt", "tea soup\n"), newFile("train.txt", "green tea\nblack tea\n"))
	assertRows(t, pair.Test, "tea")

	for _, prose := range []string{
		"Hello, world\nGoodbye, moon\n",
		"At 10:30 we drink tea\nAt 11:45 we eat cake\n",
		"We came, we saw the sea, we left early\nThey came, they ate the cake, they slept well\n",
	} {
		if set := readFiles(t, read.Options{}, newFile("t.txt", prose)).Set; set.Kind != dataset.Counts || set.Len() != 2 || set.Names == nil {
			t.Errorf("%q was read as %s", prose, formatRows(set))
		}
	}
}

const wrappedProse = `A heron stood in the river for most of the morning, and
did not move when the ferry passed behind it with its load
of bicycles.

Towards noon the wind rose, so that the ferryman tied up
his boat on the far side of the river and went to lunch.
`

func TestWrappedProseIsParagraphs(t *testing.T) {
	prose := newFile("t.txt", wrappedProse)
	data := readFiles(t, read.Options{Words: 1}, prose)
	assertRows(t, data.Set, "river | river")
	assertRows(t, readFiles(t, followSchema(data), prose).Set, "river | river")
	assertNote(t, data, "--as lines")
	byLine := readFiles(t, read.Options{Words: 1, As: dataset.Lines}, prose)
	assertRows(t, readFiles(t, followSchema(byLine), prose).Set, "river |  |  |  |  | river")

	// Whole sentences are documents, whatever their length and the blank lines between them.
	sentences := strings.Repeat("The heron stood in the river all morning long.\nThe ferry crossed the river twice before noon.\n\n", 3)
	if set := readFiles(t, read.Options{}, newFile("t.txt", sentences)).Set; set.Len() != 9 {
		t.Errorf("%d documents", set.Len())
	}
}

func TestStopWordsAreOfTheTextsLanguage(t *testing.T) {
	for text, expected := range map[string]string{
		"El gato de la vecina duerme en el sol\n":     "duerme gato sol vecina",
		"L'eau de la rivière et l'eau du puits\n":     "eau:2 puits rivière",
		"Der Hund und die Katze sind in dem Garten\n": "garten hund katze",
		"O barco do pescador não está na praia\n":     "barco pescador praia",
		"ΚΌΣΜΟΣ και κόσμος\n":                         "κόσμος:2",
		"war tax hat\n":                               "hat tax war",
	} {
		data := readFiles(t, read.Options{}, newFile("t.txt", text))
		assertRows(t, data.Set, expected)
		assertRows(t, readFiles(t, followSchema(data), newFile("t.txt", text)).Set, expected)
	}
}

func TestLargeCorpusStreamsLikeOneInMemory(t *testing.T) {
	tempDirectory := t.TempDir()
	t.Setenv("TMPDIR", tempDirectory)
	sorted := newFile("c.svm.gz", encodeGzip(generateLines(1000, func(i int) string { return fmt.Sprintf("0 %d:%d 20:1", i/100+1, i+1) })))
	limits := read.NativeLimits()
	limits.StreamAbove = 5000
	inMemory := readFiles(t, read.Options{Limits: limits, InMemory: true}, sorted)
	streamed := readFiles(t, read.Options{Limits: limits}, sorted)
	if inMemory.Set == nil || streamed.Corpus == nil {
		t.Fatal("only the second should be on disk")
	}
	if left := must(os.ReadDir(tempDirectory)); len(left) > 0 && os.PathSeparator == '/' {
		t.Errorf("a kill would leave %v", left)
	}
	expected := make([]dataset.Row, 300)
	actual := make([]dataset.Row, 300)
	must(0, inMemory.Source().Draw(expected, 5, 900))
	must(0, streamed.Source().Draw(actual, 5, 900))
	if !reflect.DeepEqual(actual, expected) || !slices.Equal(streamed.Source().Means(), inMemory.Source().Means()) {
		t.Error("the rows or the means differ")
	}
	if must(dataset.Hash(streamed.Source())) != must(dataset.Hash(inMemory.Source())) {
		t.Error("the hashes differ")
	}
	assertRows(t, must(streamed.Sample(5, 2)), formatRows(must(inMemory.Sample(5, 2))))

	train, test, err := streamed.Split(0.2, 3)
	must(0, err)
	rest := &dataset.Set{Schema: train.Describe(), Rows: make([]dataset.Row, train.Len())}
	must(0, train.Draw(rest.Rows, 1, 0))
	seen := map[uint16]bool{}
	for _, row := range slices.Concat(rest.Rows, test.Rows) {
		seen[row[0].Value] = true
	}
	if train.Len() != 800 || test.Len() != 200 || len(seen) != 1000 || !slices.Equal(train.Means(), rest.Means()) {
		t.Errorf("%d + %d rows, %d different; means %v, expected %v", train.Len(), test.Len(), len(seen), train.Means(), rest.Means())
	}
}
