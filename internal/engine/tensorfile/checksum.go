package tensorfile

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
)

// The checksum is a metadata entry: the CRC-32 of the whole file with the entry's digits all 0.
// A CRC detects every single flipped bit.
const (
	checksumKey   = "checksum"
	blankChecksum = "00000000"
)

// ErrChecksum is the error of reading a file that has changed since it was written.
var ErrChecksum = errors.New("the checksum does not match the contents")

// findChecksum returns the offset of the checksum's digits in a file, or −1.
func findChecksum(file []byte, digits string) int {
	const prefix = `"` + checksumKey + `":"`
	index := bytes.Index(file, []byte(prefix+digits+`"`))
	if index < 0 {
		return -1
	}
	return index + len(prefix)
}

// computeChecksum returns the checksum of a file whose entry now holds digits.
func computeChecksum(file []byte, digits string) string {
	offset := findChecksum(file, digits)
	sum := crc32.ChecksumIEEE(file[:offset])
	sum = crc32.Update(sum, crc32.IEEETable, []byte(blankChecksum))
	return fmt.Sprintf("%08x", crc32.Update(sum, crc32.IEEETable, file[offset+len(digits):]))
}

func isChecksumValid(file []byte, digits string) bool {
	return findChecksum(file, digits) >= 0 && computeChecksum(file, digits) == digits
}
