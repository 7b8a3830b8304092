package format

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/source"
)

const npyMagic = "\x93NUMPY"

var (
	// idxTypes gives IDX's type codes in NumPy's notation.
	idxTypes = map[byte]string{0x08: ">u1", 0x09: ">i1", 0x0b: ">i2", 0x0c: ">i4", 0x0d: ">f4", 0x0e: ">f8"}

	errElementType = errors.New("the array does not hold plain numbers: save it with astype('float32')")
	errArrayHeader = errors.New("the array's header is damaged")

	npyType    = regexp.MustCompile(`'descr':\s*'([^']*)'`)
	npyFortran = regexp.MustCompile(`'fortran_order':\s*True`)
	npyShape   = regexp.MustCompile(`'shape':\s*\(([\d\s,L]*)\)`)
)

// An arrayHeader describes the elements that follow it in an IDX or .npy file.
type arrayHeader struct {
	shape        []int
	elementBytes int
	// Exactly one of decodeNumber and decodeText is set.
	decodeNumber   func([]byte) float64
	decodeText     func([]byte) string
	isFortranOrder bool
}

// readArray calls read with an array's header, and the stream at its first element.
func readArray(reader *source.Reader, file source.File, read func(arrayHeader, io.Reader) error) error {
	return readStream(reader, file, func(stream source.Stream) error {
		parse := parseIDXHeader
		if magic, _ := stream.Peek(len(npyMagic)); string(magic) == npyMagic {
			parse = parseNpyHeader
		}
		header, err := parse(stream)
		if err != nil {
			return err
		}
		return read(header, stream)
	})
}

func parseIDXHeader(stream source.Stream) (arrayHeader, error) {
	var magic [4]byte
	_, magicErr := io.ReadFull(stream, magic[:])
	lengths := make([]uint32, magic[3])
	lengthErr := binary.Read(stream, binary.BigEndian, lengths)
	header, typeErr := parseElementType(idxTypes[magic[2]])
	for _, length := range lengths {
		header.shape = append(header.shape, int(length))
	}
	return header, cmp.Or(magicErr, lengthErr, typeErr)
}

// parseNpyHeader allocates at most 64 KB, whatever a damaged header declares.
func parseNpyHeader(stream source.Stream) (arrayHeader, error) {
	start := make([]byte, len(npyMagic)+4)
	if _, err := io.ReadFull(stream, start); err != nil {
		return arrayHeader{}, err
	}
	if version := start[len(npyMagic)]; version < 1 || version > 3 {
		return arrayHeader{}, fmt.Errorf("the .npy format's version is %d, and only 1 to 3 are known", version)
	} else if version > 1 { // the longer length field matters only to arrays of records
		_, _ = stream.Discard(2) // the next read reports any error
	}
	text := make([]byte, binary.LittleEndian.Uint16(start[len(npyMagic)+2:]))
	_, err := io.ReadFull(stream, text)
	element := npyType.FindSubmatch(text)
	shape := npyShape.FindSubmatch(text)
	if err != nil || shape == nil {
		return arrayHeader{}, cmp.Or(err, errArrayHeader)
	} else if element == nil {
		return arrayHeader{}, errElementType
	}
	header, err := parseElementType(string(element[1]))
	header.isFortranOrder = npyFortran.Match(text)
	for field := range strings.FieldsFuncSeq(string(shape[1]), func(r rune) bool { return r < '0' || r > '9' }) {
		length, err := strconv.ParseUint(field, 10, 32)
		if err != nil {
			return arrayHeader{}, errArrayHeader
		}
		header.shape = append(header.shape, int(length))
	}
	return header, err
}

// parseElementType takes a type in NumPy's notation, such as <f4.
func parseElementType(element string) (arrayHeader, error) {
	var order binary.ByteOrder = binary.LittleEndian
	if strings.HasPrefix(element, ">") {
		order = binary.BigEndian
	}
	code := strings.TrimLeft(element, "<>|=")
	decodeNumber := map[string]func([]byte) float64{
		"b1": func(b []byte) float64 { return float64(b[0]) },
		"u1": func(b []byte) float64 { return float64(b[0]) },
		"i1": func(b []byte) float64 { return float64(int8(b[0])) },
		"u2": func(b []byte) float64 { return float64(order.Uint16(b)) },
		"i2": func(b []byte) float64 { return float64(int16(order.Uint16(b))) },
		"u4": func(b []byte) float64 { return float64(order.Uint32(b)) },
		"i4": func(b []byte) float64 { return float64(int32(order.Uint32(b))) },
		"u8": func(b []byte) float64 { return float64(order.Uint64(b)) },
		"i8": func(b []byte) float64 { return float64(int64(order.Uint64(b))) },
		"f2": func(b []byte) float64 { return decodeFloat16(order.Uint16(b)) },
		"f4": func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) },
		"f8": func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) },
	}[code]
	length, _ := strconv.ParseUint(code[min(1, len(code)):], 10, 12)
	switch {
	case decodeNumber != nil:
		return arrayHeader{elementBytes: int(length), decodeNumber: decodeNumber}, nil
	case length > 0 && code[0] == 'S':
		return arrayHeader{elementBytes: int(length), decodeText: func(b []byte) string { return string(bytes.TrimRight(b, "\x00")) }}, nil
	case length > 0 && code[0] == 'U':
		return arrayHeader{elementBytes: 4 * int(length), decodeText: func(b []byte) string {
			runes := make([]rune, length)
			_, _ = binary.Decode(b, order, runes) // b has exactly their size
			return strings.TrimRight(string(runes), "\x00")
		}}, nil
	}
	return arrayHeader{}, errElementType
}

// decodeFloat16 moves the bits to their positions in a float32, and corrects the exponent's bias.
func decodeFloat16(half uint16) float64 {
	bits := uint32(half&0x8000)<<16 | uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 {
		bits |= 0x7f800000
	}
	return float64(math.Float32frombits(bits)) * 0x1p112
}

// An axis is one dimension of an array. Its stride is in bytes.
type axis struct{ length, stride int }

// An arrayLayout locates each value of an example.
type arrayLayout struct {
	arrayHeader
	examples, y, x, channels axis
}

func (h arrayHeader) computeLayout(limits source.Limits) (arrayLayout, error) {
	switch {
	case h.decodeNumber == nil:
		return arrayLayout{}, errElementType
	case len(h.shape) < 2:
		return arrayLayout{}, errors.New("the array has one dimension, as labels do: the data needs one row an example")
	case slices.Contains(h.shape, 0):
		return arrayLayout{}, errors.New("the array is empty")
	}
	axes := make([]axis, len(h.shape))
	stride := int64(h.elementBytes)
	for i := range axes {
		if !h.isFortranOrder {
			i = len(axes) - 1 - i
		}
		axes[i] = axis{h.shape[i], int(stride)}
		if stride > limits.UnpackedBytes/int64(h.shape[i]) {
			return arrayLayout{}, source.CheckBytes(limits.UnpackedBytes+1, limits.UnpackedBytes, "once unpacked")
		}
		stride *= int64(h.shape[i])
	}
	single := axis{length: 1}
	isChannels := func(a axis) bool { return a.length == 1 || a.length == 3 || a.length == 4 }
	switch {
	case len(axes) == 2:
		return arrayLayout{h, axes[0], single, axes[1], single}, nil
	case len(axes) == 3:
		return arrayLayout{h, axes[0], axes[1], axes[2], single}, nil
	case len(axes) == 4 && isChannels(axes[3]) && axes[1].length > 1:
		return arrayLayout{h, axes[0], axes[1], axes[2], axes[3]}, nil
	case len(axes) == 4 && isChannels(axes[1]):
		return arrayLayout{h, axes[0], axes[2], axes[3], axes[1]}, nil
	}
	return arrayLayout{}, fmt.Errorf("an array of shape %v is neither rows nor pictures: reshape it to (examples, columns)", h.shape)
}

// An Array is rows of numbers.
type Array struct {
	// Scan visits each row, which is valid until visit returns. It may be called again.
	Scan        func(visit func(values []float64) error) error
	ColumnCount int
	// Width and Height are the size of a picture, or 0.
	Width, Height int
	// FloatBits is the precision of the numbers: 32 or 64.
	FloatBits int
	HasColor  bool
}

// OpenArray parses the header of an IDX or .npy file.
func OpenArray(reader *source.Reader, file source.File) (Array, error) {
	var layout arrayLayout
	err := readArray(reader.Fork(), file, func(header arrayHeader, _ io.Reader) (err error) {
		layout, err = header.computeLayout(reader.Limits)
		return err
	})
	array := Array{ColumnCount: layout.y.length * layout.x.length, FloatBits: max(32, 8*layout.elementBytes), HasColor: layout.channels.length > 1}
	if len(layout.shape) > 2 {
		array.Width = layout.x.length
		array.Height = layout.y.length
	}
	array.Scan = func(visit func([]float64) error) error {
		reader.StartPass(file)
		return readArray(reader, file, func(_ arrayHeader, stream io.Reader) error { return layout.scan(stream, reader.Limits, visit) })
	}
	return array, cmp.Or(err, source.Check(layout.examples.length, reader.Limits.Rows, "rows"), source.Check(array.ColumnCount, reader.Limits.Columns, "columns"))
}

func (l arrayLayout) scan(stream io.Reader, limits source.Limits, visit func([]float64) error) error {
	values := make([]float64, l.y.length*l.x.length)
	alpha := make([]float64, len(values))
	size := len(values) * l.channels.length * l.elementBytes
	if l.isFortranOrder { // an example's values are spread over the whole file
		size *= l.examples.length
		if err := source.CheckBytes(size, min(8*limits.Cells, source.MaxBufferedBytes), "for an array in Fortran order"); err != nil {
			return err
		}
	}
	var buffer bytes.Buffer
	for i := range l.examples.length {
		if l.isFortranOrder && i > 0 {
			buffer.Next(l.examples.stride)
		} else {
			buffer.Reset()
			if _, err := io.CopyN(&buffer, stream, int64(size)); err != nil {
				return err
			}
		}
		l.decodeExample(buffer.Bytes(), values, alpha)
		if err := visit(values); err != nil {
			return err
		}
	}
	// Reaching the end also makes gzip and zip verify their checksums.
	if _, err := io.ReadFull(stream, make([]byte, 1)); !errors.Is(err, io.EOF) {
		return cmp.Or(err, errors.New("the file holds more than its header says"))
	}
	return nil
}

// decodeExample fills values with an example's numbers, or with its luma if it has colors. alpha is scratch space.
func (l arrayLayout) decodeExample(example []byte, values, alpha []float64) {
	index := 0
	for y := range l.y.length {
		for x := range l.x.length {
			pixel := example[y*l.y.stride+x*l.x.stride:]
			values[index] = l.decodeNumber(pixel)
			if l.channels.length > 1 {
				values[index] = 0.299*values[index] + 0.587*l.decodeNumber(pixel[l.channels.stride:]) + 0.114*l.decodeNumber(pixel[2*l.channels.stride:])
			}
			if l.channels.length == 4 {
				alpha[index] = l.decodeNumber(pixel[3*l.channels.stride:])
			}
			index++
		}
	}
	if l.channels.length < 4 {
		return
	}
	// As for a PNG, the background is white behind dark pixels and black behind light ones.
	opaque := 1.0
	if slices.Max(alpha) > 1 {
		opaque = 255
	}
	background := 0.0
	if 2*floats.Dot(values, alpha) < opaque*floats.Sum(alpha) {
		background = opaque
	}
	for i, coverage := range alpha {
		values[i] += (1 - coverage/opaque) * (background - values[i])
	}
}

// isLabelArray reports whether an array has one dimension or holds no numbers.
func isLabelArray(reader *source.Reader, file source.File) bool {
	return errors.Is(readArray(reader.Fork(), file, func(header arrayHeader, _ io.Reader) error {
		if len(header.shape) < 2 || header.decodeNumber == nil {
			return errElementType
		}
		return nil
	}), errElementType)
}

// ReadLabels returns rowCount labels. Of several values a row, it takes the index of the 1 if they are one-hot, and otherwise the first.
func ReadLabels(reader *source.Reader, file source.File, rowCount int) (labels []string, err error) {
	const maxClasses = 1000
	var oneHot []string
	err = readArray(reader.Fork(), file, func(header arrayHeader, stream io.Reader) error {
		if len(header.shape) == 1 {
			header.shape = append(header.shape, 1)
		}
		if len(header.shape) != 2 || header.shape[0] != rowCount || header.shape[1] > maxClasses || header.decodeText != nil && header.shape[1] != 1 {
			return fmt.Errorf("the shape is %v, not [%d]", header.shape, rowCount)
		}
		for raw := make([]byte, header.elementBytes); header.decodeText != nil && len(labels) < rowCount; {
			if _, err := io.ReadFull(stream, raw); err != nil {
				return err
			}
			labels = append(labels, lexicon.NormalizeLabel(strings.ToValidUTF8(header.decodeText(raw), "?")))
		}
		layout, err := header.computeLayout(reader.Limits)
		if labels != nil {
			return nil
		} else if err != nil {
			return err
		}
		return layout.scan(stream, reader.Limits, func(values []float64) error {
			labels = append(labels, lexicon.FormatNumber(values[0]))
			if len(values) > 1 && floats.Sum(values) == 1 && floats.Norm(values, 2) == 1 {
				oneHot = append(oneHot, strconv.Itoa(floats.MaxIdx(values)))
			}
			return nil
		})
	})
	if len(oneHot) == rowCount {
		labels = oneHot
	}
	return labels, source.WrapFileError(file.Name, err)
}
