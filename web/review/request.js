// The request box: what was understood, the questions, and the progress of the run.

import { counted, html, show } from "../dom.js";
import { badge } from "../widgets.js";
import { attempt, call, problem } from "./api.js";
import { speakButton } from "./speech.js";

const POLL_MILLISECONDS = 300;
const MAX_SHOWN = 24;

/** @typedef {{phrase: string, is_guess: boolean, options: string[], more: number}} Question */
/** @typedef {{standing: {percent: number, text: string} | null, error: string | null}} Progress */

/**
 * @typedef {object} Understood
 * @property {string[]} subjects
 * @property {string[]} settings
 * @property {Question[]} questions
 * @property {string[]} ignored
 * @property {string[]} replaced
 * @property {string | null} problem
 */

/** @param {() => Promise<void>} finished Shows the run that has ended. */
export function requestBox(finished) {
  let request = { text: "", answers: {} };
  const [reading, status] = [html("div", { class: "reading" }), html("div")];
  const field = html("input", {
    "aria-label": "What to test",
    placeholder: "Test the billing package for a minute",
    autocomplete: "off",
    input: () => [reading, status].forEach((it) => show(it)),
  });
  const speak = speakButton(
    field,
    () => understand({}),
    (why) => show(status, problem(why)),
  );
  const controls = html(
    "fieldset",
    {},
    html("div", { class: "row" }, field, speak, html("button", {}, "Preview")),
    reading,
  );

  /** @param {object} answers */
  function understand(answers) {
    request = { text: field.value, answers };
    show(reading);
    return attempt(status, "Reading the project…", controls, async () => {
      show(reading, describe(await call("understand", request)));
    }).then(() => (reading.querySelector("button") ?? field).focus());
  }

  /** @param {Understood} it */
  function describe(it) {
    if (it.questions.length > 0) return it.questions.map(question);
    if (it.problem) return problem(it.problem);
    const noun = it.subjects[0].includes("#") ? "method" : "class";
    const more = it.subjects.length - MAX_SHOWN;
    const isPartly = it.ignored.length > 0;
    const warning = (/** @type {string} */ text) => html("div", { class: "notice" }, text);
    const run = () => follow(() => call("run", request), true);
    return [
      html(
        "dl",
        {},
        html("dt", {}, counted(it.subjects.length, noun)),
        html(
          "dd",
          { class: "row subjects" },
          it.subjects.slice(0, MAX_SHOWN).map((name) => html("span", { class: "mono chip" }, name)),
          more > 0 && `and ${more} more`,
        ),
        html("dt", {}, "Settings"),
        html(
          "dd",
          { class: "row" },
          it.settings.length ? it.settings.map((it) => badge(it)) : "As configured",
        ),
      ),
      isPartly &&
        warning(`Only partly understood. These words mean nothing here: ${it.ignored.join(", ")}.`),
      it.replaced.length > 0 &&
        warning(`This replaces your unapplied work on ${it.replaced.join(", ")}.`),
      html(
        "div",
        { class: "row" },
        html(
          "button",
          { type: "button", class: "primary", click: run },
          isPartly ? "Run without them" : "Run",
        ),
        html("span", { class: "muted" }, "No test is written until you apply it."),
      ),
    ];
  }

  /** @param {Question} question */
  function question({ phrase, is_guess, options, more }) {
    /** @param {string} label @param {string} answer */
    const option = (label, answer) => {
      const click = () => understand({ ...request.answers, [phrase]: answer });
      return html("button", { type: "button", click }, label);
    };
    return [
      html(
        "p",
        {},
        is_guess
          ? `Nothing is called “${phrase}”. Did you mean:`
          : `Which “${phrase}” do you mean?`,
      ),
      html(
        "div",
        { class: "row options" },
        options.map((it) => option(it, it)),
        options.length > 1 && option(`All ${options.length + more}`, "*"),
        option("None of these", ""),
        more > 0 &&
          html("span", { class: "muted" }, `There are ${more} more. Add its package or class.`),
      ),
    ];
  }

  /**
   * @param {() => Promise<Progress>} begin
   * @param {boolean} isNew This page has started the run, so its outcome is shown however soon it ends.
   */
  function follow(begin, isNew) {
    return attempt(status, "", controls, async () => {
      let progress = await begin();
      if (!progress.standing && !isNew) return;
      const [meter, text] = [
        html("progress", { max: 100 }),
        html("span", { class: "muted", role: "status" }),
      ];
      const stop = html("button", { type: "button", title: "Keeps the best tests so far" }, "Stop");
      stop.onclick = () => attempt(reading, "", null, () => ((stop.disabled = true), call("stop")));
      reading.querySelector(".primary")?.parentElement?.remove();
      show(status, html("div", { class: "row running" }, meter, stop, text));
      while (progress.standing) {
        if (progress.standing.percent > 0) meter.value = progress.standing.percent;
        text.textContent = progress.standing.text;
        await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
        progress = await call("progress");
      }
      show(reading);
      if (progress.error) throw new Error(progress.error);
      show(status);
      await finished();
    });
  }

  // The page may have been reloaded during a run.
  follow(() => call("progress"), false);
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    understand({});
  };
  return html("form", { class: "card request", submit }, controls, status);
}
