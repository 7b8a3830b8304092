package main

import "golang.org/x/sys/windows"

// fitsInMemory reports whether the system can reserve that many bytes. It releases them untouched.
func fitsInMemory(bytes int64) bool {
	block, err := windows.VirtualAlloc(0, uintptr(max(1, bytes)), windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	return err == nil && windows.VirtualFree(block, 0, windows.MEM_RELEASE) == nil
}
