// The review page: the request box, the run's totals, its suites, and the one that is open.

import { counted, html, show } from "../dom.js";
import { badge, bar, fraction, tile } from "../widgets.js";
import { attempt, call, cancellable, problem } from "./api.js";
import { requestBox } from "./request.js";
import { suiteView } from "./suite.js";

const MAX_NOTES = 3;
const POLL_MILLISECONDS = 700;

/** @type {import("./api.js").Overview} */
let overview;
let revision = -1;
/** The suite to show. The address has it too, so that a reload stays there. */
let wanted = Number(location.hash.slice(1)) || 0;
/** @type {{id: number, view: ReturnType<typeof suiteView>} | undefined} */
let opened;
/**
 * Ends when the server has every decision that was made so far.
 * @type {Promise<unknown>}
 */
let decisions = Promise.resolve();

const root = html("span", { class: "muted" });
const [notes, status, detail] = [html("div"), html("div"), html("div")];
const totals = html("div", { class: "tiles" });
const list = html("nav", { "aria-label": "Suites" });
const filter = html("input", {
  type: "search",
  "aria-label": "Filter",
  placeholder: "Filter",
  input: showList,
});
const applyRest = html("button", { click: () => attempt(status, "", tools, applyAll) });
const tools = html("fieldset", { class: "row" }, filter, applyRest);
const suites = html("div", { class: "suites" }, tools, list);

function pending() {
  return overview.suites.filter((it) => it.is_pending);
}

/** @param {import("./api.js").Entry} suite */
function title({ name, qualifier }) {
  return name.replace(/GeneratedTest$/, "") + (qualifier === null ? "" : ` (${qualifier})`);
}

/**
 * @param {number} id
 * @returns {import("./api.js").Act}
 */
function actOn(id) {
  return (route, body) => {
    const send = () => call(route, { ...body, suite: id });
    // What is typed must leave at once, as the page may be about to close.
    const isTyping = route.startsWith("type-");
    const done = isTyping ? send() : decisions.then(send);
    if (isTyping || route === "choose") decisions = Promise.allSettled([decisions, done]);
    return isTyping ? done : done.finally(refresh);
  };
}

/** @param {number} id */
function open(id) {
  wanted = id;
  return attempt(status, "", null, refresh);
}

/** Shows the server's state, unless the page has got ahead of it meanwhile. */
async function refresh() {
  const [asked, known] = [wanted, decisions];
  await known;
  /** @type {import("./api.js").State} */
  const state = await call("state", { suite: asked });
  if (asked !== wanted || known !== decisions || state.revision < revision) return;
  const hasOtherNotes = state.overview.notes.join() !== overview?.notes.join();
  ({ overview, revision } = state);
  if (hasOtherNotes) showNotes();
  showSuite(state.suite);
  showOverview();
}

/** @param {import("./api.js").Suite | null} suite */
function showSuite(suite) {
  if (!suite) {
    const advice = "There are no tests to review. Ask for some above.";
    return show(detail, html("p", { class: "muted empty" }, advice));
  }
  const { id } = suite;
  if (id !== opened?.id) {
    opened = { id, view: suiteView(suite, actOn(id), overview.has_model) };
    wanted = id;
    history.replaceState(null, "", `#${id}`);
    const measuring = html("div");
    show(detail, measuring, opened.view.element);
    if (suite.needs_measuring)
      attempt(measuring, cancellable("Running its tests…"), null, () => actOn(id)("measure"));
  }
  const entry = overview.suites.find((it) => it.id === id);
  if (entry) opened.view.update(suite, entry.figures);
}

async function applyAll() {
  await refresh();
  const outcomes = [];
  for (const suite of pending()) {
    const doing = cancellable(`Applying ${title(suite)}…`);
    show(status, outcomes, html("p", { class: "busy muted", role: "status" }, doing));
    outcomes.push(
      await actOn(suite.id)("apply").then(
        (message) => html("div", { class: "notice good" }, `${title(suite)}: ${message}`),
        (error) => problem(`${title(suite)}: ${error.message}`),
      ),
    );
  }
  show(status, outcomes);
}

function showList() {
  const sought = filter.value.trim().toLowerCase();
  const hadFocus = list.contains(document.activeElement);
  const entries = overview.suites.map(
    (it) =>
      it.class.toLowerCase().includes(sought) &&
      html(
        "button",
        { title: it.class, "aria-current": it.id === wanted && "true", click: () => open(it.id) },
        html("strong", {}, title(it)),
        it.is_applied && badge("applied", "good"),
        html("span", { class: "muted" }, `${fraction(it.figures.tests)} tests`),
        bar(it.figures.branches.total ? it.figures.branches : it.figures.lines),
      ),
  );
  const top = list.scrollTop;
  show(list, entries);
  list.scrollTop = top;
  const current = entries[overview.suites.findIndex((it) => it.id === wanted)];
  if (hadFocus && current) current.focus();
}

function showOverview() {
  const { tests, branches, lines, lost_branches, lost_lines } = overview.totals;
  /** @param {import("../widgets.js").Count} count @param {number} lost */
  const note = (count, lost) => fraction(count) + (lost ? `, ${lost} lost by discarding` : "");
  show(
    totals,
    tests.total > 0 && [
      tile("Tests chosen", tests.covered, `of ${tests.total.toLocaleString("en")}`),
      tile("Branches", branches, note(branches, lost_branches)),
      tile("Lines", lines, note(lines, lost_lines)),
    ],
  );
  root.textContent = overview.root;
  suites.hidden = overview.suites.length < 2;
  filter.hidden = overview.suites.length < 10;
  applyRest.textContent = `Apply ${counted(pending().length, "suite")}`;
  applyRest.disabled = pending().length === 0;
  showList();
}

function showNotes() {
  const all = overview.notes.map((it) => html("div", { class: "notice" }, it));
  show(
    notes,
    all.length > MAX_NOTES
      ? html("details", {}, html("summary", {}, counted(all.length, "note")), all)
      : all,
  );
}

/** Follows what other tabs do, and what is typed in this one. */
async function follow() {
  for (;;) {
    if ((await call("revision")) !== revision) await refresh();
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

document.body.append(
  html(
    "main",
    {},
    html("header", { class: "row" }, html("h1", {}, "testsmith review"), root),
    // No suite has that number, so the first of the new run opens.
    requestBox(() => open(Number.MAX_SAFE_INTEGER)),
    notes,
    totals,
    suites,
    status,
    detail,
  ),
);
attempt(status, "", null, follow);
