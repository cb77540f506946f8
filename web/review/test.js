// One test: choosing it, editing and rerunning it, and asking the model to change it.

import { counted, html, show } from "../dom.js";
import { badge, codeBlock } from "../widgets.js";
import { attempt, problem } from "./api.js";

/** @typedef {import("./api.js").Test} Test */

/** @param {Test} test */
function badges(test) {
  const fails = test.errors.length > 0;
  return [
    test.kind && badge(test.kind === "edge" ? "edge case" : "basic"),
    test.is_kept && badge("earlier"),
    test.is_edited && badge("edited"),
    test.result === "shows_bug" && badge("likely bug", "warn"),
    test.result === "disabled" && badge("disabled", "warn"),
    fails ? badge("fails", "bad") : test.is_edited && badge("passes", "good"),
  ];
}

/** @param {Test} test */
function merit(test) {
  const covers = [
    test.own_branches > 0 && counted(test.own_branches, "branch"),
    test.own_lines > 0 && counted(test.own_lines, "line"),
  ].filter(Boolean);
  const effects = [
    covers.length > 0 && `covers ${covers.join(" and ")}`,
    test.own_kills > 0 && `kills ${counted(test.own_kills, "mutant")}`,
  ].filter(Boolean);
  if (effects.length > 0) return `It alone ${effects.join(", and ")}.`;
  return test.lines.length > 0 ? "Other chosen tests cover what it does." : "";
}

/**
 * @param {number} number
 * @param {Test} test
 * @param {import("./api.js").Act} act
 * @param {boolean} hasModel
 */
export function testCard(number, test, act, hasModel) {
  const status = html("div");
  const choose = () =>
    attempt(status, "", null, () => act("choose", { tests: [number], is_chosen: box.checked }));
  const box = html("input", { type: "checkbox", change: choose });
  const name = html("span", { class: "mono" });
  const marks = html("span", { class: "row" });
  const about = html("p", { class: "muted" });
  const [listing, errors] = [html("div"), html("div")];

  const area = html("textarea", {
    class: "mono",
    "aria-label": "Code",
    spellcheck: "false",
    wrap: "off",
    input: () => setCode(area.value),
    keydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && rerun(),
  });
  const instruction = html("input", {
    "aria-label": "What the model should change",
    placeholder: "Tell the model what to change",
    keydown: (event) => event.key === "Enter" && ask(),
  });
  const revertButton = html("button", { click: revert }, "Revert");
  const editor = html(
    "fieldset",
    { class: "editor", hidden: true },
    area,
    html(
      "div",
      { class: "row" },
      html("button", { class: "primary", title: "Ctrl+Enter", click: rerun }, "Rerun"),
      revertButton,
      hasModel && [instruction, html("button", { click: ask }, "Ask the model")],
    ),
  );
  const toggle = html(
    "button",
    { class: "quiet", click: () => setEditing(!!editor.hidden) },
    "Edit",
  );
  const element = html(
    "article",
    { class: "card test" },
    html("div", { class: "row" }, html("label", {}, box, name), marks, toggle),
    about,
    listing,
    editor,
    errors,
    status,
  );

  /** @param {string} code */
  function setCode(code) {
    if (area.value !== code) area.value = code;
    area.rows = code.split("\n").length + 1;
  }

  /** @param {boolean} isEditing */
  function setEditing(isEditing) {
    [editor.hidden, listing.hidden] = [!isEditing, isEditing];
    toggle.textContent = isEditing ? "Close" : "Edit";
    // What was typed stays for the next time.
    if (isEditing) {
      setCode(area.value || test.code);
      area.focus();
    }
  }

  /** @param {string | null} code Null for the generated test. */
  async function submit(code) {
    await act("edit", { test: number, code });
    setCode(test.code);
    errors.scrollIntoView({ block: "nearest" });
  }

  /** @returns {Promise<void>} */
  function rerun() {
    return attempt(status, "Running it in the sandbox…", editor, () => submit(area.value));
  }

  function revert() {
    return attempt(status, "Going back to the generated test…", editor, () => submit(null));
  }

  /** @returns {Promise<void>} */
  function ask() {
    return attempt(status, "Asking the model, then running its answer…", editor, async () => {
      const body = { test: number, code: area.value, instruction: instruction.value };
      const { code, objection } = await act("ask", body);
      setCode(code);
      if (objection)
        throw new Error(`The model's test was not run, as ${objection}. Read it first.`);
      await submit(code);
    });
  }

  /** @param {Test} next */
  function update(next) {
    if (next.code !== test.code || !listing.firstChild) show(listing, codeBlock(next.code));
    test = next;
    box.checked = test.is_chosen;
    name.textContent = test.name;
    about.textContent = `${test.rationale} ${merit(test)}`;
    revertButton.hidden = !test.is_edited;
    element.classList.toggle("discarded", !test.is_chosen);
    show(marks, badges(test));
    show(errors, test.errors.map(problem));
  }

  return { element, update, isUnrun: () => !editor.hidden && area.value !== test.code };
}
