// One file of tests: its tests beside the source, and applying those that are chosen.

import { counted, html, show } from "../dom.js";
import { fraction } from "../widgets.js";
import { attempt, cancellable } from "./api.js";
import { keptField } from "./field.js";
import { sourcePane } from "./source.js";
import { testCard } from "./test.js";

/** @typedef {import("./api.js").Suite} Suite */
/** @typedef {import("./api.js").Figures} Figures */

/**
 * @param {Suite} suite
 * @param {import("./api.js").Act} act
 * @param {boolean} hasModel
 */
export function suiteView(suite, act, hasModel) {
  const source = sourcePane(suite);
  const cards = suite.tests.map((test, number) => {
    const card = testCard(number, test, act, hasModel);
    for (const event of ["pointerenter", "focusin"]) {
      card.element.addEventListener(event, () => point(suite.tests[number].lines));
    }
    card.element.addEventListener("pointerleave", () => point([]));
    return card;
  });
  const [figures, status, outcome] = [
    html("span", { class: "muted figures" }),
    html("div"),
    html("div"),
  ];
  /** @param {string} label @param {boolean} isChosen */
  const chooseAll = (label, isChosen) => {
    const body = { tests: [...suite.tests.keys()], is_chosen: isChosen };
    const click = () => attempt(status, "", null, () => act("choose", body));
    return html("button", { class: "quiet", click }, label);
  };

  const file = html("input", {
    class: "mono",
    "aria-label": "File",
    list: "neighbours",
    readonly: !suite.is_movable,
    spellcheck: "false",
  });
  const target = keptField(file, (typed) => {
    explain();
    attempt(status, "", null, () => act("type-file", { typed }));
  });
  const neighbours = html("datalist", { id: "neighbours" });
  const [button, effect] = [html("button", { class: "primary" }), html("p", { class: "muted" })];
  const controls = html(
    "fieldset",
    { class: "row" },
    button,
    html("span", {}, "to"),
    file,
    neighbours,
  );
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const doing = cancellable("Checking the tests together, then writing…");
    attempt(status, doing, controls, () => act("apply"));
  };
  const element = html(
    "section",
    { class: "suite" },
    html(
      "div",
      { class: "row heading" },
      html("h2", {}, suite.class),
      chooseAll("Choose all", true),
      chooseAll("Discard all", false),
    ),
    html(
      "div",
      { class: "panes" },
      html(
        "div",
        {},
        cards.map((it) => it.element),
      ),
      source.element,
    ),
    html(
      "form",
      { class: "card apply", submit },
      html("div", { class: "row" }, controls, figures),
      effect,
      outcome,
      status,
    ),
  );

  /** @param {number[]} lines */
  function point(lines) {
    const tests = (/** @type {number} */ line) =>
      suite.tests.filter((it) => it.lines.includes(line)).length;
    const counts = lines.map(tests);
    source.point(lines, lines[counts.lastIndexOf(Math.min(...counts))]);
  }

  function explain() {
    const typed = file.value.trim();
    const name = typed.includes(".")
      ? typed
      : typed + suite.file.slice(suite.file.lastIndexOf("."));
    const isHome = name === suite.file;
    const exists = isHome ? suite.is_on_disk : suite.neighbours.includes(name);
    const holdsThem = isHome || name === suite.moved_to;
    const verb = !exists ? "Creates" : holdsThem ? "Updates" : "Adds them to";
    const removal = [
      !isHome && suite.is_on_disk && `, and removes ${suite.file}`,
      suite.moved_to && name !== suite.moved_to && `, and takes them out of ${suite.moved_to}`,
    ];
    show(effect, `${verb} `, html("span", { class: "folder" }, `${suite.folder}/`), name, removal);
    effect.hidden = false;
  }

  /** @param {Suite} next @param {Figures} figured */
  function update(next, figured) {
    suite = next;
    cards.forEach((it, at) => it.update(suite.tests[at]));
    source.update(suite);
    target.update(suite.target, suite.file);
    figures.textContent = `${fraction(figured.branches)} branches, ${fraction(figured.lines)} lines`;
    button.textContent = `Apply ${counted(figured.tests.covered, "test")}`;
    show(
      neighbours,
      [suite.file, ...suite.neighbours].map((value) => html("option", { value })),
    );
    show(
      outcome,
      suite.applied && html("div", { class: "notice good", role: "status" }, suite.applied),
    );
    explain();
    effect.hidden = suite.applied !== null;
  }

  return { element, update };
}
