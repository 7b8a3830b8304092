// The bundler resolves this module to the Go installation's wasm_exec.js (see bundle in page.go).
declare module "wasm_exec";
