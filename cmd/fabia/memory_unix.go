//go:build unix

package main

import "syscall"

// fitsInMemory reports whether the system can reserve that many bytes. It releases them untouched.
func fitsInMemory(bytes int64) bool {
	block, err := syscall.Mmap(-1, 0, int(max(1, bytes)), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	return err == nil && syscall.Munmap(block) == nil
}
