// Package reloop rewrites the code that Go generates for WebAssembly, so that browsers compile it well.
//
// WebAssembly has no goto, so Go makes each function one loop around a switch over its basic blocks, and each
// jump a pass through that switch. A browser then sees no inner loops, and keeps their variables in memory.
// This package turns the jumps into WebAssembly's own blocks and loops, and packs the data for download.
// The results of all arithmetic stay the same.
package reloop

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

const (
	header      = "\x00asm\x01\x00\x00\x00"
	codeSection = 10
	dataSection = 11
)

// Module rewrites a module that Go has linked. Functions of any other form are copied.
func Module(module []byte) (rewritten []byte, err error) {
	if !bytes.HasPrefix(module, []byte(header)) {
		return nil, errors.New("not a WebAssembly module")
	}
	defer func() {
		if panicValue := recover(); panicValue != nil {
			rewritten = nil
			err = fmt.Errorf("unexpected WebAssembly: %v", panicValue)
		}
	}()
	rewritten = []byte(header)
	for r := reader(module[len(header):]); len(r) > 0; {
		id := r.readBytes(1)[0]
		content := r.readSized()
		switch id {
		case codeSection:
			content = rewriteFunctions(content)
		case dataSection:
			content = joinSegments(content)
		}
		rewritten = appendSized(append(rewritten, id), content)
	}
	return rewritten, nil
}

func rewriteFunctions(section reader) []byte {
	count := section.readNumber()
	out := binary.AppendUvarint(nil, count)
	for range count {
		body := section.readSized()
		code := body
		for range code.readNumber() { // the groups of locals
			code.readNumber()
			code.readBytes(1)
		}
		if f := parseFunction(decode(code)); f != nil {
			body = encode(slices.Clone(body[:len(body)-len(code)]), simplify(f.structure()))
		}
		out = appendSized(out, body)
	}
	return out
}

// A reader is the bytes not yet read. It panics at their end.
type reader []byte

func (r *reader) readBytes(n int) reader {
	prefix := (*r)[:n:n]
	*r = (*r)[n:]
	return prefix
}

// readNumber reads an unsigned LEB128 number.
func (r *reader) readNumber() (n uint64) {
	for shift := 0; ; shift += 7 {
		b := r.readBytes(1)[0]
		n |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
}

func (r *reader) readSized() reader { return r.readBytes(int(r.readNumber())) }

func appendSized(out, content []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(content))), content...)
}
