package notebook

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// StudentSeed is the value of the seed option that derives the seed from the student's name.
const StudentSeed = "student"

// studentSeedCount keeps seeds short enough to type. Two of 300 students share one with probability 5e-5.
const studentSeedCount = 999_999_999

// SeedForStudent returns the seed, from 1 to studentSeedCount, of a name.
func SeedForStudent(name string) uint64 {
	digest := sha256.Sum256([]byte(NormalizeName(name)))
	return binary.BigEndian.Uint64(digest[:])%studentSeedCount + 1
}

// NormalizeName removes the differences in case, spacing and Unicode form between two keyboards' spellings of a name.
func NormalizeName(name string) string {
	return strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(name))), " ")
}
