// Coverage over time. Most of it comes in the first moments, so time has a logarithmic scale.

/** @import { Timeline } from "./data.js" */
import { html, show, svg } from "../dom.js";
import { fraction, percent } from "../widgets.js";

const MARGIN = { left: 44, right: 18, top: 12, bottom: 26 };
const CHART_HEIGHT = 300;
const MIN_WIDTH = 260;
const PADDING = 28;

/** @param {Timeline} timeline */
export function timeChart(timeline) {
  if (!timeline.points.length || !timeline.total)
    return html("p", { class: "muted" }, "No search for branches was recorded.");
  const card = html("div", { class: "card" });
  let drawnWidth = 0;
  const draw = () => {
    const width = Math.max(card.clientWidth - PADDING, MIN_WIDTH);
    if (width !== drawnWidth) show(card, drawing(timeline, (drawnWidth = width)));
  };
  draw();
  // Drawing changes the card's height, which an observer may not do before the next frame.
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(card);
  return card;
}

/**
 * @param {Timeline} timeline
 * @param {number} width In pixels.
 */
function drawing({ points, seconds, total }, width) {
  const [lastGain, reached] = points[points.length - 1];
  const firstPower = Math.floor(Math.log10(Math.max(points[0][0], 0.001)));
  const [start, end] = [10 ** firstPower, Math.max(seconds, lastGain, 2 * 10 ** firstPower)];
  const [right, bottom] = [width - MARGIN.right, CHART_HEIGHT - MARGIN.bottom];
  /** @param {number} time */
  const x = (time) =>
    MARGIN.left +
    ((right - MARGIN.left) * Math.log(Math.max(time, start) / start)) / Math.log(end / start);
  /** @param {number} share */
  const y = (share) => bottom - (bottom - MARGIN.top) * Math.min(share, 1);

  const times = Array.from({ length: 10 }, (_, at) => firstPower + at)
    .flatMap((power) =>
      (width > 600 || end < 100 * start ? [1, 2, 5] : [1]).map((it) => Number(`${it}e${power}`)),
    )
    .filter((it) => it <= end);
  const steps = points.map(([time, covered]) => `H${x(time)}V${y(covered / total)}`).join("");
  const line = `M${MARGIN.left} ${bottom}${steps}H${right}`;
  /** @param {[number, number]} point */
  const describe = ([time, covered]) =>
    `${fraction({ covered, total })} branches (${percent({ covered, total })}) after ${time} s`;
  const caption = `The search had covered ${describe([lastGain, reached])}, and ended at ${seconds.toFixed(1)} s.`;
  const chart = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${CHART_HEIGHT}`, role: "img", "aria-label": caption },
    [0, 25, 50, 75, 100].map((it) => [
      svg("path", { class: "grid", d: `M${MARGIN.left} ${y(it / 100)}H${right}` }),
      svg("text", { x: MARGIN.left - 6, y: y(it / 100) + 4, "text-anchor": "end" }, `${it}%`),
    ]),
    times.map((it) => [
      svg("path", { class: "grid", d: `M${x(it)} ${bottom}v5` }),
      svg("text", { x: x(it), y: bottom + 19, "text-anchor": "middle" }, `${it} s`),
    ]),
    svg("path", { class: "area", d: `${line}V${bottom}Z` }),
    svg("path", { class: "curve", d: line }),
    points.map((it) =>
      svg("circle", { cx: x(it[0]), cy: y(it[1] / total), r: 6 }, svg("title", {}, describe(it))),
    ),
  );
  return [chart, html("p", { class: "muted" }, caption)];
}
