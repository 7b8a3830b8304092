// Prepares the view's iframe for Ebitengine.

export function prepareCanvas() {
  // Ebitengine only copies a finished picture to its canvas, so the multisampling and
  // depth buffer that WebGL adds by default would only cost time and memory.
  const getContext = HTMLCanvasElement.prototype.getContext;
  Object.assign(HTMLCanvasElement.prototype, {
    /** @this {HTMLCanvasElement} @param {string} kind @param {object} [attributes] */
    getContext(kind, attributes) {
      return getContext.call(this, kind, { ...attributes, antialias: false, depth: false, stencil: false });
    },
  });
  // It also polls for gamepads, and panics where a permissions policy forbids them.
  navigator.getGamepads = () => [];
}
