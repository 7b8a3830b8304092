package replay

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

// assembleProgram returns a WASI module whose _start prints output, of at most 100 bytes, and then executes finalOpcode.
func assembleProgram(output string, finalOpcode byte) []byte {
	addLength := func(content string) string { return string([]byte{byte(len(content))}) + content }
	// At address 0 is one iovec, which points to the output at address 8.
	memory := "\x08\x00\x00\x00" + string([]byte{byte(len(output)), 0, 0, 0}) + output
	const callWrite = "\x41\x01\x41\x00\x41\x01\x41\x00\x10\x00\x1a" // fd_write(1, 0, 1, 0); drop
	return []byte("\x00asm\x01\x00\x00\x00" +
		"\x01" + addLength("\x02\x60\x04\x7f\x7f\x7f\x7f\x01\x7f\x60\x00\x00") + // types
		"\x02" + addLength("\x01"+addLength("wasi_snapshot_preview1")+addLength("fd_write")+"\x00\x00") + // imports
		"\x03" + addLength("\x01\x01") + // functions
		"\x05" + addLength("\x01\x00\x01") + // memory
		"\x07" + addLength("\x02"+addLength("memory")+"\x02\x00"+addLength("_start")+"\x00\x01") + // exports
		"\x0a" + addLength("\x01"+addLength("\x00"+callWrite+string([]byte{finalOpcode})+"\x0b")) + // code
		"\x0b" + addLength("\x01\x00\x41\x00\x0b"+addLength(memory))) // data
}

func TestConcurrentReplaysEachGetAResultOrAnError(t *testing.T) {
	const nop = 0x01
	const unreachable = 0x00
	var queries []string
	for seed := range 20 {
		queries = append(queries, fmt.Sprint("seed=", seed))
	}
	for _, opcode := range []byte{nop, unreachable} {
		var doneCount int64
		runner := Runner{Program: assembleProgram(`{"runKey": "abc"}`, opcode), Files: fstest.MapFS{}, Threads: 4, OnProgress: func(done, _ int64) { doneCount = done }}
		replays, err := runner.RunAll(t.Context(), queries)
		if err != nil || doneCount != int64(len(queries)) {
			t.Fatalf("%d replays ended: %v", doneCount, err)
		}
		for _, query := range queries {
			replay := replays[query]
			if (replay.RunKey == "abc") != (opcode == nop) || strings.Contains(replay.Error, "unreachable") != (opcode == unreachable) {
				t.Errorf("with opcode %d, %s gives %+v", opcode, query, replay)
			}
		}
	}
}
