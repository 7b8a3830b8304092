//go:build !windows

package reproduce

import (
	"syscall"
	"time"
)

// getCPUTime returns the CPU time that the process has used, which other programs do not add to.
func getCPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
