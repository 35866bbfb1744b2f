// Starts each section, and refreshes it every second while the page is in view.
import { find } from "./dom.js";
import { jobsSection } from "./jobs.js";
import { poolsSection } from "./pools.js";
import { serviceSection } from "./service.js";
import { failedTasksSection, tasksSection } from "./tasks.js";

const INTERVAL_MS = 1000;

/**
 * Sets up its own element of index.html, and returns what refreshes it.
 * @typedef {(element: HTMLElement) => () => Promise<void>} Section
 */

/** @type {Record<string, Section>} by the element's id */
const SECTIONS = {
  "service": serviceSection,
  "pools": poolsSection,
  "jobs": jobsSection,
  "tasks": tasksSection,
  "failed-tasks": failedTasksSection,
};

/** @type {(element: HTMLElement, refresh: () => Promise<void>) => Promise<void>} */
async function keepFresh(element, refresh) {
  try {
    if (!document.hidden) await refresh();
    element.classList.remove("stale");
  } catch (error) {
    element.classList.add("stale");
    console.error(error);
  }
  setTimeout(keepFresh, INTERVAL_MS, element, refresh);
}

for (const [id, start] of Object.entries(SECTIONS)) {
  const element = find(document, `#${id}`, HTMLElement);
  keepFresh(element, start(element));
}
