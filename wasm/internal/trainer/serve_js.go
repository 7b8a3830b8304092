// Package trainer connects a session to a Web Worker.
package trainer

import (
	"runtime/debug"
	"time"

	"example.com/fabialab/wasm/internal/bridge"
	"example.com/fabialab/wasm/internal/session"
)

// Serve answers the page's requests, and trains between them.
func Serve() {
	// WebAssembly never gives memory back, and most of the heap is weights, which cost nothing to scan.
	debug.SetGCPercent(10)
	engine := session.New(bridge.Emit, time.Now)
	bridge.Serve(engine.Routes(), func() float64 {
		delay := engine.Work()
		if delay == session.Idle {
			return -1
		}
		return float64(delay) / float64(time.Millisecond)
	})
}
