// A class's source, in which a line opens to show its tests, its mutants or why it was missed.

/** @import { Child } from "../dom.js" */
/** @import { Detail, Finding } from "./data.js" */
import { counted, html } from "../dom.js";
import { highlighted } from "../widgets.js";
import { linkTo } from "./data.js";
import { severityBadge } from "./findings.js";
import { fillByParts } from "./lists.js";

/** @type {Record<string, string>} */
const FATES = {
  not_reached: "no test reaches it",
  not_infected: "no test's input makes it differ",
  not_observed: "it differs, but no assertion sees that",
  abandoned: "it took a worker down",
};

/** Lines are laid out so many at a time, as they come into view. */
const LINES_PER_PART = 100;

/**
 * What is known of one line.
 * @typedef {object} Facts
 * @property {"covered" | "partly" | "missed"} [state]
 * @property {import("../widgets.js").Count} [branches]
 * @property {string} [reason]
 * @property {string[]} branchReasons
 * @property {Detail["survivors"]} survivors
 * @property {Finding[]} findings
 */

/**
 * @param {Detail} detail
 * @param {Finding[]} findings
 */
function factsByLine(detail, findings) {
  /** @type {Map<number, Facts>} */
  const all = new Map();
  /** @param {number} line */
  const of = (line) => {
    const facts = all.get(line) ?? { branchReasons: [], survivors: [], findings: [] };
    all.set(line, facts);
    return facts;
  };
  for (const [line, ran, instructions, covered, total] of detail.lines) {
    const isWhole = ran === instructions && covered === total;
    of(line).state = ran === 0 ? "missed" : isWhole ? "covered" : "partly";
    if (total > 0) of(line).branches = { covered, total };
  }
  for (const { lines, reason } of detail.missed_lines)
    lines.forEach((it) => (of(it).reason = reason));
  for (const it of detail.uncovered) of(it.line).branchReasons.push(it.reason);
  for (const it of detail.survivors) of(it.line).survivors.push(it);
  for (const it of findings) if (it.is_inside) of(it.line).findings.push(it);
  return all;
}

/**
 * @param {number} subject
 * @param {Detail} detail
 * @param {number} line
 * @param {Facts} facts
 */
function lineDetails(subject, { tests }, line, facts) {
  const { state, branches, survivors, findings } = facts;
  /** @type {(title: string, items: Child[]) => Child} */
  const section = (title, items) =>
    items.length > 0 && [
      html("h3", {}, title),
      html(
        "ul",
        {},
        items.map((it) => html("li", {}, it)),
      ),
    ];
  const covering = [...tests.keys()].filter((at) => tests[at].lines.includes(line));
  const list = html("ul", { class: "mono" });
  /** @param {number} at */
  const item = (at) =>
    html("li", {}, html("a", { href: linkTo(subject, "tests", at) }, tests[at].name));
  const untaken = branches ? branches.total - branches.covered : facts.branchReasons.length;
  const reasons = [...new Set(facts.branchReasons)];
  const unknown = "this run did not search for it";
  return html(
    "div",
    { class: "about" },
    state === "missed"
      ? section("Not run", [facts.reason ?? reasons[0] ?? unknown])
      : untaken > 0
        ? section(`${counted(untaken, "branch")} not taken`, reasons.length ? reasons : [unknown])
        : state === "partly" && html("h3", {}, "Only a part of this line ran"),
    section(
      counted(findings.length, "finding"),
      findings.map((it) => [
        severityBadge(it),
        " ",
        html("a", { href: linkTo(subject, "findings") }, it.summary),
      ]),
    ),
    section(
      counted(survivors.length, "surviving mutant"),
      survivors.map((it) => [
        it.description,
        html("span", { class: "muted" }, ` (${FATES[it.status]})`),
      ]),
    ),
    covering.length > 0
      ? [
          html("h3", {}, `Run by ${counted(covering.length, "test")}`),
          list,
          fillByParts(list, covering, item, 8),
        ]
      : state &&
          state !== "missed" &&
          html("h3", {}, "Run by tests that are not listed under this class"),
  );
}

/** @param {Facts | undefined} facts */
function lineMarks(facts) {
  const { branches, survivors = [], findings = [] } = facts ?? {};
  return [
    findings.length > 0 &&
      html("b", { class: "bug", title: counted(findings.length, "finding") }, "▲"),
    survivors.length > 0 &&
      html("b", { class: "mutant", title: counted(survivors.length, "surviving mutant") }, "◆"),
    branches && html("span", { title: "Branches taken" }, `${branches.covered}/${branches.total}`),
  ];
}

/**
 * @param {number} subject
 * @param {Detail} detail
 * @param {Finding[]} findings
 * @param {string} target A line to open, or `test-3` for a test whose lines to mark.
 */
export function sourceView(subject, detail, findings, target) {
  const known = factsByLine(detail, findings);
  const test = detail.tests[Number(target.match(/^test-(\d+)$/)?.[1])];
  const marked = new Set(test?.lines);
  const chosen = test ? test.lines[0] : Number(target);
  const code = detail.source === null ? [] : highlighted(detail.source.trimEnd());
  const beyond = [...known.keys()].filter((it) => it > code.length).sort((a, b) => a - b);
  const numbers = [...code.map((_, at) => at + 1), ...beyond];

  /** @param {number} line */
  function row(line) {
    const facts = known.get(line);
    const classes = [
      "line",
      facts?.state,
      marked.has(line) && "marked",
      line === chosen && "chosen",
    ];
    const cells = html(
      facts ? "summary" : "div",
      { class: classes.filter(Boolean).join(" "), id: `line-${line}` },
      html("span", { class: "number" }, line),
      html("span", { class: "marks" }, lineMarks(facts)),
      html("span", { class: "text" }, code[line - 1]),
    );
    cells.addEventListener("click", () => {
      document.querySelector(".line.chosen")?.classList.remove("chosen");
      cells.classList.add("chosen");
      history.replaceState(null, "", linkTo(subject, "source", line));
    });
    if (!facts) return cells;
    const details = html("details", { open: line === chosen && !test }, cells);
    const explain = () =>
      details.childElementCount === 1 && details.append(lineDetails(subject, detail, line, facts));
    cells.addEventListener("click", explain);
    if (details.open) explain();
    return details;
  }

  const parts = [];
  for (let at = 0; at < numbers.length; at += LINES_PER_PART) {
    const own = numbers.slice(at, at + LINES_PER_PART);
    parts.push(html("div", { class: at > 0 && "later" }, own.map(row)));
  }
  /** @param {...Child} text */
  const notice = (...text) => html("p", { class: "notice" }, text);
  const key = ["covered", "partly", "missed"].map((it) =>
    html("span", { class: `swatch ${it}` }, it === "partly" ? "partly covered" : it),
  );
  return html(
    "div",
    {},
    detail.source === null &&
      notice("The source was not found. Name its folder with --source-path."),
    detail.is_stale &&
      notice("The source has changed since the run, so the marks may be on the wrong lines."),
    test &&
      notice(
        "The lines that ",
        html("span", { class: "mono" }, test.name),
        " runs have blue numbers.",
      ),
    html(
      "p",
      { class: "row muted" },
      key,
      html("span", {}, html("b", { class: "mutant" }, "◆"), " surviving mutant"),
      html("span", {}, html("b", { class: "bug" }, "▲"), " finding"),
      html("span", {}, "Select a line for more."),
    ),
    parts.length > 0 && html("div", { class: "card flush mono source" }, parts),
  );
}
