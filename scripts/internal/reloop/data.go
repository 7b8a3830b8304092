package reloop

import "slices"

// maxZeroGap is the longest run of zeros that is written out to join two data segments.
const maxZeroGap = 512

type segment struct {
	address int
	content []byte
}

// joinSegments merges the data segments that the linker splits at every short run of zeros. Their
// addresses compress far worse than the zeros, and a browser keeps a record of each of the 100,000.
func joinSegments(section reader) []byte {
	var segments, joined []segment
	for range section.readNumber() {
		start := section.readBytes(2)
		if start[0] != 0 || start[1] != opI32Const {
			panic("data segment has no constant address")
		}
		address := int(section.readNumber())
		section.readBytes(1)
		segments = append(segments, segment{address, section.readSized()})
	}
	slices.SortFunc(segments, func(a, b segment) int { return a.address - b.address })
	for _, s := range segments {
		if len(joined) > 0 {
			last := &joined[len(joined)-1]
			if gap := s.address - last.address - len(last.content); gap <= maxZeroGap {
				last.content = append(append(last.content, make([]byte, gap)...), s.content...)
				continue
			}
		}
		joined = append(joined, s)
	}
	out := newInstruction(0, len(joined)).immediates
	for _, s := range joined {
		out = appendSized(encode(append(out, 0), []instruction{newSignedInstruction(opI32Const, s.address), {op: opEnd}}), s.content)
	}
	return out
}
