package assets_test

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"example.com/fabialab/assets"
	"example.com/fabialab/dataset"
)

func open(t testing.TB, name string) (train, test *dataset.Set) {
	t.Helper()
	train, test, err := assets.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	return train, test
}

func TestPicturesMatchTheirSources(t *testing.T) {
	for name, known := range map[string]struct {
		train, test string // first labels
		grey        float64
	}{"mnist": {"5041921314", "7210414959", 0.131}, "fashion": {"9003027255", "9211614657", 0.286}} {
		train, test := open(t, name)
		if train.Len() != 10_000 || test.Len() != 2_000 || train.Width != 28 || train.Height != 28 {
			t.Errorf("%s: %d and %d pictures of %d x %d", name, train.Len(), test.Len(), train.Width, train.Height)
		}
		if strings.Join(train.Labels[:10], "") != known.train || strings.Join(test.Labels[:10], "") != known.test {
			t.Errorf("%s: labels start %v and %v", name, train.Labels[:10], test.Labels[:10])
		}
		if grey := stat.Mean(train.Means(), nil); grey < known.grey-0.003 || grey > known.grey+0.003 {
			t.Errorf("%s: mean grey is %v, expected %v", name, grey, known.grey)
		}
	}
}

func TestSpeechesAreHeldOutWhole(t *testing.T) {
	train, test := open(t, "sotu")
	speeches := map[string]bool{}
	for _, id := range train.IDs {
		speech, _, _ := strings.Cut(id, ",")
		speeches[speech] = true
	}
	for _, id := range test.IDs {
		if speech, _, _ := strings.Cut(id, ","); speeches[speech] {
			t.Fatalf("%s is in both sets", speech)
		}
	}
	if test.Len() < 500 || train.Columns != 2000 || !slices.Contains(train.Names, "congress") || slices.Contains(train.Names, "the") {
		t.Errorf("%d test passages, %d words starting %v", test.Len(), train.Columns, train.Names[:10])
	}
}

func TestUnknownNameListsTheKnown(t *testing.T) {
	if _, _, err := assets.Open("cifar"); err == nil || !strings.Contains(err.Error(), "mnist, fashion, sotu") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkOpen(b *testing.B) {
	for _, name := range assets.Names() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				open(b, name)
			}
		})
	}
}
