// The section of jobs. There may be many thousands, so the service searches and pages them.
import { change, get } from "./api.js";
import { fill, fromTemplate, messageOf, namedList, notify, part, partAs } from "./dom.js";
import { count, duration, localTime, relative } from "./format.js";
import { Pager } from "./pager.js";

/**
 * @typedef {object} Job
 * @property {string} name
 * @property {string} pool
 * @property {string} cron
 * @property {string} zone
 * @property {number} fixedRate
 * @property {number} fixedDelay
 * @property {string | null} next
 * @property {{start: string, duration: number, outcome: string, message: string} | null} last
 * @property {boolean} running
 * @property {boolean} paused
 * @property {number} completed
 * @property {number} failed
 * @property {number} missed
 */

/** @typedef {{now: string, counts: Record<string, number>, pageSize: number, jobs: Job[]}} Page */

const STATES = { all: "All", failing: "Failing", running: "Running", paused: "Paused" };

/** @param {Job} job */
function describeSchedule({ cron, fixedRate, fixedDelay }) {
  if (fixedRate) return `every ${duration(fixedRate)}`;
  return fixedDelay ? `${duration(fixedDelay)} after each run` : cron || "custom";
}

/** @type {(job: Job, now: string) => string} */
function describeNext({ running, paused, next }, now) {
  if (running) return paused ? "running, then paused" : "running";
  if (paused) return "paused";
  return next ? relative(next, now) : "never";
}

/** @type {(job: Job, now: string) => Record<string, string>} */
const textsOf = (job, now) => ({
  "name": job.name,
  "pool": job.pool,
  "schedule": describeSchedule(job),
  "zone": job.zone,
  "next": describeNext(job, now),
  "next-time": job.next ? localTime(job.next) : "",
  "outcome": job.last?.outcome.replace("-", " ") ?? "none yet",
  "last": job.last ? relative(job.last.start, now) : "",
  "message": job.last ? job.last.message || `took ${duration(job.last.duration)}` : "",
  "completed": count(job.completed),
  "failed": count(job.failed),
  "missed": count(job.missed),
  "pause": job.paused ? "Resume" : "Pause",
});

/** @param {(verb: string, name: string) => void} act */
function jobRow(act) {
  const element = fromTemplate("job");
  /** @param {Job & {now: string}} job */
  function show(job) {
    fill(element, textsOf(job, job.now));
    part(element, "outcome").className = `badge ${job.last?.outcome ?? ""}`;
    part(element, "next").className = job.paused ? "badge paused" : "";
    part(element, "pause").onclick = () => act(job.paused ? "resume" : "pause", job.name);
    part(element, "run").onclick = () => act("run", job.name);
  }
  return { element, show };
}

/**
 * @param {HTMLElement} parent
 * @param {(state: string) => void} choose
 * @returns {(counts: Record<string, number>, chosen: string) => void}
 */
function stateTabs(parent, choose) {
  for (const state of Object.keys(STATES)) {
    const button = parent.appendChild(document.createElement("button"));
    button.dataset.part = state;
    button.onclick = () => choose(state);
  }
  return (counts, chosen) => {
    for (const [state, label] of Object.entries(STATES)) {
      fill(parent, { [state]: `${label} ${count(counts[state])}` });
      part(parent, state).setAttribute("aria-pressed", String(state === chosen));
    }
  };
}

/** @type {import("./main.js").Section} */
export function jobsSection(section) {
  let state = "all";
  let requests = 0;
  const search = partAs(section, "search", HTMLInputElement);
  const pager = new Pager(section, refreshNow);
  const showRows = namedList(part(section, "list"), () => jobRow(act));
  const showTabs = stateTabs(part(section, "states"), select);
  search.oninput = () => select(state);

  async function refresh() {
    const request = ++requests;
    const query = { search: search.value, state, offset: String(pager.offset) };
    const { now, counts, pageSize, jobs } = /** @type {Page} */ (await get("jobs", query));
    if (request !== requests) return;
    pager.show(counts[state], pageSize);
    showTabs(counts, state);
    showRows(jobs.map((job) => ({ ...job, now })));
    part(section, "empty").hidden = jobs.length > 0;
  }

  function refreshNow() {
    refresh().catch((error) => notify(messageOf(error)));
  }

  /** @param {string} chosen */
  function select(chosen) {
    state = chosen;
    pager.offset = 0;
    refreshNow();
  }

  /**
   * @param {string} verb
   * @param {string} name
   */
  function act(verb, name) {
    notify("");
    change(`jobs/${verb}`, { name }).then(refreshNow, (error) => notify(messageOf(error)));
  }

  return refresh;
}
