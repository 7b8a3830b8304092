package read

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/encode"
	"example.com/fabialab/dataset/read/internal/format"
	"example.com/fabialab/dataset/read/internal/infer"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/source"
	"example.com/fabialab/dataset/read/internal/table"
	"example.com/fabialab/internal/prose"
)

// A loader passes one set of examples through the stages, and collects its report.
type loader struct {
	encode.Encoder
	request     infer.Request
	keepRecords bool
	report      Report
	records     *Records
}

func newLoader(o Options) (*loader, error) {
	o.Limits = cmp.Or(o.Limits, NativeLimits())
	o.Limits.Columns = min(o.Limits.Columns, dataset.MaxColumns)
	textEncoding, err := lookUpEncoding(o.Encoding)
	if err := cmp.Or(err, o.validate()); err != nil {
		return nil, err
	}
	l := &loader{keepRecords: o.KeepRecords}
	l.Encoder = encode.Encoder{
		Reader: source.NewReader(o.Limits, textEncoding, o.Progress), MaxWords: o.Words, Notes: new(display.Notes),
		InMemory: o.InMemory || o.Limits.StreamAbove == 0 || runtime.GOARCH == "wasm", ScreenRows: o.Frequency != NoFrequency,
	}
	l.request = infer.Request{Form: o.As, Codebook: o.Overrides, Flags: o.listFlags(), CountsRowsOnce: !l.ScreenRows}
	if o.Like != nil {
		l.followSchema(o.Like)
	} else if o.Codebook != "" {
		file, err := l.Reader.StatFile(o.Codebook)
		if err := cmp.Or(err, l.loadCodebook(file)); err != nil {
			return nil, err
		}
	}
	if o.Vocabulary != "" {
		file, err := l.Reader.StatFile(o.Vocabulary)
		l.Vocabulary = &file
		return l, err
	}
	return l, nil
}

// followSchema makes like decide all that options and inference otherwise would.
func (l *loader) followSchema(like *dataset.Schema) {
	l.Like = like
	l.ScreenRows = like.ScreenRows
	l.request = infer.Request{Like: like, Form: dataset.Table, Flags: slicex.Filter(l.request.Flags, func(e codebook.Entry) bool { return e.Role == codebook.Ignored })}
	if like.Form == dataset.Baskets || like.Form == dataset.CountTable || like.Form == dataset.Lines {
		l.request.Form = like.Form
	} else if like.Kind == dataset.Counts {
		l.request.Form = dataset.Text
	}
}

// detectHeaderDialect returns the dialect of a file's first line, since a codebook's other lines hold bars.
func (l *loader) detectHeaderDialect(file File) format.Dialect {
	_, text, _ := l.Reader.ReadHead(file)
	firstLine, _, _ := strings.Cut(text, "\n")
	return format.DetectDialect(firstLine)
}

func (l *loader) loadCodebook(file File) (err error) {
	// A codebook is UTF-8 as it was written, unless a spreadsheet has saved it in the data's encoding.
	utf8, _ := lookUpEncoding("")
	for _, reader := range []*source.Reader{source.NewReader(l.Reader.Limits, utf8, nil), l.Reader.Fork()} {
		sheet := format.OpenDelimited(reader, file, l.detectHeaderDialect(file))
		if file.Extension() == ".xlsx" {
			sheet, err = format.OpenWorkbook(l.Reader, file, new(display.Notes))
		}
		var rows [][]string
		if err == nil || errors.Is(err, ErrEncoding) {
			err = sheet.Scan(func(record format.Record) error {
				rows = append(rows, slices.Clone(record.Cells))
				return nil
			})
		}
		if err == nil {
			l.request.Codebook, err = codebook.Parse(slices.DeleteFunc(rows, format.IsBlank))
			break
		}
	}
	l.Notes.Add("The columns are read as the codebook %s says.", display.Quote(file.Name))
	return source.WrapFileError(file.Name, err)
}

// takeCodebook returns the files that are no codebook, and loads one that is unless the request has its own.
func (l *loader) takeCodebook(files []File) (others []File, err error) {
	codebooks, others := slicex.Partition(files, func(file File) bool {
		return len(files) > 1 && file.Extension() == ".csv" && slices.ContainsFunc(l.detectHeaderDialect(file).Sample, codebook.IsHeader)
	})
	if len(codebooks) > 0 && l.request.Codebook == nil && l.Like == nil {
		err = l.loadCodebook(codebooks[len(codebooks)-1])
	}
	return others, err
}

// load reads the training part and any test part of files, which are called name, or after themselves if that is empty.
func (l *loader) load(name string, files, neighbors []File) (data *Data, err error) {
	defer l.Reader.Close()
	files, err = l.takeCodebook(files)
	if len(files) == 1 {
		name = cmp.Or(name, files[0].Name)
	}
	name = cmp.Or(name, prose.FormatPlural(len(files), "file"))
	if err == nil {
		files, err = format.Unpack(l.Reader, files)
	}
	selector := format.Selector{Reader: l.Reader, Detect: l.detectFormat, Notes: l.Notes, Vocabulary: l.Vocabulary}
	if err == nil {
		err = selector.Select(files, neighbors)
	}
	var result encode.Result
	if err == nil {
		l.Vocabulary = selector.Vocabulary
		result, err = l.loadPart(selector.Train, selector.Siblings)
	}
	if err != nil {
		return nil, source.WrapFileError(name, err)
	}
	data = &Data{Set: result.Set, Corpus: result.Corpus, Records: l.records, Paths: l.Reader.Paths, hasFixedBins: l.Like != nil}
	if selector.Test != nil {
		data.Test, err = l.loadTestPart(*selector.Test, data.Source().Describe())
	}
	if err := cmp.Or(err, l.finishReport(name, data)); err != nil {
		return nil, errors.Join(source.WrapFileError(name, err), data.Close())
	}
	return data, nil
}

func (l *loader) loadTestPart(part format.Part, like dataset.Schema) (*dataset.Set, error) {
	test := &loader{Encoder: encode.Encoder{Reader: l.Reader, Vocabulary: l.Vocabulary, InMemory: true, Notes: new(display.Notes)}, request: l.request}
	test.followSchema(&like)
	result, err := test.loadPart(part, nil)
	if err != nil {
		return nil, err
	}
	l.Notes.Add("%s for testing came from %s.", prose.FormatPlural(result.Set.Len(), "example"), part)
	for _, note := range *test.Notes {
		if !slices.Contains(*l.Notes, note) {
			l.Notes.Add("Test data: %s", note)
		}
	}
	return result.Set, nil
}

// detectFormat refines format.Detect by the form that is asked for.
func (l *loader) detectFormat(file File) (format.Format, error) {
	detected, text, err := format.Detect(l.Reader, file)
	switch form := l.request.Form; {
	case form == dataset.Lines && detected == format.Delimited:
		return format.PlainText, err
	case form == dataset.Baskets && detected == format.BagOfWords, detected == format.PlainText && l.request.HoldsCells(text):
		return format.Delimited, err
	}
	return detected, err
}

// checkFormat refuses a format that cannot hold what the training data or the options ask for.
func (l *loader) checkFormat(f format.Format) error {
	form := l.request.Form
	holdsForm := map[dataset.Form]bool{
		"": true, dataset.Lines: f == format.PlainText, dataset.Text: f == format.PlainText || f.IsSheet(), dataset.Baskets: f.IsSheet() || f.IsSparse(),
	}
	namesColumns := slices.ContainsFunc(slices.Concat(l.request.Codebook, l.request.Flags), func(entry codebook.Entry) bool {
		return entry.Role == codebook.Text && !f.IsSheet() || entry.Type != "" && (f == format.PlainText || f == format.Picture)
	})
	switch like := l.Like; {
	case like != nil && like.Kind == dataset.Counts && f == format.Picture:
		return fmt.Errorf("this was read as %s, but the training data was words", f)
	case like != nil && like.Kind == dataset.Binary && (f == format.PlainText || f.IsSparse() && !like.Headerless && like.Width == 0):
		return fmt.Errorf("this was read as %s, but the training data was pictures or a table", f)
	case like == nil && !holdsForm[form] && (form != dataset.Table && form != dataset.CountTable || f == format.PlainText || f == format.Picture):
		return fmt.Errorf("this was read as %s, which cannot hold %s", f, form)
	case namesColumns:
		return fmt.Errorf("this was read as %s, which has no such columns", f)
	}
	return nil
}

func (l *loader) loadPart(part format.Part, siblings []File) (result encode.Result, err error) {
	l.report.Format = string(part.Format)
	if err := l.checkFormat(part.Format); err != nil {
		return result, err
	}
	file := part.Files[0]
	switch f := part.Format; {
	case f == format.Picture:
		result, err = l.EncodePictures(part.Files)
	case f == format.PlainText:
		result, err = l.loadText(part.Files)
	case f.IsSparse():
		result, err = l.loadSparse(file, f, siblings)
	case f.IsSheet():
		result, err = l.loadSheetFile(file, f)
	default:
		result, err = l.loadArray(file)
	}
	if err != nil && len(part.Files) == 1 {
		return result, source.WrapFileError(file.Name, err)
	}
	if err == nil && part.Labels != nil { // labels are not learned, so their errors are only noted
		if labels, err := format.ReadLabels(l.Reader, *part.Labels, result.Set.Len()); err != nil {
			l.Notes.Add("The labels were not read: %v.", err)
		} else {
			result.Set.Labels = labels
			l.Notes.Add("Labels came from %s, and are not learned.", display.Quote(part.Labels.Name))
		}
	}
	return result, err
}

// loadText reads a document from each of several files, or from each line or paragraph of a single one.
func (l *loader) loadText(files []File) (encode.Result, error) {
	schema := dataset.Schema{Form: dataset.Text}
	scan := format.ScanFiles(l.Reader, files)
	unit := "file"
	if len(files) == 1 {
		l.report.Forms = []dataset.Form{dataset.Table, dataset.Baskets, dataset.Text, dataset.Lines}
		scan = format.ScanLines(l.Reader, files[0])
		unit = "line"
		if _, head, _ := l.Reader.ReadHead(files[0]); l.request.Form == dataset.Lines {
			schema.Form = dataset.Lines
		} else if format.IsWrapped(head) {
			scan = format.ScanParagraphs(l.Reader, files[0])
			unit = "paragraph"
			l.Notes.Add("The lines look wrapped, so blank lines end the documents; --as lines makes each line one.")
		}
	}
	l.report.Format += ", one document a " + unit
	l.Reader.StartPass(files...)
	if l.Like == nil && l.Vocabulary == nil { // choosing the words takes a pass of its own
		l.Reader.StartPass(slices.Repeat(files, 2)...)
	}
	result, err := l.EncodeDocuments(schema, scan)
	if result.Set != nil {
		encode.NoteBlankRows(result.Set, l.Notes)
	}
	if result.Set != nil && len(files) > 1 {
		result.Set.IDs, result.Set.Labels = format.ListOrigins(files)
	}
	return result, err
}

func (l *loader) openSparse(file File, f format.Format, siblings []File) (format.Sparse, error) {
	_, head, _ := l.Reader.ReadHead(file) // detectFormat has read it
	switch f {
	case format.BagOfWords:
		return format.OpenBagOfWords(l.Reader, file, head)
	case format.MatrixMarket:
		return format.OpenMatrixMarket(l.Reader, file, head)
	case format.SciPy:
		return format.OpenSciPy(l.Reader, file)
	}
	// All the files of a data set share one numbering.
	sparse := format.OpenSVMlight(l.Reader, file, f, head)
	if l.Like != nil && !l.Like.ZeroBased {
		sparse.FirstNumber = 1
	} else if l.Like != nil || slices.ContainsFunc(siblings, func(sibling File) bool { return format.HasWordZero(l.Reader, sibling) }) {
		sparse.FirstNumber = 0
	}
	return sparse, nil
}

// loadSparse reads word counts, or a table if the values are measurements or all 1.
func (l *loader) loadSparse(file File, f format.Format, siblings []File) (result encode.Result, err error) {
	sparse, err := l.openSparse(file, f, siblings)
	if err != nil {
		return result, err
	}
	defer func() { l.report.Forms = []dataset.Form{dataset.Table, dataset.CountTable} }()
	encoder, err := l.NewSparseEncoder(sparse)
	form := l.request.Form
	isTable := form == dataset.Table || form == dataset.Baskets
	if err == nil && !isTable {
		result, isTable, err = encoder.EncodeCounts(form == "" && l.Vocabulary == nil && l.MaxWords == 0)
	}
	if err != nil || !isTable {
		if result.Set != nil {
			result.Set.Blank = nil
		}
		return result, err
	}
	var labels []string
	array, err := encoder.ToArray(form == dataset.Baskets, &labels)
	if form == dataset.Baskets {
		l.request.Form = dataset.Table
	}
	if err == nil {
		result, err = l.loadNumbers(array, encoder.Names)
	}
	if err == nil && l.Like == nil {
		result.Set.ZeroBased = encoder.FirstNumber == 0
	}
	if err == nil && len(labels) == result.Set.Len() && !slices.Contains(labels, "") {
		result.Set.Labels = labels
	}
	return result, err
}

func (l *loader) loadArray(file File) (encode.Result, error) {
	array, err := format.OpenArray(l.Reader, file)
	if err != nil {
		return encode.Result{}, err
	}
	if l.Like == nil && l.request.Form != "" {
		array.Width = 0
	}
	if array.HasColor {
		l.Notes.Add("Colours were turned to grey.")
	}
	return l.loadNumbers(array, nil)
}

func (l *loader) loadNumbers(array format.Array, names []string) (encode.Result, error) {
	t, err := table.FromArray(array, l.Reader.Limits)
	if err != nil {
		return encode.Result{}, err
	}
	for i := range min(len(names), len(t.Columns)) {
		t.Columns[i].Name = names[i]
	}
	return l.loadTable(t)
}

func (l *loader) loadSheetFile(file File, f format.Format) (result encode.Result, err error) {
	_, head, _ := l.Reader.ReadHead(file) // detectFormat has read it
	var sheet format.Sheet
	switch f {
	case format.ARFF:
		sheet, err = format.OpenARFF(l.Reader, file)
	case format.JSON:
		sheet, err = format.OpenJSON(l.Reader, file, head, l.Like != nil)
	case format.Workbook:
		sheet, err = format.OpenWorkbook(l.Reader, file, l.Notes)
	default:
		dialect := l.request.ChooseDialect(head)
		l.report.Format = "a table separated by " + dialect.String()
		savedNotes := *l.Notes
		if result, err := l.loadSheet(format.OpenDelimited(l.Reader, file, dialect)); !errors.Is(err, format.ErrQuote) {
			return result, err
		}
		*l.Notes = savedNotes
		dialect.HasBareQuotes = true
		sheet = format.OpenDelimited(l.Reader, file, dialect)
	}
	if err != nil {
		return result, err
	}
	return l.loadSheet(sheet)
}

func (l *loader) loadSheet(sheet format.Sheet) (result encode.Result, err error) {
	sample, err := sheet.ReadSample(l.Reader)
	if err != nil {
		return result, err
	}
	if layout, ok := l.request.FindBaskets(sheet, sample); ok {
		baskets, err := encode.ReadBaskets(sheet, layout, l.Reader.Limits)
		if err != nil {
			return result, err
		} else if !layout.IsLong || l.request.Form != "" || !baskets.LooksLikeTable() {
			l.reportBaskets(layout)
			return l.EncodeBaskets(baskets)
		}
	}
	layout := infer.FindLayout(sheet, sample, l.request)
	savedNotes := *l.Notes
	t, err := table.FromSheet(sheet, layout, l.Reader.Limits, l.Notes)
	if err == nil && l.ScreenRows {
		layout.SummaryLines = infer.FindSummaryLines(t)
	}
	if layout.SummaryLines != nil {
		*l.Notes = savedNotes
		t, err = table.FromSheet(sheet, layout, l.Reader.Limits, l.Notes)
	}
	if err == nil {
		result, err = l.loadTable(t)
	}
	if err == nil && l.keepRecords && result.Set != nil && result.Set.Kind == dataset.Binary {
		l.records, err = readRecords(sheet, layout, t, result)
	}
	return result, err
}

func (l *loader) loadTable(t *table.Table) (result encode.Result, err error) {
	plan, err := infer.PlanTable(t, l.request)
	*l.Notes = append(*l.Notes, plan.Notes...)
	if err == nil {
		result, err = l.EncodeTable(t, plan)
	}
	if l.Like == nil {
		l.reportColumns(t, plan, result, err == nil)
	}
	if err != nil && l.report.Fields != nil && !errors.Is(err, ErrTooLarge) {
		return result, &TableError{err, l.report}
	}
	return result, err
}
