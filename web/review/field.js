// Keeps what is typed in a field on the server, so that it outlasts the page and shows in other tabs.

/** @import { Typed } from "./api.js" */

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {(typed: Typed) => void} send
 */
export function keptField(field, send) {
  let typedAt = 0;

  /** @param {string} text */
  function type(text) {
    if (field.value !== text) field.value = text;
    typedAt = Math.max(Date.now(), typedAt + 1);
    send({ text, at: typedAt });
  }

  /**
   * Shows the server's text, unless more has been typed here since.
   * @param {Typed} typed
   * @param {string} otherwise
   */
  function update({ text, at }, otherwise = "") {
    if (at < typedAt) return;
    typedAt = at;
    if (field.value !== (text ?? otherwise)) field.value = text ?? otherwise;
  }

  field.addEventListener("input", () => type(field.value));
  return { type, update };
}
