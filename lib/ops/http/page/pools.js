// The section of pools: their plots, and the dialog that resizes one.
import { change, get } from "./api.js";
import { fill, find, fromTemplate, messageOf, namedList, part, partAs } from "./dom.js";
import { amount, count, duration, rate } from "./format.js";
import { Pager } from "./pager.js";
import { addPlot } from "./plot.js";

const POOLS_ON_A_PAGE = 8;
const WINDOW_SECONDS = 60;

/**
 * @typedef {object} Pool
 * @property {string} name
 * @property {string} whenFull
 * @property {boolean} virtualThreads
 * @property {number} coreSize
 * @property {number} maxSize
 * @property {number | null} queueCapacity
 * @property {number} threads
 * @property {number} active
 * @property {number} queued
 * @property {number} deferred
 * @property {number} completed
 * @property {number} failed
 * @property {number} foundFull
 * @property {number} turnedAway
 * @property {number} oldestWait
 * @property {number} waitCount
 * @property {number} waitTotal
 */

/** @typedef {ReturnType<typeof sampleOf>} Sample */
/** @typedef {{name: string, samples: Sample[]}} Series */

/** @type {import("./plot.js").Plot<Sample>[]} */
const PLOTS = [
  {
    title: "Queue depth",
    format: amount,
    first: { label: "queued", of: ({ pool }) => pool.queued },
    second: { label: "deferred", of: ({ pool }) => pool.deferred },
    leastTop: ({ pool }) => Math.min(pool.queueCapacity || 10, 10),
  },
  {
    title: "Threads",
    format: amount,
    first: { label: "active", of: ({ pool }) => pool.active },
    second: { label: "started", of: ({ pool }) => pool.threads },
    leastTop: ({ pool }) => (pool.virtualThreads ? pool.coreSize || 1 : pool.maxSize),
  },
  {
    title: "Delay",
    format: duration,
    first: { label: "mean", of: (sample) => sample.meanWait },
    second: { label: "oldest", of: ({ pool }) => pool.oldestWait },
    leastTop: () => 1e-4,
  },
  {
    title: "Rejections",
    format: rate,
    first: { label: "full", of: (sample) => sample.foundFull },
    second: { label: "turned away", of: (sample) => sample.turnedAway },
    leastTop: () => 10,
  },
];

/**
 * Turns the counters into rates since the sample before.
 * @param {Pool} pool
 * @param {number} clock
 * @param {{pool: Pool, clock: number}} [before]
 */
function sampleOf(pool, clock, before = { pool, clock: clock - 1 }) {
  /** @param {(pool: Pool) => number} counter which starts again when the service does */
  const rateOf = (counter) =>
    Math.max(0, counter(pool) - counter(before.pool)) / (clock - before.clock);
  const waits = rateOf((p) => p.waitCount);
  return {
    pool,
    clock,
    completed: rateOf((p) => p.completed),
    foundFull: rateOf((p) => p.foundFull),
    turnedAway: rateOf((p) => p.turnedAway),
    meanWait: waits && rateOf((p) => p.waitTotal) / waits,
  };
}

/** @type {(samples: Sample[], pool: Pool, clock: number) => Sample[]} */
function withSample(samples, pool, clock) {
  const recent = samples.filter((s) => s.clock < clock && s.clock >= clock - WINDOW_SECONDS);
  return [...recent, sampleOf(pool, clock, recent[recent.length - 1])];
}

/** @param {Pool} pool */
const isFilling = ({ queued, queueCapacity }) => queued > 0.8 * (queueCapacity ?? Infinity);

/** @type {(number: number, noun: string) => string} */
const some = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {Pool} pool */
function describeThreads({ coreSize, maxSize, virtualThreads }) {
  if (virtualThreads) return `${some(maxSize, "virtual thread")} on ${some(coreSize || 1, "worker")}`;
  return coreSize === maxSize ? some(maxSize, "thread") : `${count(coreSize)}–${count(maxSize)} threads`;
}

/** @param {Pool} pool */
function describeLimits(pool) {
  const { queueCapacity, whenFull } = pool;
  const queue = queueCapacity === null ? "unbounded" : `queue ${count(queueCapacity)}`;
  return `${describeThreads(pool)} · ${queue} · ${whenFull}`;
}

/**
 * @param {HTMLDialogElement} dialog
 * @param {Pool} pool
 */
function offerResize(dialog, { name, coreSize, maxSize, queueCapacity, virtualThreads }) {
  const sizes = { "core-size": coreSize, "max-size": maxSize, "queue-capacity": queueCapacity };
  const inputs = Object.entries(sizes).map(([key, size]) =>
    Object.assign(find(dialog, `[name=${key}]`, HTMLInputElement), {
      value: String(size ?? ""),
      disabled: size === null,
    }));
  const [core, max] =
    virtualThreads ? ["Workers", "Most virtual threads"] : ["Core threads", "Most threads"];
  fill(dialog, { resized: name, core, max, refusal: "" });
  part(dialog, "cancel").onclick = () => dialog.close();
  dialog.onsubmit = (event) => {
    event.preventDefault();
    const given = inputs.filter((i) => !i.disabled).map((i) => [i.name, String(i.valueAsNumber)]);
    change("pools/resize", { name, ...Object.fromEntries(given) }).then(
      () => dialog.close(),
      (error) => fill(dialog, { refusal: messageOf(error) }));
  };
  dialog.showModal();
}

/** @param {HTMLDialogElement} dialog */
function poolCard(dialog) {
  const element = fromTemplate("pool");
  const plots = PLOTS.map((plot) => addPlot(element, plot));
  /** @param {Series} series */
  function show({ name, samples }) {
    const { pool, completed } = samples[samples.length - 1];
    const tally = `${rate(completed)} done · ${amount(pool.failed)} failed in all`;
    fill(element, { name, limits: describeLimits(pool), rate: tally });
    element.classList.toggle("filling", isFilling(pool));
    part(element, "resize").onclick = () => offerResize(dialog, pool);
    for (const draw of plots) draw(samples);
  }
  return { element, show };
}

/** @param {Pool[]} pools */
function summarize(pools) {
  const filling = pools.filter(isFilling).map(({ name }) => name);
  const more = filling.length > 3 ? ` and ${filling.length - 3} more` : "";
  const warning = filling.length ? ` · over 80% full: ${filling.slice(0, 3).join(", ")}${more}` : "";
  return `Up to the last minute${warning}`;
}

/** @type {import("./main.js").Section} */
export function poolsSection(section) {
  /** @type {Map<string, Sample[]>} */
  let history = new Map();
  const dialog = find(section, "dialog", HTMLDialogElement);
  const search = partAs(section, "search", HTMLInputElement);
  const showCards = namedList(part(section, "list"), () => poolCard(dialog));
  const pager = new Pager(section, show);
  search.oninput = show;

  function show() {
    const found = [...history]
      .map(([name, samples]) => ({ name, samples }))
      .filter(({ name }) => name.toLowerCase().includes(search.value.toLowerCase()));
    pager.show(found.length, POOLS_ON_A_PAGE);
    showCards(found.slice(pager.offset, pager.offset + POOLS_ON_A_PAGE));
  }

  return async () => {
    const { pools, clock } = /** @type {{pools: Pool[], clock: number}} */ (await get("pools"));
    history = new Map(pools.map((p) => [p.name, withSample(history.get(p.name) ?? [], p, clock)]));
    fill(section, { summary: summarize(pools) });
    show();
  };
}
