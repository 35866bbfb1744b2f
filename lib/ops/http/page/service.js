// The header: which service this is, and whether it answers.
import { get } from "./api.js";
import { fill, part } from "./dom.js";

/**
 * @typedef {object} Service
 * @property {string} program
 * @property {string} version
 * @property {string} backend
 * @property {number} memory
 * @property {boolean} shuttingDown
 * @property {boolean} changesAllowed
 */

/** @type {(header: HTMLElement, health: string, style: string) => void} */
function showHealth(header, health, style) {
  fill(header, { health });
  part(header, "health").className = `badge ${style}`;
}

/** @type {(header: HTMLElement, service: Service) => void} */
function show(header, { program, version, backend, memory, shuttingDown, changesAllowed }) {
  const facts = `Rondo ${version} · ${backend} · ${(memory / 2 ** 20).toFixed(1)} MiB`;
  document.title = `${program} · Rondo`;
  fill(header, { program, facts });
  showHealth(header, shuttingDown ? "Shutting down" : "Up", shuttingDown ? "paused" : "completed");
  part(header, "read-only").hidden = changesAllowed;
  document.body.classList.toggle("changes-allowed", changesAllowed);
}

/** @type {import("./main.js").Section} */
export function serviceSection(header) {
  return () =>
    get("service").then(
      (service) => show(header, /** @type {Service} */ (service)),
      () => showHealth(header, "No answer", "failed"));
}
