// One test: choosing it, editing and rerunning it, and asking the model to change it.

import { counted, html, show } from "../dom.js";
import { badge, codeBlock } from "../widgets.js";
import { attempt, cancellable, problem } from "./api.js";
import { keptField } from "./field.js";

/** @typedef {import("./api.js").Test} Test */

/** @param {Test} test */
function badges(test) {
  return [
    test.kind && badge(test.kind === "edge" ? "edge case" : "basic"),
    test.is_kept && badge("earlier"),
    test.is_edited && badge("edited"),
    test.shows_bug && badge("likely bug", "warn"),
    test.status === "disabled" && badge("disabled", "warn"),
    test.status === "fails" && badge("fails", "bad"),
    test.is_edited && test.status === "passes" && badge("passes", "good"),
    test.is_edited && test.status === "not_run" && badge("not run yet", "warn"),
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
    keydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && rerun(),
  });
  const code = keptField(area, (typed) => {
    showCode();
    act("type-code", { test: number, typed }).catch((error) =>
      show(status, problem(error.message)),
    );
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

  function showCode() {
    area.rows = area.value.split("\n").length + 1;
    if (listing.textContent !== area.value.trimEnd()) show(listing, codeBlock(area.value));
  }

  /** @param {boolean} isEditing */
  function setEditing(isEditing) {
    [editor.hidden, listing.hidden] = [!isEditing, isEditing];
    toggle.textContent = isEditing ? "Close" : "Edit";
    if (isEditing) area.focus();
  }

  /** @returns {Promise<void>} */
  function rerun() {
    return attempt(status, cancellable("Running it in the sandbox…"), editor, async () => {
      await act("rerun", { test: number });
      errors.scrollIntoView({ block: "nearest" });
    });
  }

  function revert() {
    code.type(test.generated_code);
    return rerun();
  }

  /** @returns {Promise<void>} */
  function ask() {
    return attempt(status, "Asking the model…", editor, async () => {
      const answer = await act("ask", { test: number, instruction: instruction.value });
      code.type(answer.code);
      if (answer.objection)
        throw new Error(`The model's test was not run, as ${answer.objection}. Read it first.`);
      await rerun();
    });
  }

  /** @param {Test} next */
  function update(next) {
    test = next;
    code.update(test.code);
    showCode();
    box.checked = test.is_chosen;
    name.textContent = test.name;
    about.textContent = `${test.rationale} ${merit(test)}`;
    revertButton.hidden = !test.is_edited;
    element.classList.toggle("discarded", !test.is_chosen);
    show(marks, badges(test));
    show(errors, test.status === "fails" && test.errors.map(problem));
  }

  return { element, update };
}
