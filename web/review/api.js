// Talks to `testsmith review`. The types are those of `src/review/view.rs`.

import { html, show } from "../dom.js";

/** @typedef {import("../widgets.js").Count} Count */

/**
 * @typedef {object} Figures
 * @property {Count} tests Chosen, of all.
 * @property {Count} branches
 * @property {Count} lines
 * @property {number} lost_branches What the discarded tests would add.
 * @property {number} lost_lines
 */

/** @typedef {{text: string | null, at: number}} Typed The content of a field, and when it was typed. */

/**
 * @typedef {object} Entry
 * @property {number} id
 * @property {string} class
 * @property {string} name
 * @property {string | null} qualifier
 * @property {boolean} is_applied
 * @property {boolean} is_pending
 * @property {Figures} figures
 */

/**
 * @typedef {object} Overview
 * @property {boolean} has_model
 * @property {string} root
 * @property {string[]} notes
 * @property {Entry[]} suites
 * @property {Figures} totals
 */

/**
 * @typedef {object} Test
 * @property {string} name
 * @property {Typed} code
 * @property {string} generated_code
 * @property {"not_run" | "passes" | "fails" | "disabled"} status
 * @property {boolean} is_chosen
 * @property {boolean} is_edited
 * @property {boolean} is_kept
 * @property {"basic" | "edge" | null} kind
 * @property {boolean} shows_bug
 * @property {string} rationale
 * @property {string[]} errors
 * @property {number[]} lines
 * @property {number} own_lines
 * @property {number} own_branches
 * @property {number} own_kills
 */

/**
 * @typedef {object} Suite
 * @property {number} id
 * @property {string} class
 * @property {string} folder
 * @property {string} file
 * @property {Typed} target
 * @property {string | null} moved_to
 * @property {boolean} needs_measuring
 * @property {boolean} is_on_disk
 * @property {boolean} is_movable
 * @property {string[]} neighbours
 * @property {string | null} applied
 * @property {Test[]} tests
 * @property {string | null} source
 * @property {{number: number, is_run: boolean, branches: Count, is_lost: boolean}[]} lines
 */

/** @typedef {{revision: number, overview: Overview, suite: Suite | null}} State */

/**
 * Makes a call about one suite, and shows what it changed.
 * @typedef {(route: string, body?: object) => Promise<any>} Act
 */

/** Browsers finish calls up to a certain size even if the page is closed. */
const MAX_LASTING_CALL = 8000;

/**
 * @param {string} route
 * @param {object} body
 * @returns {Promise<any>}
 */
export async function call(route, body = {}) {
  const json = JSON.stringify(body);
  const response = await fetch(`api/${route}`, {
    method: "POST",
    body: json,
    keepalive: route.startsWith("type-") && json.length < MAX_LASTING_CALL,
  }).catch(() => Promise.reject(new Error("testsmith review no longer answers. Start it again.")));
  if (!response.ok) throw new Error(await response.text());
  const answer = await response.json();
  if ("error" in answer) throw new Error(answer.error);
  return answer.result;
}

/** @param {string} text */
export function problem(text) {
  return html("div", { class: "notice bad", role: "alert" }, text);
}

/**
 * What the sandbox is doing, with a button that stops it.
 * @param {string} doing
 */
export function cancellable(doing) {
  return [doing, " ", html("button", { type: "button", click: () => call("cancel") }, "Cancel")];
}

/**
 * Says what is going on while some work lasts, and then why it failed, if it did.
 * @param {HTMLElement} status
 * @param {import("../dom.js").Child} doing
 * @param {HTMLFieldSetElement | null} controls They are disabled meanwhile.
 * @param {() => Promise<unknown>} work
 */
export async function attempt(status, doing, controls, work) {
  const note = !!doing && html("p", { class: "busy muted", role: "status" }, doing);
  show(status, note);
  if (controls) controls.disabled = true;
  try {
    await work();
    if (note) note.remove();
  } catch (error) {
    const text = error instanceof Error ? error.message : String(error);
    // A message may start with a name, whose case matters.
    show(status, problem(text.replace(/^[a-z](?=[a-z]*[ ,])/, (it) => it.toUpperCase())));
  } finally {
    if (controls) controls.disabled = false;
  }
}
