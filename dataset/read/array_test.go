package read_test

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/fabialab/dataset/read"
)

func TestArraysOfEveryType(t *testing.T) {
	grey := []byte{0, 255, 51, 0, 0, 0, 255, 0, 0, 0, 0, 102}
	var colour []byte
	for _, value := range grey {
		colour = append(colour, value, value, value)
	}
	for name, contents := range map[string]string{
		"idx":         encodeIDX(grey, 2, 2, 3),
		"gzipped idx": encodeGzip(encodeIDX(grey, 2, 2, 3)),
		"bytes":       encodeNpy("|u1", "False", "2, 2, 3", grey),
		"big-endian":  encodeNpy(">i4", "False", "2, 2, 3", []int32{0, 255, 51, 0, 0, 0, 255, 0, 0, 0, 0, 102}),
		"floats":      encodeNpy("<f4", "False", "2, 1, 2, 3", []float32{0, 1, .2, 0, 0, 0, 1, 0, 0, 0, 0, .4}),
		"half floats": encodeNpy("<f2", "False", "2, 2, 3", []uint16{0, 0x3c00, 0x3266, 0, 0, 0, 0x3c00, 0, 0, 0, 0, 0x3666}),
		"fortran":     encodeNpy("<f8", "True", "2, 2, 3", []float64{0, 1, 0, 0, 1, 0, 0, 0, .2, 0, 0, .4}),
		"colour":      encodeNpy("|u1", "False", "2, 2, 3, 3", colour),
	} {
		t.Run(name, func(t *testing.T) {
			set := readFiles(t, read.Options{}, newFile("x", contents)).Set
			assertRows(t, set, "2 3:51 | 1 6:102")
			if set.Width != 3 || set.Height != 2 {
				t.Errorf("%d x %d", set.Width, set.Height)
			}
		})
	}
	assertRecords(t, readFiles(t, read.Options{}, newFile("x", encodeNpy("<f4", "False", "3, 1", []float32{5.1, 1e-6, 300}))).Set, "5.1 | 0.000001 | 300")
	assertRows(t, readFiles(t, read.Options{}, newFile("x", encodeNpy("<f8", "False", "2, 2", []float64{1, math.NaN(), 0, 0}))).Set, "1 2:? | ")
}

func TestPicturesAreAlignedOnAnyScale(t *testing.T) {
	grey := newFile("grey", encodeIDX([]byte{0, 200, 9, 0}, 1, 2, 2))
	binary := newFile("binary", encodeIDX([]byte{0, 1, 1, 0}, 1, 2, 2))
	assertRows(t, readFiles(t, followSchema(readFiles(t, read.Options{}, grey)), binary).Set, "2 3")
	assertRows(t, readFiles(t, followSchema(readFiles(t, read.Options{}, binary)), grey).Set, "2:200 3:9")
	assertError(t, followSchema(readFiles(t, read.Options{}, grey)), "are 4 x 1, but those of the training data were 2 x 2",
		newFile("wide", encodeIDX([]byte{0, 1, 1, 0}, 1, 1, 4)))
}

func TestNpzWithTestPartAndLabels(t *testing.T) {
	data := readFiles(t, read.Options{}, newFile("d.npz", encodeZip(
		"x_test.npy", encodeNpy("|b1", "False", "1, 2", []bool{true, true}),
		"x_train.npy", encodeNpy("|b1", "False", "2, 2", []bool{true, false, false, true}),
		"y_train.npy", encodeNpy("<i8", "False", "2,", []int64{7, 3}),
		"y_test.npy", encodeNpy("<i8", "False", "1,", []int64{5}),
	)))
	assertRows(t, data.Set, "1 | 2")
	assertRows(t, data.Test, "1 2")
	if actual := slices.Concat(data.Set.Labels, data.Test.Labels); !slices.Equal(actual, []string{"7", "3", "5"}) {
		t.Errorf("the labels are %q", actual)
	}
}

func TestLabelsAsDownloadsHoldThem(t *testing.T) {
	pictures := encodeNpy("|u1", "False", "2, 1, 2", []byte{0, 255, 255, 0})
	for name, entries := range map[string][]string{
		"an npz each":            {"train-imgs.npz", encodeZip("arr_0.npy", pictures), "train-labels.npz", encodeZip("arr_0.npy", encodeNpy("|u1", "False", "2,", []byte{2, 0}))},
		"one-hot":                {"x.npy", pictures, "y.npy", encodeNpy("<f4", "False", "2, 3", []float32{0, 0, 1, 1, 0, 0})},
		"strings":                {"x.npy", pictures, "names.npy", encodeNpy("<U2", "False", "1,", []rune("ab")), "y.npy", encodeNpy("<U2", "False", "2,", []rune("2\x000\x00"))},
		"more columns":           {"images-idx3", encodeIDX([]byte{0, 255, 255, 0}, 2, 1, 2), "labels-idx2", encodeIDX([]byte{2, 7, 0, 9}, 2, 2)},
		"beside their downloads": {"x.npy", pictures, "x.npy.gz", encodeGzip(pictures), "y", encodeIDX([]byte{2, 0}, 2), "y.gz", encodeGzip(encodeIDX([]byte{2, 0}, 2))},
	} {
		t.Run(name, func(t *testing.T) {
			set := readFiles(t, read.Options{}, newFile("d.zip", encodeZip(entries...))).Set
			assertRows(t, set, "2 | 1")
			assertTexts(t, set.Labels, "2|0")
		})
	}
}

func TestNamesAsTheUserSeesThem(t *testing.T) {
	picture := encodeGrayPNG(1, 255)
	set := readFiles(t, read.Options{}, newFile("p.zip", encodeZip("cafe\u0301/a.jfif", picture, "th\x82/b", picture, "th\x82/c.png", picture, "th\x82/d.png", picture))).Set
	assertTexts(t, set.IDs, "café/a.jfif|thé/c.png|thé/d.png")
	assertTexts(t, set.OfClasses("café").Labels, "café")
}

func TestMasksAndTurnedPhotos(t *testing.T) {
	masks := readFiles(t, read.Options{}, newFile("a.png", encodeGrayPNG(2, 0, 1)), newFile("b.png", encodeGrayPNG(2, 1, 0)))
	assertRows(t, masks.Set, "2 | 1")
	assertRows(t, readFiles(t, followSchema(masks), newFile("c.png", encodeGrayPNG(2, 9, 255))).Set, "1:9 2")

	var photo bytes.Buffer
	must(0, jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 16, 8)), nil))
	const quarterTurn = "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	if set := readFiles(t, read.Options{}, newFile("p.jpg", photo.String()[:2]+quarterTurn+photo.String()[2:])).Set; set.Width != 8 || set.Height != 16 {
		t.Errorf("%d x %d", set.Width, set.Height)
	}
}

// writeFiles takes names and contents in turn, and returns their directory.
func writeFiles(t *testing.T, entries ...string) string {
	t.Helper()
	directory := t.TempDir()
	for i := 0; i < len(entries); i += 2 {
		path := filepath.Join(directory, entries[i])
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, []byte(entries[i+1]), 0o600))
	}
	return directory
}

func TestCompanionsBesideAFile(t *testing.T) {
	directory := writeFiles(t,
		"t10k-images-idx3-ubyte.gz", encodeGzip(encodeIDX([]byte{0, 1, 1, 0}, 2, 1, 2)),
		"t10k-labels-idx1-ubyte", encodeIDX([]byte{4, 2}, 2),
		"docword.kos.txt", "1\n2\n1\n1 2 3\n", "vocab.kos.txt", "tea\ncake\n",
		"train.svm", "0 1:1\n", "vocab.txt", "milk\n", "other.txt", "rye\n", "notes.txt", "green tea\n")
	path := func(name string) string { return filepath.Join(directory, name) }
	if set := must(read.Path(path("t10k-images-idx3-ubyte.gz"), read.Options{})).Set; !slices.Equal(set.Labels, []string{"4", "2"}) {
		t.Errorf("the labels are %q", set.Labels)
	}
	assertRows(t, must(read.Path(path("docword.kos.txt"), read.Options{})).Set, "cake:3")
	assertRows(t, must(read.Path(path("train.svm"), read.Options{})).Set, "milk")
	assertRows(t, must(read.Path(path("train.svm"), read.Options{Vocabulary: path("other.txt")})).Set, "rye")
	assertRows(t, must(read.Path(path("notes.txt"), read.Options{})).Set, "green tea")
}

func TestDirectoryAndZipOfPictures(t *testing.T) {
	entries := []string{
		"pets/dog/b.PNG", encodeGrayPNG(2, 9, 0, 0, 0),
		"pets/cat/a.png", encodeGrayPNG(2, 0, 255, 0, 51),
		"pets/dog/large.png", encodeGrayPNG(4, bytes.Repeat([]byte{100}, 16)...),
		"pets/.DS_Store", "\x00", "pets/notes.txt", "hello",
	}
	for _, data := range []*read.Data{
		must(read.Path(writeFiles(t, entries...), read.Options{})),
		readFiles(t, read.Options{}, newFile("pets.zip", encodeZip(entries...))),
		readFiles(t, read.Options{}, newFile("pets.zip.gz", encodeGzip(encodeZip(entries...)))),
	} {
		assertRows(t, data.Set, "2 4:51 | 1:9 | 1:100 2:100 3:100 4:100")
		assertNote(t, data, `Not read: "notes.txt"`)
		assertNote(t, data, "Scaled to 2 x 2: 1 picture")
		if !slices.Equal(data.Set.Labels, []string{"cat", "dog", "dog"}) || data.Set.IDs[0] != "cat/a.png" {
			t.Errorf("labels %q, ids %q", data.Set.Labels, data.Set.IDs)
		}
	}
}

func TestPhotosShrinkAndInkSurvivesTransparency(t *testing.T) {
	var photo bytes.Buffer
	must(0, jpeg.Encode(&photo, image.NewRGBA(image.Rect(0, 0, 200, 100)), nil))
	if set := readFiles(t, read.Options{}, newFile("p.jpg", photo.String())).Set; set.Width != 32 || set.Height != 16 {
		t.Errorf("%d x %d", set.Width, set.Height)
	}
	for ink, expected := range map[color.Color]string{color.Black: "2", color.White: "1"} {
		drawing := image.NewNRGBA(image.Rect(0, 0, 2, 1))
		drawing.Set(0, 0, ink)
		assertRows(t, readFiles(t, read.Options{}, newFile("d.png", encodePNG(drawing))).Set, expected)
		assertRows(t, readFiles(t, read.Options{}, newFile("d.npy", encodeNpy("|u1", "False", "1, 2, 1, 4", drawing.Pix))).Set, expected)
	}
}
