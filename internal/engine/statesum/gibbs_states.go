package statesum

import (
	"math"
	"slices"

	"example.com/fabialab/internal/engine/kernel"
)

// A stateSet holds the distinct joint states that the burn-in visited, with their exact ln p(x, state).
// Redrawing a chain that is in the set from the posterior restricted to the set leaves the posterior
// invariant, and moves chains between modes that single flips do not connect.
type stateSet struct {
	hashes    map[uint64]struct{}
	members   []setMember
	logJoints []float32
	// cumulative holds the running sums of the members' probabilities, once the set is complete.
	cumulative []float64
}

// A setMember is one chain of a copy of all units' words.
type setMember struct {
	words []uint32
	chain int
}

// hashStates returns a hash of each chain's state.
func hashStates(layers []*gibbsLayer) (hashes [ChainCount]uint64) {
	for index, layer := range layers {
		for unit, word := range layer.words {
			key := kernel.Mix(uint64(index), uint64(unit))
			for chain := range hashes {
				hashes[chain] += key & -uint64(word>>chain&1)
			}
		}
	}
	return hashes
}

// add inserts the chains' states. It must follow a refresh.
func (s *stateSet) add(layers []*gibbsLayer) {
	if s.hashes == nil {
		s.hashes = map[uint64]struct{}{}
	}
	var words []uint32
	logJoints := make(kernel.Panel, 1)
	for _, layer := range layers {
		words = append(words, layer.words...)
		layer.addLogProbabilities(logJoints)
	}
	for chain, hash := range hashStates(layers) {
		if _, found := s.hashes[hash]; !found {
			s.hashes[hash] = struct{}{}
			s.members = append(s.members, setMember{words, chain})
			s.logJoints = append(s.logJoints, logJoints[0][chain])
		}
	}
}

// resample redraws each chain whose state is in the set. No state may be added afterwards.
func (s *stateSet) resample(layers []*gibbsLayer, key uint64) {
	if len(s.members) == 0 {
		return
	}
	if s.cumulative == nil {
		maximum := slices.Max(s.logJoints)
		var total float64
		for _, logJoint := range s.logJoints {
			total += math.Exp(float64(logJoint - maximum))
			s.cumulative = append(s.cumulative, total)
		}
	}
	for chain, hash := range hashStates(layers) {
		if _, found := s.hashes[hash]; !found {
			continue
		}
		uniform := float64(kernel.Mix(^key, uint64(chain))>>11) / (1 << 53)
		index, _ := slices.BinarySearch(s.cumulative, uniform*s.cumulative[len(s.cumulative)-1])
		member := s.members[index]
		for _, layer := range layers {
			for unit := range layer.words {
				layer.words[unit] = layer.words[unit]&^(1<<chain) | member.words[unit]>>member.chain&1<<chain
			}
			member.words = member.words[len(layer.words):]
		}
	}
}
