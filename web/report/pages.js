// The page of the whole run, and that of one class.

/** @import { Child } from "../dom.js" */
/** @import { Figures } from "./data.js" */
import { html } from "../dom.js";
import { fraction, tile } from "../widgets.js";
import { timeChart } from "./chart.js";
import { linkTo, readDetail, readFindings, readGraph, run } from "./data.js";
import { findingList } from "./findings.js";
import { callGraph, heatKey, heatMap } from "./graph.js";
import { sourceView } from "./source.js";
import { classTable } from "./table.js";
import { testList } from "./tests.js";

/** @typedef {{id: string, title: string, count?: number, build: () => Child}} Tab */

/**
 * The table keeps its order and its filter while other pages are shown.
 * @type {HTMLElement | undefined}
 */
let keptTable;

/** @param {Figures} figures */
function figureTiles({ tests, branches, lines, mutants, findings, bugs }) {
  return html(
    "div",
    { class: "tiles" },
    tile("Branches", branches),
    tile("Lines", lines),
    tile("Mutants killed", mutants),
    tile("Tests", tests),
    tile("Findings", findings, findings ? `${bugs} medium or high` : ""),
  );
}

/**
 * @param {Tab[]} tabs
 * @param {string | undefined} wanted
 * @param {(id: string) => string} addressOf
 */
function tabbed(tabs, wanted, addressOf) {
  const open = tabs.find((it) => it.id === wanted) ?? tabs[0];
  const links = tabs.map((it) =>
    html(
      "a",
      { href: addressOf(it.id), "aria-current": it === open && "page" },
      it.title,
      it.count !== undefined && [
        " ",
        html("span", { class: "muted" }, it.count.toLocaleString("en")),
      ],
    ),
  );
  return [html("nav", {}, links), open.build()];
}

/** @param {string | undefined} tab */
export function runPage(tab) {
  const graph = () => {
    const { all, drawing } = readGraph();
    if (all.length === 1) return [heatKey(), callGraph(readDetail(0).drawing, "methods")];
    return [heatKey(), drawing.omitted > 0 && heatMap(all), callGraph(drawing, "classes")];
  };
  const classes = () => [
    (keptTable ??= classTable()),
    html(
      "ul",
      { class: "muted" },
      run.remarks.map((it) => html("li", {}, it)),
    ),
  ];
  const tabs = [
    { id: "classes", title: "Classes", count: run.classes.length, build: classes },
    {
      id: "findings",
      title: "Findings",
      count: run.totals.findings,
      build: () => findingList(readFindings()),
    },
    { id: "graph", title: "Call graph", build: graph },
    { id: "time", title: "Over time", build: () => timeChart(run.timeline) },
  ];
  return [
    html("h1", {}, run.title),
    html("p", { class: "muted" }, run.subtitle),
    figureTiles(run.totals),
    tabbed(tabs, tab, (id) => `#${id}`),
  ];
}

/**
 * @param {number} at
 * @param {string[]} rest The tab, and what to show in it.
 */
export function classPage(at, [tab, target = "none"]) {
  const [subject, detail] = [run.classes[at], readDetail(at)];
  const findings = subject.findings ? readFindings().filter((it) => it.subject === at) : [];
  const tabs = [
    { id: "source", title: "Source", build: () => sourceView(at, detail, findings, target) },
    {
      id: "tests",
      title: "Tests",
      count: detail.tests.length || subject.tests,
      build: () => testList(at, detail, Number(target)),
    },
    {
      id: "findings",
      title: "Findings",
      count: findings.length,
      build: () => findingList(findings),
    },
    {
      id: "graph",
      title: "Call graph",
      build: () => [heatKey(), callGraph(detail.drawing, "methods")],
    },
    { id: "time", title: "Over time", build: () => timeChart(detail.timeline) },
  ];
  const [own, dot] = [detail.own_branches, subject.name.lastIndexOf(".")];
  return [
    html("a", { class: "back", href: "#classes" }, "← All classes"),
    html(
      "h1",
      {},
      subject.name.slice(dot + 1),
      " ",
      html("span", { class: "muted" }, subject.name.slice(0, Math.max(dot, 0))),
    ),
    subject.remark &&
      html("p", { class: subject.has_failed ? "notice bad" : "notice" }, subject.remark),
    figureTiles(subject),
    own.total > 0 &&
      own.covered !== subject.branches.covered &&
      html(
        "p",
        { class: "muted" },
        `Its own suite takes ${fraction(own)} branches. The figures count other tests too.`,
      ),
    tabbed(tabs, tab, (id) => linkTo(at, id)),
  ];
}
