// Package proptest runs property-based tests with a fixed seed, so that a failure repeats.
package proptest

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var setDefaultSeed = sync.OnceValue(func() error {
	seed := flag.Lookup("rapid.seed").Value
	if seed.String() != "0" {
		return nil
	}
	return seed.Set("1")
})

// Check is rapid.Check with the seed 1, unless the flag -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := setDefaultSeed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}
