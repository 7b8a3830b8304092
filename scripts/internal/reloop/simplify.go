package reloop

// maxFoldedOffset is the largest offset that moves into a load. No data lies below it, so the address without it is not negative.
const maxFoldedOffset = 4096

// simplify replaces short sequences by equivalent ones that are shorter.
func simplify(code []instruction) (out []instruction) {
	endsWith := func(ops ...byte) bool {
		for i, op := range ops {
			if index := len(out) - len(ops) + i; index < 0 || out[index].op != op {
				return false
			}
		}
		return true
	}
	for _, i := range code {
		last := len(out) - 1
		switch {
		case i.op == opWrap && endsWith(opExtend), i.op == opI32Eqz && endsWith(opI32Eqz) && out[last-1].op == opI64Eqz:
			out = out[:last]
		case i.op == opI64Eqz && endsWith(opExtend):
			out[last] = instruction{op: opI32Eqz}
		case i.op == opEnd && endsWith(opIf, opBr) && out[last].operand() > 0:
			out = append(out[:last-1], newInstruction(opBrIf, out[last].operand()-1))
		case i.isLoad() && endsWith(opI64Const, opI64Add, opWrap) && out[last-2].isSmallOffset():
			offset := out[last-2].operand()
			out = out[:last-2]
			if endsWith(opExtend) {
				out = out[:len(out)-1]
			} else {
				out = append(out, instruction{op: opWrap})
			}
			out = append(out, i.addOffset(offset))
		default:
			out = append(out, i)
		}
	}
	return out
}

func (i instruction) isLoad() bool {
	return i.op >= opFirstLoad && i.op <= opLastLoad || i.is(prefixVector, 0)
}

func (i instruction) isSmallOffset() bool {
	return i.operand() < maxFoldedOffset && i.immediates[len(i.immediates)-1]&0x40 == 0
}

// addOffset returns a load whose offset, its last immediate, is larger.
func (i instruction) addOffset(offset int) instruction {
	var numbers []int
	for len(i.immediates) > 0 {
		numbers = append(numbers, int(i.immediates.readNumber()))
	}
	numbers[len(numbers)-1] += offset
	return newInstruction(i.op, numbers...)
}
