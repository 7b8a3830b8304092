// Package packed turns a training and a test set into bytes and back, without loss. It is the
// format of the shipped data sets, and how sets pass between browser programs.
//
// The bytes are one zlib stream of a JSON header and then, for each set, its rows' lengths, the
// gaps between its cells' columns, and its cells' values as indices into a palette. All of these
// are unsigned varints; keeping each stream together is what makes them compress well.
package packed

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"example.com/fabialab/dataset"
)

// These bound the memory that damaged bytes can ask for.
const (
	maxUnpacked = 1 << 29
	maxRatio    = 1032 // the most that deflate can compress
)

var errDamaged = errors.New("the packed data set is damaged")

type header struct {
	Schema dataset.Schema `json:"schema"`
	Parts  []part         `json:"parts"`
}

type part struct {
	Rows    int      `json:"rows"`
	Palette []uint16 `json:"palette"`
	Labels  []string `json:"labels,omitempty"`
	IDs     []string `json:"ids,omitempty"`
	Blank   []bool   `json:"blank,omitempty"`
	// Measurements holds little-endian floats, since JSON has no NaN.
	Measurements map[int][]byte `json:"measurements,omitempty"`
}

// Encode packs sets quickly, without compression. The test set may be nil.
func Encode(train, test *dataset.Set) ([]byte, error) {
	return encode(zlib.NoCompression, train, test)
}

// Compress is like Encode, but slow and as small as possible.
func Compress(train, test *dataset.Set) ([]byte, error) {
	return encode(zlib.BestCompression, train, test)
}

func encode(level int, train, test *dataset.Set) ([]byte, error) {
	head := header{Schema: train.Schema}
	sections := [][]byte{nil}
	for _, set := range []*dataset.Set{train, test} {
		if set != nil {
			palette, lengths, gaps, values := splitStreams(set.Rows)
			measurements := map[int][]byte{}
			for column, numbers := range set.Measurements {
				measurements[column], _ = binary.Append(nil, binary.LittleEndian, numbers) // floats always encode
			}
			head.Parts = append(head.Parts, part{set.Len(), palette, set.Labels, set.IDs, set.Blank, measurements})
			sections = append(sections, lengths, gaps, values)
		}
	}
	var err error
	sections[0], err = json.Marshal(head)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if level == zlib.NoCompression {
		size := 0
		for _, section := range sections {
			size += len(section)
		}
		out.Grow(size + size/1000 + 1000)
	}
	writer, err := zlib.NewWriterLevel(&out, level)
	if err != nil {
		return nil, err
	}
	for _, section := range sections {
		_, sizeErr := writer.Write(binary.LittleEndian.AppendUint32(nil, uint32(len(section))))
		_, bodyErr := writer.Write(section)
		if err := errors.Join(sizeErr, bodyErr, writer.Flush()); err != nil {
			return nil, err
		}
	}
	err = writer.Close()
	return out.Bytes(), err
}

func splitStreams(rows []dataset.Row) (palette []uint16, lengths, gaps, values []byte) {
	cells := 0
	for _, row := range rows {
		cells += len(row)
	}
	gaps = make([]byte, 0, cells+cells/8)
	values = make([]byte, 0, cells+cells/2)
	indices := make([]uint32, 1<<16) // counted from 1
	for _, row := range rows {
		lengths = binary.AppendUvarint(lengths, uint64(len(row)))
		var next uint16
		for _, cell := range row {
			if indices[cell.Value] == 0 {
				palette = append(palette, cell.Value)
				indices[cell.Value] = uint32(len(palette))
			}
			gaps = binary.AppendUvarint(gaps, uint64(cell.Column-next))
			values = binary.AppendUvarint(values, uint64(indices[cell.Value]-1))
			next = cell.Column + 1
		}
	}
	return palette, lengths, gaps, values
}

// Decode unpacks what Encode or Compress made. The test set is nil if none was packed.
func Decode(data []byte) (train, test *dataset.Set, err error) {
	sections, err := unpack(data)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	var head header
	if len(sections) == 0 || json.Unmarshal(sections[0], &head) != nil ||
		len(head.Parts) == 0 || len(head.Parts) > 2 || len(sections) != 1+3*len(head.Parts) {
		return nil, nil, errDamaged
	}
	var sets [2]*dataset.Set
	for i, part := range head.Parts {
		streams := sections[1+3*i:]
		sets[i], err = part.decodeSet(head.Schema, streams[0], streams[1], streams[2])
		if err != nil {
			return nil, nil, err
		}
	}
	return sets[0], sets[1], nil
}

func unpack(data []byte) (sections [][]byte, err error) {
	reader, err := zlib.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	for remainingBytes := uint32(min(maxUnpacked, maxRatio*len(data))); ; {
		var size uint32
		if err := binary.Read(reader, binary.LittleEndian, &size); errors.Is(err, io.EOF) {
			return sections, nil
		} else if err != nil {
			return nil, err
		}
		if size > remainingBytes || len(sections) > 6 {
			return nil, errors.New("it declares more than it can hold")
		}
		remainingBytes -= size
		section := make([]byte, size)
		if _, err := io.ReadFull(reader, section); err != nil {
			return nil, err
		}
		sections = append(sections, section)
	}
}

func (p part) decodeSet(schema dataset.Schema, lengths, gaps, values varints) (*dataset.Set, error) {
	if p.Rows < 0 || p.Rows > len(lengths) {
		return nil, errDamaged
	}
	set := &dataset.Set{Schema: schema, Rows: make([]dataset.Row, p.Rows), Labels: p.Labels, IDs: p.IDs, Blank: p.Blank}
	cells := make(dataset.Row, min(len(gaps), len(values)))
	for i := range set.Rows {
		length := lengths.readNumber()
		if length > len(cells) {
			return nil, errDamaged
		}
		row := cells[:length:length]
		column := -1
		for j := range row {
			column += 1 + gaps.readNumber()
			index := values.readNumber()
			if column >= schema.Columns || index >= len(p.Palette) {
				return nil, errDamaged
			}
			row[j] = dataset.Cell{Column: uint16(column), Value: p.Palette[index]}
		}
		set.Rows[i] = row
		cells = cells[length:]
	}
	if len(p.Measurements) > 0 {
		set.Measurements = map[int][]float64{}
	}
	for column, raw := range p.Measurements {
		set.Measurements[column] = make([]float64, len(raw)/8)
		_, _ = binary.Decode(raw, binary.LittleEndian, set.Measurements[column]) // Validate checks the length
	}
	if err := set.Validate(); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return set, nil
}

type varints []byte

// readNumber takes a number. If there is none, it returns one too large for any use.
func (v *varints) readNumber() int {
	number, size := binary.Uvarint(*v)
	if size <= 0 || number > maxUnpacked {
		return maxUnpacked + 1
	}
	*v = (*v)[size:]
	return int(number)
}
