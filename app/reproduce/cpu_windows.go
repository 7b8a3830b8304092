package reproduce

import (
	"syscall"
	"time"
)

// getCPUTime returns the CPU time that the process has used, which other programs do not add to.
func getCPUTime() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess()
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user) // fails only on bad arguments
	countTicks := func(t syscall.Filetime) int64 { return int64(t.HighDateTime)<<32 | int64(t.LowDateTime) }
	return time.Duration(100 * (countTicks(kernel) + countTicks(user)))
}
