// Draws lines over time, as SVG.

import { fill, html, svg } from "./dom.js";
import { clock } from "./format.js";

/** A value is undefined where nothing was measured. @typedef {{name: string, values: (number | undefined)[]}} Series */
/** @typedef {{title: string, unit: string, times: number[], series: Series[], word: (value: number) => string, steps?: number[]}} Chart */

const [width, height, left, right, top, bottom] = [400, 210, 52, 392, 10, 186];
const gridLines = 4;
const roundSteps = Array.from({ length: 10 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat();

/** @param {Chart} chart Its steps are the distances that grid lines may have. */
export function lineChart({ title, unit, times, series, word, steps = roundSteps }) {
  const peak = Math.max(...series.flatMap(({ values }) => values.map((value) => value ?? 0)));
  const step = steps.find((candidate) => candidate * gridLines >= peak) ?? peak / gridLines;
  const last = times.length - 1;
  const x = (/** @type {number} */ index) => left + ((right - left) * index) / last;
  const y = (/** @type {number} */ value) => bottom - ((bottom - top) * value) / (step * gridLines);

  const cursor = svg("path", { class: "cursor" });
  const caption = html("span", { class: "muted" });
  const legend = html("div", { class: "legend" });
  /** @param {number} [index] The point whose values show. */
  function point(index) {
    cursor.setAttribute("d", index === undefined ? "" : `M${x(index)} ${top}V${bottom}`);
    fill(caption, index === undefined ? unit : clock(times[index]));
    fill(legend, series.map(({ name, values }) => {
      const value = index === undefined ? undefined : values[index];
      return html("span", { "data-tone": name }, name, value !== undefined && html("b", {}, word(value)));
    }));
  }
  point();

  const plot = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title}, ${unit}: at most ${word(peak)}` },
    Array.from({ length: gridLines + 1 }, (_, line) => svg("g", {},
      svg("path", { class: "grid", d: `M${left} ${y(line * step)}H${right}` }),
      (peak > 0 || line === 0) && svg("text", { x: left - 8, y: y(line * step) + 4, "text-anchor": "end" }, word(line * step)))),
    ["start", "middle", "end"].map((anchor, half) => {
      const index = Math.round((last * half) / 2);
      return svg("text", { x: x(index), y: height - 4, "text-anchor": anchor }, clock(times[index]));
    }),
    peak === 0 && svg("text", { x: x(last / 2), y: y(2.5 * step) + 4, "text-anchor": "middle" }, "Nothing in this window"),
    series.filter(({ values }) => values.some(Boolean)).map(({ name, values }) => svg("path", {
      class: "line", "data-tone": name,
      // With round caps, h0 makes a dot of a value that has no neighbour.
      d: values.map((value, i) => (value === undefined ? "" : `${values[i - 1] === undefined ? "M" : "L"}${x(i)} ${y(value)}h0`)).join(""),
    })),
    cursor);
  plot.addEventListener("pointerleave", () => point());
  plot.addEventListener("pointermove", ({ clientX }) => {
    const box = plot.getBoundingClientRect();
    const share = (((clientX - box.left) * width) / box.width - left) / (right - left);
    point(Math.round(Math.min(Math.max(share, 0), 1) * last));
  });
  return html("section", { class: "card chart" }, html("h2", {}, title, caption), plot, legend);
}
