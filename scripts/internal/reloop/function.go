package reloop

import "slices"

// Go gives each function the local PC_B, which says where to begin, and a copy of the stack pointer.
const (
	localPC = 0
	localSP = 1
)

// A function is the code that Go's assembler emits for a function with jumps (cmd/internal/obj/wasm):
//
//	block          ;; left to unwind the stack, if the function makes calls
//	  loop
//	    block … block
//	      br_table ;; on PC_B
//	    end  basic block 0
//	    end  basic block 1 …
//	  end
//	end
//
// A jump sets PC_B and repeats the loop. To switch goroutines, Go unwinds the stack,
// and later calls each function again with the PC_B of where it was.
type function struct {
	// before and after surround the loop.
	before, after []instruction
	// table holds the block for each value of PC_B.
	table  []int
	blocks []*basicBlock
}

// A basicBlock runs straight through, apart from ifs.
type basicBlock struct {
	code []step
	// entry says that the switch must be able to reach the block.
	entry bool
	// next holds the blocks that this one may go on to.
	next []int
}

// A step is an instruction, or else a branch out of its block.
type step struct {
	instruction
	// isBranch makes the instruction a branch to the block target, or to unwinding.
	isBranch bool
	target   int
	// setPC is what a jump through the switch does first.
	setPC []instruction
}

const unwinding = -1

// parseFunction returns nil for code of another form.
func parseFunction(code []instruction) *function {
	loop := slices.IndexFunc(code, func(i instruction) bool { return i.op == opLoop })
	table := slices.IndexFunc(code, func(i instruction) bool { return i.op == opBrTable })
	if loop < 0 || table < loop+3 || !code[table-1].is(opLocalGet, localPC) ||
		slices.ContainsFunc(code[loop+1:table-1], func(i instruction) bool { return i.op != opBlock }) {
		return nil
	}
	f := &function{before: code[:loop]}
	labels := code[table].immediates
	for range labels.readNumber() + 1 {
		f.table = append(f.table, int(labels.readNumber()))
	}
	code = code[table+2:]
	for toLoop := table - loop - 3; toLoop >= 0; toLoop-- {
		code = f.parseBlock(code, toLoop)
	}
	f.after = code
	f.blocks[0].entry = true
	for i, b := range f.blocks[:len(f.blocks)-1] {
		last := step{instruction: instruction{op: opNop}}
		if len(b.code) > 0 {
			last = b.code[len(b.code)-1]
		}
		// A goroutine resumes after a call, or after a panic at the call that runs its deferred functions.
		if last.isBranch && last.target == unwinding {
			f.blocks[i+1].entry = true
			b.entry = b.entry || !b.readsRegisters()
		}
		if last.op != opBr && last.op != opReturn && last.op != opUnreachable {
			pc := newSignedInstruction(opI32Const, slices.Index(f.table, i+1))
			b.addJump(i+1, []instruction{pc, newInstruction(opLocalSet, localPC)})
		}
	}
	f.blocks[len(f.blocks)-1].add(instruction{op: opUnreachable})
	return f
}

// parseBlock parses the next basic block, which has toLoop labels between it and the loop's, and returns the rest.
func (f *function) parseBlock(code []instruction, toLoop int) []instruction {
	b := &basicBlock{}
	f.blocks = append(f.blocks, b)
	depth := 0
	for index := 0; ; index++ {
		switch i := code[index]; {
		case i.op == opEnd && depth == 0:
			return code[index+1:]
		case i.is(opBr, depth+toLoop) && code[index-2].op == opI32Const && code[index-1].is(opLocalSet, localPC):
			b.code = b.code[:len(b.code)-2]
			b.addJump(f.table[min(code[index-2].operand(), len(f.table)-1)], code[index-2:index])
		case i.is(opBrIf, depth+toLoop+1):
			b.code = append(b.code, step{instruction: i, isBranch: true, target: unwinding})
			// Inside an if, the call is to panic or to grow the stack. Knowing that it never returns saves registers.
			if depth > 0 {
				b.add(instruction{op: opUnreachable})
			}
		case i.op == opBrTable, (i.op == opBr || i.op == opBrIf) && i.operand() >= depth:
			panic("branch out of a basic block is not in the form of a Go jump")
		default:
			b.add(i)
			if i.opensBlock() {
				depth++
			} else if i.op == opEnd {
				depth--
			}
		}
	}
}

func (b *basicBlock) add(i instruction) { b.code = append(b.code, step{instruction: i}) }

func (b *basicBlock) addJump(target int, setPC []instruction) {
	b.code = append(b.code, step{instruction: instruction{op: opBr}, isBranch: true, target: target, setPC: setPC})
	b.next = append(b.next, target)
}

// readsRegisters reports whether b reads a local that unwinding would have lost.
func (b *basicBlock) readsRegisters() bool {
	return slices.ContainsFunc(b.code, func(s step) bool { return s.op == opLocalGet && s.operand() > localSP })
}

// newSignedInstruction returns an instruction for a constant that is not negative.
func newSignedInstruction(op byte, n int) instruction {
	i := newInstruction(op, n)
	if last := &i.immediates[len(i.immediates)-1]; *last&0x40 != 0 {
		*last |= 0x80
		i.immediates = append(i.immediates, 0)
	}
	return i
}
