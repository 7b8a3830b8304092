// Package wire defines the messages between the page and its three WebAssembly programs.
//
// A message is a kind, a JSON body and optional bytes. The page asks and a program
// answers; a program also emits events of its own. site/js/types.js is generated from the bodies.
package wire

//go:generate go test -count=1 -run JavaScriptTypes -update

import (
	"encoding/json"
	"fmt"
)

// A Reply answers a request.
type Reply struct {
	Body any
	Data []byte
}

// A Handler answers one kind of request.
type Handler func(body, data []byte) (Reply, error)

// Routes holds a program's handlers by the kind of request.
type Routes map[string]Handler

// Emit sends an event to the page. It copies data before it returns.
type Emit func(kind string, body any, data []byte)

// NewHandler makes a Handler of a function that takes a decoded body.
func NewHandler[T any](handle func(body T, data []byte) (Reply, error)) Handler {
	return func(body, data []byte) (Reply, error) {
		var request T
		if err := json.Unmarshal(body, &request); err != nil {
			return Reply{}, fmt.Errorf("malformed request: %w", err)
		}
		return handle(request, data)
	}
}

// NewCommandHandler makes a Handler of a function that takes no bytes and has nothing to answer.
func NewCommandHandler[T any](handle func(body T) error) Handler {
	return NewHandler(func(body T, _ []byte) (Reply, error) { return Reply{}, handle(body) })
}

// Serve passes a request to its handler.
func (r Routes) Serve(kind string, body, data []byte) (Reply, error) {
	handle, ok := r[kind]
	if !ok {
		return Reply{}, fmt.Errorf("unknown request %q", kind)
	}
	return handle(body, data)
}

// None is the body of a request that needs none.
type None struct{}
