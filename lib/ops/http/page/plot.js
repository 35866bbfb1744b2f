// Two lines over time, on an axis that starts at zero.
import { fill, fromTemplate, partAs } from "./dom.js";

const LEAST_SECONDS = 10;

/**
 * @template Sample
 * @typedef {object} Plot
 * @property {string} title
 * @property {(value: number) => string} format
 * @property {Line<Sample>} first
 * @property {Line<Sample>} second
 * @property {(latest: Sample) => number} leastTop
 */

/**
 * @template Sample
 * @typedef {{label: string, of: (sample: Sample) => number}} Line
 */

/**
 * The least of 1, 2, 5, 10, 20 and so on that holds the value.
 * @param {number} value
 */
function roundUp(value) {
  const decade = 10 ** Math.floor(Math.log10(value));
  return decade * ([1, 2, 5].find((step) => step * decade >= value) ?? 10);
}

/**
 * @template {{clock: number}} Sample
 * @param {HTMLElement} figure
 * @param {Plot<Sample>} plot
 * @param {Sample[]} samples at least one, oldest first
 */
function draw(figure, { first, second, format, leastTop }, samples) {
  const latest = samples[samples.length - 1];
  const peak = Math.max(...samples.map(first.of), ...samples.map(second.of));
  const top = peak > leastTop(latest) ? roundUp(peak) : leastTop(latest);
  const span = Math.max(latest.clock - samples[0].clock, LEAST_SECONDS);
  /** @param {Sample} sample */
  const x = (sample) => 100 - (100 * (latest.clock - sample.clock)) / span;
  /** @param {Line<Sample>} line */
  const path = (line) => `M${samples.map((s) => `${x(s)} ${100 - (100 * line.of(s)) / top}`)}`;
  const area = `${path(first)} V100 H${x(samples[0])}`;
  for (const [name, d] of Object.entries({ area, first: path(first), second: path(second) }))
    partAs(figure, name, SVGPathElement).setAttribute("d", d);
  fill(figure, {
    "top": format(top),
    "first-value": format(first.of(latest)),
    "second-value": format(second.of(latest)),
  });
}

/**
 * @template {{clock: number}} Sample
 * @param {HTMLElement} parent
 * @param {Plot<Sample>} plot
 * @returns {(samples: Sample[]) => void}
 */
export function addPlot(parent, plot) {
  const figure = parent.appendChild(fromTemplate("plot"));
  const { title, first, second } = plot;
  fill(figure, { title, "first-label": first.label, "second-label": second.label });
  return (samples) => draw(figure, plot, samples);
}
