package encode

import (
	"errors"
	"fmt"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/infer"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/table"
	"example.com/fabialab/internal/prose"
)

// buildSchema compiles a plan into a schema. The bins of measurements are fitted when the table is encoded.
func buildSchema(t *table.Table, plan infer.Plan) (schema dataset.Schema, err error) {
	learned := slicex.Filter(plan.Codebook, func(entry codebook.Entry) bool { return entry.Role == codebook.Learned })
	switch {
	case plan.Form == dataset.CountTable && len(learned) < 2:
		return schema, errors.New("a table of counts needs two columns of them or more")
	case plan.Form == dataset.CountTable:
		names := slicex.Map(learned, func(entry codebook.Entry) string { return entry.Name })
		return dataset.Schema{Kind: dataset.Counts, Form: plan.Form, Columns: len(names), Names: names}, nil
	case plan.Form == dataset.Pictures && len(learned) != plan.Width*plan.Height:
		return schema, errors.New("the pixels of a picture cannot be left out")
	case plan.Form == dataset.Pictures:
		return dataset.Schema{Kind: dataset.Binary, Form: plan.Form, Columns: len(learned), Width: plan.Width, Height: plan.Height}, nil
	}
	var fields []dataset.Field
	group := "" // of the last learned field
	groupIndex := 0
	for _, entry := range plan.Codebook {
		if entry.Role != codebook.Learned {
			fields = append(fields, dataset.Field{Name: entry.Name, Role: dataset.Role(entry.Role)})
			continue
		}
		if entry.Group == "" || entry.Group != group {
			groupIndex = len(fields)
			fields = append(fields, buildField(entry))
		}
		group = entry.Group
		if field := &fields[groupIndex]; group != "" {
			field.Indicators = append(field.Indicators, dataset.Indicator{Name: entry.Name, Level: slices.Index(field.Categories, entry.On)})
		}
	}
	schema = dataset.TableSchema(fields...)
	schema.Headerless = t.IsHeaderless
	return schema, nil
}

func buildField(entry codebook.Entry) dataset.Field {
	field := dataset.Field{Name: entry.Name, Question: entry.Question, Type: entry.Type, Categories: entry.Levels, Separator: entry.Separator}
	for _, text := range entry.Missing {
		if number, ok := lexicon.ParseNumber(text); ok {
			field.MissingCodes = slicex.Unique(append(field.MissingCodes, number))
		} else if !isStandardMissing(text, lexicon.Key(text)) {
			field.MissingValues = append(field.MissingValues, text)
		}
	}
	off := slicex.Filter(entry.Levels, func(level string) bool { return level != entry.On })
	switch {
	case entry.Group != "":
		field.Name = entry.Group
	case entry.Type == "":
		field.Type = dataset.BinaryField
	case entry.On == "":
	case len(off) > 1:
		field.Categories = []string{"not " + entry.On, entry.On}
		field.OffValues = off
	case entry.On == "1" && off[0] == "0" && field.MissingCodes == nil && field.MissingValues == nil:
		field.Categories = nil
	default:
		field.Categories = []string{off[0], entry.On}
	}
	return field
}

// alignColumns matches the columns of a table to those of like. It overwrites the inferred roles with
// those of like, and returns the table's column for each learned file column of like, or -1 for an absent count.
func alignColumns(t *table.Table, like *dataset.Schema, roles []codebook.Role) (sources []int, err error) {
	fields := infer.ListFileFields(like)
	names := slicex.Map(t.Columns, func(c table.Column) string { return c.Name })
	expectedCount := len(like.Header())
	switch {
	case t.Width > 0 && like.Width > 0 && (t.Width != like.Width || t.Height != like.Height):
		return nil, fmt.Errorf("the pictures are %d x %d, but those of the training data were %d x %d", t.Width, t.Height, like.Width, like.Height)
	case like.Kind == dataset.Counts && !t.IsHeaderless && len(like.Names) > 0:
		sources, absent := alignByName(t, slicex.Map(like.Names, func(name string) dataset.Field { return dataset.Field{Name: name} }), roles, true)
		if len(absent) == len(sources) {
			return nil, errors.New("the training data was words, and this table has neither a column of text nor a column for any of them")
		}
		return sources, nil
	case like.Kind == dataset.Counts:
		expectedCount = like.Columns
	case len(fields) > 0 && !t.IsHeaderless && (!like.Headerless || infer.MatchesHeader(names, like)):
		sources, absent := alignByName(t, fields, roles, false)
		if absent != nil {
			return nil, fmt.Errorf("columns of the training data are absent: %s", display.List(absent))
		}
		return sources, nil
	}
	for i := range roles {
		if len(roles) == len(fields) {
			roles[i] = convertRole(fields[i].Role)
		} else if len(roles) == expectedCount {
			roles[i] = codebook.Learned
		}
	}
	sources = findColumns(roles, codebook.Learned)
	if len(sources) != expectedCount {
		return nil, fmt.Errorf("there are %s to learn, but the training data had %s", prose.FormatPlural(len(sources), "column"), prose.FormatCount(expectedCount))
	}
	return sources, nil
}

// alignByName gives each column the role of the field of its name; a repeated name is matched in turn.
// Of the columns that no field needs, an inferred id or label keeps its role, unless a field takes that.
func alignByName(t *table.Table, fields []dataset.Field, roles []codebook.Role, needsNumbers bool) (sources []int, absent []string) {
	unused := map[string][]int{}
	for i := range t.Columns {
		if c := &t.Columns[i]; !needsNumbers || !c.HasText {
			unused[lexicon.Fold(c.Name)] = append(unused[lexicon.Fold(c.Name)], i)
		}
		if roles[i] == codebook.Learned {
			roles[i] = codebook.Ignored
		}
	}
	for _, field := range fields {
		name := lexicon.Fold(field.Name)
		index := append(slices.Clip(unused[name]), -1)[0]
		if role := convertRole(field.Role); index >= 0 {
			unused[name] = unused[name][1:]
			if role == codebook.ID || role == codebook.Label {
				for _, previous := range findColumns(roles, role) {
					roles[previous] = codebook.Ignored
				}
			}
			if role != codebook.Ignored || roles[index] != codebook.ID {
				roles[index] = role
			}
		}
		if field.Role == dataset.Learned {
			sources = append(sources, index)
		}
		if field.Role == dataset.Learned && index < 0 {
			absent = append(absent, field.Name)
		}
	}
	return sources, absent
}

func convertRole(role dataset.Role) codebook.Role {
	if role == dataset.Learned {
		return codebook.Learned
	}
	return codebook.Role(role)
}

func findColumns(roles []codebook.Role, role codebook.Role) (indices []int) {
	for i := range roles {
		if roles[i] == role {
			indices = append(indices, i)
		}
	}
	return indices
}
