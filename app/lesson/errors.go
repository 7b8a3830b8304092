package lesson

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// maxErrors is how many of a file's errors one message lists.
const maxErrors = 10

// An errorList collects the errors of one source file.
type errorList struct {
	fileName string
	// newlineOffsets holds the byte offset of each newline in the source.
	newlineOffsets []int
	entries        []lineError
}

type lineError struct {
	line int
	err  error
}

func newErrorList(fileName string, source []byte) *errorList {
	list := &errorList{fileName: fileName}
	for offset, b := range source {
		if b == '\n' {
			list.newlineOffsets = append(list.newlineOffsets, offset)
		}
	}
	return list
}

// findLine returns the line number, from 1, of a byte offset.
func (l *errorList) findLine(offset int) int {
	newlineCount, _ := slices.BinarySearch(l.newlineOffsets, offset)
	return newlineCount + 1
}

func (l *errorList) add(offset int, format string, args ...any) {
	l.entries = append(l.entries, lineError{l.findLine(offset), fmt.Errorf(format, args...)})
}

// join returns the first maxErrors errors in line order, or nil.
func (l *errorList) join() error {
	slices.SortStableFunc(l.entries, func(a, b lineError) int { return cmp.Compare(a.line, b.line) })
	var errs []error
	for _, entry := range l.entries[:min(len(l.entries), maxErrors)] {
		errs = append(errs, fmt.Errorf("%s:%d: %w", l.fileName, entry.line, entry.err))
	}
	return errors.Join(errs...)
}
