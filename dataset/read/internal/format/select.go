package format

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/source"
	"example.com/fabialab/internal/prose"
)

// maxDetectedFiles is the number of files up to which a directory's text files are inspected. More are documents.
const maxDetectedFiles = 32

// A Part is the files of one set of examples: one data file, or many pictures or texts.
type Part struct {
	Format Format
	Files  []source.File
	Labels *source.File
}

func (p Part) String() string {
	if len(p.Files) == 1 {
		return display.Quote(p.Files[0].Name)
	}
	return prose.FormatPlural(len(p.Files), "file")
}

// A Selector assigns files to the training data, the test data and their companions.
type Selector struct {
	Reader *source.Reader
	// Detect returns the format of a file.
	Detect func(source.File) (Format, error)
	Notes  *display.Notes

	// Select sets the remaining fields. Siblings holds the other files that share the data's word numbering.
	Train      Part
	Test       *Part
	Vocabulary *source.File
	Siblings   []source.File
}

// Unpack checks the files' sizes, and replaces a lone zip and every .npz by its contents.
func Unpack(reader *source.Reader, files []source.File) (contents []source.File, err error) {
	limits := reader.Limits
	if err := errors.Join(source.Check(len(files), limits.Files, "files"), source.CheckBytes(source.SumSizes(files), limits.FileBytes, "of files")); err != nil {
		return nil, err
	}
	if len(files) == 1 {
		if format, _, err := Detect(reader, files[0]); err != nil || format != Archive {
			return files, err
		}
		files, err = reader.ListArchive(files[0])
	}
	for _, file := range files {
		var format Format
		if file.Extension() == ".npz" && !source.IsHidden(file.Name) {
			format, _, _ = Detect(reader, file) // Select reports any error
		}
		if format != Archive {
			contents = append(contents, file)
			continue
		}
		arrays, _ := reader.ListArchive(file) // Detect has listed it
		for _, array := range arrays {
			array.Name = strings.TrimSuffix(file.Name, ".npz") + "-" + array.Name
			contents = append(contents, array)
		}
	}
	return contents, err
}

// Select fills in the selector's results. Neighbors are the possible companions of a single file.
func (s *Selector) Select(files, neighbors []source.File) error {
	if len(files) != 1 {
		files = s.takeVocabulary(normalizeListing(files))
	}
	pictures, others := slicex.Partition(files, func(file source.File) bool { return lookUpExtension(file) == Picture })
	switch {
	case len(files) == 0:
		return fmt.Errorf("there is no data here: use %s", supportedFormats)
	case len(files) > 1 && len(pictures) >= len(others):
		s.splitByDirectory(Picture, pictures, others)
		return nil
	case len(files) > 1:
		return s.selectAmong(others, pictures)
	}
	format, err := s.Detect(files[0])
	s.Train = Part{Format: format, Files: files}
	switch {
	case format == Archive && err == nil:
		err = errors.New("this is an archive in an archive: unpack it first")
	case format.IsSparse():
		s.Siblings = s.takeVocabulary(neighbors)
	case format.IsArray():
		s.Train.attachLabels(slicex.Filter(neighbors, func(file source.File) bool { return strings.Contains(file.Name, "labels") }))
	}
	return source.WrapFileError(files[0].Name, err)
}

// normalizeListing drops the files that are no data, sorts the others, and names them from the deepest
// directory that holds them all, so that a path, a zip and a drop of the same directory give the same ids.
func normalizeListing(files []source.File) []source.File {
	isUnpacked := map[string]bool{}
	for _, file := range files {
		isUnpacked[file.Name+".gz"] = true
	}
	files = slicex.Filter(files, func(file source.File) bool {
		stem := strings.TrimSuffix(file.BaseName(), file.Extension())
		return !isUnpacked[file.Name] && !source.IsHidden(file.Name) && stem != "readme" && stem != "license" && stem != "licence"
	})
	if len(files) == 0 {
		return nil
	}
	slices.SortStableFunc(files, func(a, b source.File) int { return strings.Compare(a.Name, b.Name) })
	directory, _ := path.Split(files[0].Name)
	for !strings.HasPrefix(files[len(files)-1].Name, directory) {
		directory, _ = path.Split(strings.TrimSuffix(directory, "/"))
	}
	for i := range files {
		files[i].Name = files[i].Name[len(directory):]
	}
	return files
}

// selectAmong selects from files that are not named as pictures.
func (s *Selector) selectAmong(files, skipped []source.File) error {
	var texts, labels, pictures []source.File
	var parts []Part
	var firstErr error
	for _, file := range files {
		format := PlainText
		var err error
		if !isDocument(file) || len(files) <= maxDetectedFiles && file.Size > 0 {
			format, err = s.Detect(file)
		}
		switch {
		case err != nil && lookUpExtension(file) != PlainText && file.Extension() != ".zip":
			return source.WrapFileError(file.Name, err)
		case err != nil || format == Archive:
			skipped = append(skipped, file)
			err = cmp.Or(err, errors.New("a zip is read only if it is the only file: unpack the zips into one folder"))
			firstErr = cmp.Or(firstErr, source.WrapFileError(file.Name, err))
		case format == Picture:
			pictures = append(pictures, file)
		case format == PlainText:
			texts = append(texts, file)
		case format == JSON && file.Extension() == ".json" && parseSplitName(file.Name) == "":
			skipped = append(skipped, file) // beside other files, it describes them
			firstErr = cmp.Or(firstErr, errors.New("there are several JSON files: choose one, or name them train and test"))
		case format.IsArray() && (isNamedLabels(file) || isLabelArray(s.Reader, file)):
			labels = append(labels, file)
		default:
			parts = append(parts, Part{Format: format, Files: []source.File{file}})
		}
	}
	switch {
	case len(pictures) > len(texts)+len(parts):
		s.splitByDirectory(Picture, pictures, texts)
		return nil
	case len(parts) == 0 && len(texts) <= 3 && slices.ContainsFunc(texts, func(file source.File) bool { return parseSplitName(file.BaseName()) == "train" }):
		parts = slicex.Map(texts, func(file source.File) Part { return Part{Format: PlainText, Files: []source.File{file}} })
		texts = nil
	case len(texts) > 3*len(parts):
		documents, others := slicex.Partition(slicex.Map(parts, Part.firstFile), isDocument)
		s.splitByDirectory(PlainText, append(texts, documents...), slices.Concat(skipped, pictures, others, labels))
		return nil
	case len(parts) == 0:
		return cmp.Or(firstErr, errors.New("no file here holds rows of examples: an array needs two dimensions or more"))
	}
	for i := range parts {
		parts[i].attachLabels(labels)
	}
	return s.selectByName(parts, slices.Concat(skipped, pictures, texts))
}

func (p Part) firstFile() source.File { return p.Files[0] }

// selectByName selects the training and test files from several data files.
func (s *Selector) selectByName(parts []Part, skipped []source.File) error {
	bySplit := map[string][]Part{}
	for _, part := range parts {
		split := parseSplitName(part.Files[0].Name)
		bySplit[split] = append(bySplit[split], part)
	}
	files := slicex.Map(parts, Part.firstFile)
	candidates := bySplit["train"]
	if len(candidates) == 0 {
		candidates = bySplit[""]
	}
	switch {
	case len(parts) == 1:
		candidates = parts
	case len(candidates) != 1:
		names, _ := ListOrigins(files)
		return fmt.Errorf("there are several data files (%s): choose one, or name them train and test", display.List(names))
	case len(bySplit["test"]) == 1:
		s.Test = &bySplit["test"][0]
		s.Siblings = s.Test.Files
	}
	s.Train = candidates[0]
	s.Notes.Add("The data is %s.", s.Train)
	s.noteSkipped(append(skipped, slices.DeleteFunc(files, func(file source.File) bool {
		return file.Name == s.Train.Files[0].Name || s.Test != nil && file.Name == s.Test.Files[0].Name
	})...))
	return nil
}

// splitByDirectory makes a test part of the files in a directory named for testing, if another is named for training.
func (s *Selector) splitByDirectory(format Format, files, skipped []source.File) {
	s.noteSkipped(skipped)
	s.Train = Part{Format: format, Files: files}
	tests, others := slicex.Partition(files, func(file source.File) bool { return parseSplitName(path.Dir(file.Name)) == "test" })
	if len(tests) > 1 && len(others) > 1 && slices.ContainsFunc(others, func(file source.File) bool { return parseSplitName(path.Dir(file.Name)) == "train" }) {
		s.Train.Files = others
		s.Test = &Part{Format: format, Files: tests}
	}
}

func splitWords(name string) []string {
	return strings.Fields(lexicon.SplitName(strings.ToLower(name)))
}

// parseSplitName returns "train", "valid" or "test" by the last word of a path that names a split, or else "".
func parseSplitName(name string) string {
	for _, word := range slices.Backward(splitWords(name)) {
		switch word {
		case "train", "training":
			return "train"
		case "valid", "validation", "val", "dev":
			return "valid"
		case "test", "testing", "t10k":
			return "test"
		}
	}
	return ""
}

func (p *Part) attachLabels(candidates []source.File) {
	named, others := slicex.Partition(candidates, isNamedLabels)
	for _, file := range slices.Backward(append(named, others...)) {
		if parseSplitName(file.Name) == parseSplitName(p.Files[0].Name) {
			p.Labels = &file
		}
	}
}

func isNamedLabels(file source.File) bool {
	words := splitWords(file.BaseName())
	return !slices.Contains(words, "names") && !slices.Contains(words, "x") && (slices.Contains(words, "y") || slices.ContainsFunc(words, lexicon.LabelName.MatchString))
}

// takeVocabulary returns the files that are not vocabularies, and records the first that is.
func (s *Selector) takeVocabulary(files []source.File) []source.File {
	vocabularies, others := slicex.Partition(files, func(file source.File) bool {
		name := file.BaseName()
		return isDocument(file) && strings.Contains(name, "vocab") && (slices.Contains(splitWords(name), "vocab") || name == "vocabulary.txt")
	})
	if len(vocabularies) > 0 && s.Vocabulary == nil {
		s.Vocabulary = &vocabularies[0]
	}
	return others
}

func isDocument(file source.File) bool {
	return slices.Contains([]string{"", ".txt", ".text", ".md", ".vocab"}, file.Extension())
}

func (s *Selector) noteSkipped(files []source.File) {
	if names, _ := ListOrigins(files); names != nil {
		s.Notes.Add("Not read: %s.", display.List(names))
	}
}

// ListOrigins returns each file's name and, if they lie in several directories, its directory as its label.
func ListOrigins(files []source.File) (ids, labels []string) {
	ids = slicex.Map(files, func(file source.File) string { return norm.NFC.String(file.Name) }) // macOS decomposes accents
	labels = slicex.Map(ids, func(id string) string { return path.Base(path.Dir(id)) })
	if slicex.All(labels, func(label string) bool { return label == labels[0] }) {
		return ids, nil
	}
	return ids, labels
}
