package format

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/source"
)

// A jsonGroup is the members of an object, or of an array, which has no names.
type jsonGroup struct {
	names  []string
	values []json.RawMessage
}

// parseGroup takes valid JSON. A scalar is its own only member.
func parseGroup(value json.RawMessage) (group jsonGroup) {
	if !isGroup(value) {
		return jsonGroup{values: []json.RawMessage{value}}
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	_, _ = decoder.Token()
	for decoder.More() {
		if value[0] == '{' {
			name, _ := decoder.Token()
			group.names = append(group.names, fmt.Sprint(name))
		}
		var member json.RawMessage
		_ = decoder.Decode(&member)
		group.values = append(group.values, member)
	}
	return group
}

func isGroup(value json.RawMessage) bool { return value[0] == '{' || value[0] == '[' }

func formatScalar(value json.RawMessage) (text string) {
	if value[0] != '"' && value[0] != 'n' {
		return string(value)
	}
	_ = json.Unmarshal(value, &text) // it is a valid string or null
	return text
}

// flatten calls set with each cell of an object and its column's name.
func (g jsonGroup) flatten(prefix string, set func(name, text string)) {
	for i, name := range g.names {
		switch value := g.values[i]; value[0] {
		case '{':
			parseGroup(value).flatten(prefix+name+".", set)
		case '[': // the trailing separator marks even one option as a list
			set(prefix+name, strings.Join(slicex.Map(parseGroup(value).values, formatScalar), ";")+";")
		default:
			set(prefix+name, formatScalar(value))
		}
	}
}

// OpenJSON parses JSON lines, one array of objects, or a data frame; head is the start of the text. Keys are columns in
// order of first occurrence. Unless allowSingleObject is set, a lone object is an error, since it is rarely data.
func OpenJSON(reader *source.Reader, file source.File, head string, allowSingleObject bool) (Sheet, error) {
	indices := map[string]int{}
	var header []string
	// The first pass finds the columns, and the later ones add none.
	scan := func(visit func(Record) error) error {
		return scanJSON(reader, file, strings.TrimSpace(head), func(row jsonGroup, number int) error {
			cells := make([]string, len(header))
			if row.names == nil {
				cells = slicex.Map(row.values, formatScalar)
			}
			row.flatten("", func(name, text string) {
				if _, ok := indices[name]; !ok {
					indices[name] = len(header)
					header = append(header, name)
					cells = append(cells, "")
				}
				cells[indices[name]] = text
			})
			return visit(Record{slicex.Pad(cells, 1), number})
		})
	}
	rowCount := 0
	err := scan(func(Record) error {
		rowCount++
		return source.Check(len(header), reader.Limits.Columns, "columns")
	})
	if err == nil && rowCount == 1 && header != nil && !allowSingleObject {
		err = errors.New("the JSON is not rows: it needs an object or a list on each line, one list of objects, or a table as pandas writes it")
	}
	return Sheet{Scan: scan, Header: header, IsRagged: true}, err
}

func scanJSON(reader *source.Reader, file source.File, head string, visit func(row jsonGroup, number int) error) error {
	reader.StartPass(file)
	stream, err := reader.OpenText(file)
	if err != nil {
		return err
	}
	defer stream.Close()
	rowBytes := 0
	decoder := json.NewDecoder(source.ReaderFunc(func(p []byte) (int, error) {
		n, err := stream.Read(p)
		rowBytes += n
		return n, cmp.Or(source.CheckBytes(rowBytes, 2*reader.Limits.DocumentBytes, "for one row"), err)
	}))
	isArray := head[0] == '[' && (file.Extension() == ".json" || jsonStart.MatchString(head))
	if isArray {
		_, err = decoder.Token()
	}
	number := 1
	for ; err == nil && decoder.More(); number++ {
		var value json.RawMessage
		err = decoder.Decode(&value)
		if err != nil {
			break
		}
		rowBytes = 0
		rows := []jsonGroup{parseGroup(value)}
		if number == 1 && !isArray && !decoder.More() && file.Extension() != ".jsonl" && file.Extension() != ".ndjson" {
			rows = splitDataFrame(rows[0])
		}
		for i, row := range rows {
			if err := visit(row, number+i); err != nil {
				return err
			}
		}
	}
	if err == nil {
		_, err = decoder.Token()
		if !isArray {
			err = source.IgnoreEOF(err)
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = source.ErrTruncated
	}
	if err != nil && !errors.Is(err, source.ErrTooLarge) {
		return fmt.Errorf("row %d of the JSON: %w", number, err)
	}
	return err
}

// splitDataFrame returns the rows of an object in any orient of pandas' to_json. Any other object is one row.
func splitDataFrame(frame jsonGroup) (rows []jsonGroup) {
	parts := map[string]jsonGroup{}
	for i, name := range frame.names {
		parts[name] = parseGroup(frame.values[i])
	}
	if data := parts["data"]; data.names == nil && len(data.values) > 0 && isGroup(data.values[0]) {
		names := slicex.Map(parts["columns"].values, formatScalar)
		for i, row := range slicex.Map(data.values, parseGroup) {
			if row.names == nil && len(row.values) == len(names) {
				row.names = names
			}
			if index := parts["index"].values; row.names != nil && len(index) == len(data.values) {
				row = newIndexedRow(formatScalar(index[i])).extend(row)
			}
			rows = append(rows, row)
		}
		return rows
	}
	if len(frame.names) == 0 || !slicex.All(frame.values, isGroup) {
		return []jsonGroup{frame}
	}
	// Rows are the dimension that is numbered, or else the longer one.
	inner := parts[frame.names[0]].names
	isInnerNamed := slices.ContainsFunc(inner, lexicon.IsText)
	isOuterNamed := slices.ContainsFunc(frame.names, lexicon.IsText)
	if inner == nil || !isInnerNamed && isOuterNamed || len(inner) >= len(frame.names) && isInnerNamed == isOuterNamed {
		return transposeColumns(frame)
	}
	return slicex.Map(frame.names, func(name string) jsonGroup { return newIndexedRow(name).extend(parts[name]) })
}

// transposeColumns takes columns that are arrays, or objects whose keys name the rows.
func transposeColumns(frame jsonGroup) (rows []jsonGroup) {
	indices := map[string]int{}
	for i, name := range frame.names {
		column := parseGroup(frame.values[i])
		for index, value := range column.values {
			if column.names != nil {
				id := column.names[index]
				if _, ok := indices[id]; !ok {
					indices[id] = len(rows)
					rows = append(rows, newIndexedRow(id))
				}
				index = indices[id]
			}
			rows = slicex.Pad(rows, index+1)
			rows[index] = rows[index].extend(jsonGroup{[]string{name}, []json.RawMessage{value}})
		}
	}
	return rows
}

func newIndexedRow(id string) jsonGroup {
	value, _ := json.Marshal(id) // any string can be marshalled
	return jsonGroup{[]string{"index"}, []json.RawMessage{value}}
}

func (g jsonGroup) extend(other jsonGroup) jsonGroup {
	return jsonGroup{append(g.names, other.names...), append(g.values, other.values...)}
}
