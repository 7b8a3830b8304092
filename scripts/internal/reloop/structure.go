package reloop

import (
	"slices"

	"gonum.org/v1/gonum/graph/flow"
	"gonum.org/v1/gonum/graph/simple"
)

// A structurer nests a function's blocks along their dominator tree, after Ramsey, "Beyond Relooper" (2022).
// The switch is the root. It stays for the loops that can be entered in the middle, as those with calls are.
type structurer struct {
	*function
	// rank is each block's index in reverse postorder, and parent its immediate dominator.
	rank, parent []int
	children     [][]int
	isHeader     []bool
	// switched holds the jumps, from and to, that go through the switch.
	switched map[[2]int]bool

	out []instruction
	// labels are those now open, the innermost last.
	labels []label
}

// A label is the start of the loop that a block heads, or the end just before a block.
type label struct {
	block  int
	ofLoop bool
}

// These labels belong to no basic block.
const (
	plainLabel = -2
	trapLabel  = -3
)

func (s *structurer) root() int { return len(s.blocks) }

func (s *structurer) successors(block int) (next []int) {
	if block != s.root() {
		return slices.DeleteFunc(slices.Clone(s.blocks[block].next), func(to int) bool { return s.switched[[2]int{block, to}] })
	}
	for i, b := range s.blocks {
		if b.entry {
			next = append(next, i)
		}
	}
	return next
}

// findDominators returns the blocks that can be reached, in reverse postorder.
func (s *structurer) findDominators() (order []int) {
	graph := simple.NewDirectedGraph()
	seen := make([]bool, s.root()+1)
	var visit func(int)
	visit = func(block int) {
		seen[block] = true
		for _, next := range s.successors(block) {
			if next != block {
				graph.SetEdge(simple.Edge{F: simple.Node(block), T: simple.Node(next)})
			}
			if !seen[next] {
				visit(next)
			}
		}
		order = append(order, block)
	}
	visit(s.root())
	slices.Reverse(order)
	tree := flow.Dominators(simple.Node(s.root()), graph)
	s.rank = make([]int, len(seen))
	s.parent = make([]int, len(seen))
	s.children = make([][]int, len(seen))
	for rank, block := range order[1:] {
		parent := int(tree.DominatorOf(int64(block)).ID())
		s.rank[block] = rank + 1
		s.parent[block] = parent
		s.children[parent] = append(s.children[parent], block)
	}
	return order
}

func (s *structurer) dominates(a, b int) bool {
	for s.rank[b] > s.rank[a] {
		b = s.parent[b]
	}
	return a == b
}

// findLoops sends each backward jump through the switch, unless it goes to the only entry of its loop.
func (s *structurer) findLoops() {
	for converged := false; !converged; {
		converged = true
		s.isHeader = make([]bool, s.root()+1)
		for _, from := range s.findDominators() {
			for _, to := range s.successors(from) {
				if s.dominates(to, from) {
					s.isHeader[to] = true
				} else if s.rank[to] < s.rank[from] {
					s.switched[[2]int{from, to}] = true
					s.blocks[to].entry = true
					converged = false
				}
			}
		}
	}
	s.isHeader[s.root()] = len(s.switched) > 0
}

// structure returns the function's code with direct branches.
func (f *function) structure() []instruction {
	s := &structurer{function: f, switched: map[[2]int]bool{}, out: slices.Clone(f.before), labels: []label{{block: unwinding}}}
	s.findLoops()
	s.writeTree(s.root())
	return append(s.out, f.after...)
}

func (s *structurer) open(op byte, l label) {
	s.out = append(s.out, newInstruction(op, noResult))
	s.labels = append(s.labels, l)
}

func (s *structurer) close() {
	if last := len(s.out) - 1; s.out[last].is(opBr, 0) && !s.labels[len(s.labels)-1].ofLoop {
		s.out = s.out[:last]
	}
	s.out = append(s.out, instruction{op: opEnd})
	s.labels = s.labels[:len(s.labels)-1]
}

func (s *structurer) depthOf(l label) (depth int) {
	for s.labels[len(s.labels)-1-depth] != l {
		depth++
	}
	return depth
}

// writeTree writes a block and then those that it dominates, each after the end of a label of its own.
func (s *structurer) writeTree(block int) {
	if s.isHeader[block] {
		s.open(opLoop, label{block, true})
	}
	for _, child := range slices.Backward(s.children[block]) {
		s.open(opBlock, label{block: child})
	}
	if block == s.root() {
		s.writeSwitch()
	} else {
		s.writeBlock(block)
	}
	for _, child := range s.children[block] {
		s.close()
		s.writeTree(child)
	}
	if s.isHeader[block] {
		s.close()
	}
}

// writeSwitch traps at an unexpected PC_B.
func (s *structurer) writeSwitch() {
	s.open(opBlock, label{block: trapLabel})
	var depths []int
	for _, block := range s.table {
		if !s.blocks[block].entry {
			block = trapLabel
		}
		depths = append(depths, s.depthOf(label{block: block}))
	}
	for len(depths) > 0 && depths[len(depths)-1] == 0 {
		depths = depths[:len(depths)-1]
	}
	s.out = append(s.out, newInstruction(opLocalGet, localPC), newInstruction(opBrTable, slices.Concat([]int{len(depths)}, depths, []int{0})...))
	s.close()
	s.out = append(s.out, instruction{op: opUnreachable})
}

func (s *structurer) writeBlock(block int) {
	for _, step := range s.blocks[block].code {
		switch {
		case step.isBranch:
			to := label{step.target, step.target != unwinding && s.rank[step.target] <= s.rank[block]}
			if s.switched[[2]int{block, step.target}] {
				s.out = append(s.out, step.setPC...)
				to = label{s.root(), true}
			}
			s.out = append(s.out, newInstruction(step.op, s.depthOf(to)))
		case step.opensBlock():
			s.out = append(s.out, step.instruction)
			s.labels = append(s.labels, label{block: plainLabel})
		case step.op == opEnd:
			s.close()
		default:
			s.out = append(s.out, step.instruction)
		}
	}
}
