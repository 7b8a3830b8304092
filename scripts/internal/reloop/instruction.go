package reloop

import (
	"encoding/binary"
	"fmt"
)

// The opcodes and their immediates are in section 5.4 of the WebAssembly Core Specification 2.0.
const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opFirstLoad    = 0x28
	opLastLoad     = 0x35
	opLastStore    = 0x3e
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32Eqz       = 0x45
	opI64Eqz       = 0x50
	opI64Add       = 0x7c
	opWrap         = 0xa7
	opExtend       = 0xad
	opDrop         = 0x1a
	opSelect       = 0x1b
	opLastPlain    = 0xc4
	prefixMisc     = 0xfc
	prefixVector   = 0xfd

	noResult = 0x40
)

// An instruction is an opcode and its encoded immediates.
type instruction struct {
	op         byte
	immediates reader
}

func newInstruction(op byte, numbers ...int) instruction {
	i := instruction{op: op}
	for _, n := range numbers {
		i.immediates = binary.AppendUvarint(i.immediates, uint64(n))
	}
	return i
}

// operand returns the first immediate, decoded as unsigned.
func (i instruction) operand() int { return int(i.immediates.readNumber()) }

func (i instruction) is(op byte, number int) bool { return i.op == op && i.operand() == number }

func (i instruction) opensBlock() bool { return i.op == opBlock || i.op == opLoop || i.op == opIf }

// decode omits no-ops, with which Go marks inlined calls.
func decode(code reader) (instructions []instruction) {
	for len(code) > 0 {
		op := code.readBytes(1)[0]
		rest := code
		rest.skipImmediates(op)
		immediates := code.readBytes(len(code) - len(rest))
		if op != opNop {
			instructions = append(instructions, instruction{op, immediates})
		}
	}
	return instructions
}

func encode(out []byte, instructions []instruction) []byte {
	for _, i := range instructions {
		out = append(append(out, i.op), i.immediates...)
	}
	return out
}

func (r *reader) skipNumbers(count uint64) {
	for range count {
		r.readNumber()
	}
}

func (r *reader) skipImmediates(op byte) {
	switch {
	case op >= opBlock && op <= opIf, op == opBr, op == opBrIf, op == opCall, op >= opLocalGet && op <= opGlobalSet, op >= opMemorySize && op <= opI64Const:
		r.skipNumbers(1)
	case op == opCallIndirect, op >= opFirstLoad && op <= opLastStore:
		r.skipNumbers(2)
	case op == opBrTable:
		r.skipNumbers(r.readNumber() + 1)
	case op == opF32Const:
		r.readBytes(4)
	case op == opF64Const:
		r.readBytes(8)
	case op == prefixMisc:
		const (
			memoryCopy = 10
			memoryFill = 11
		)
		r.skipNumbers(map[uint64]uint64{memoryCopy: 2, memoryFill: 1}[r.readNumber()])
	case op == prefixVector:
		r.skipVectorImmediates()
	case op > opElse && op != opEnd && op != opReturn && op != opDrop && op != opSelect && (op < opI32Eqz || op > opLastPlain):
		panic(fmt.Sprintf("unknown opcode %#x", op))
	}
}

func (r *reader) skipVectorImmediates() {
	switch op := r.readNumber(); {
	case op <= 11, op == 92, op == 93: // loads and stores
		r.skipNumbers(2)
	case op == 12, op == 13: // a constant, a shuffle
		r.readBytes(16)
	case op >= 21 && op <= 34: // one lane
		r.readBytes(1)
	case op >= 84 && op <= 91: // one lane in memory
		r.skipNumbers(3)
	}
}
