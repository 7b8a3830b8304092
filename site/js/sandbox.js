// Support for a sandboxed iframe, which many course sites use.

/**
 * Reports whether the frames around the page grant a permission, or undefined if one belongs to another site and cannot be read.
 * @param {string} permission @param {Window} [inner] @returns {boolean | undefined}
 */
export function isSandboxAllowed(permission, inner = window) {
  if (inner === top) return true;
  const frame = /** @type {HTMLIFrameElement | null} */ (inner.frameElement);
  if (!frame) return undefined;
  return (!frame.hasAttribute("sandbox") || frame.sandbox.contains(permission)) && isSandboxAllowed(permission, inner.parent);
}

/** No form here is sent anywhere, so the page submits them itself, which needs no allow-forms. */
export function mountForms() {
  addEventListener("click", (event) => {
    const button = /** @type {Element} */ (event.target).closest?.("button");
    const form = button?.form;
    if (!form || button.type !== "submit" || event.defaultPrevented) return;
    event.preventDefault();
    if (!button.formNoValidate && !form.reportValidity()) return;
    const proceed = form.dispatchEvent(new SubmitEvent("submit", { bubbles: true, cancelable: true, submitter: button }));
    if (proceed && form.method === "dialog") form.closest("dialog")?.close(button.value);
  });
}
