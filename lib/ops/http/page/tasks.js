// Durable tasks. The kinds come from the meters and the failed tasks from the store, which may
// hang, so each is a section that is refreshed by itself.
import { change, get } from "./api.js";
import { fill, fromTemplate, messageOf, namedList, notify, part, partAs } from "./dom.js";
import { count, duration, localTime, relative } from "./format.js";

/** @typedef {{name: string, backlog: number, oldestAge: number, failed: number}} Kind */

/**
 * @typedef {object} Task
 * @property {number} id
 * @property {string} kind
 * @property {string | null} key
 * @property {number} attempts
 * @property {string} failedAt
 * @property {string} error
 */

/** @typedef {{now: string, tasks: Task[], more: boolean}} Page */

function kindRow() {
  const element = fromTemplate("kind");
  /** @param {Kind} kind */
  function show({ name, backlog, oldestAge, failed }) {
    const age = oldestAge ? duration(oldestAge) : "none";
    fill(element, { name, backlog: count(backlog), age, failed: count(failed) });
    part(element, "failed").classList.toggle("bad", failed > 0);
  }
  return { element, show };
}

/** @type {import("./main.js").Section} */
export function tasksSection(section) {
  const showRows = namedList(part(section, "kinds"), kindRow);
  return async () => {
    const answer = /** @type {{hasStore: boolean, kinds: Kind[]}} */ (await get("tasks"));
    section.hidden = !answer.hasStore;
    showRows([...answer.kinds].sort((a, b) => a.name.localeCompare(b.name)));
    part(section, "no-kinds").hidden = answer.kinds.length > 0;
  };
}

/** @param {(id: string) => void} retry */
function failedRow(retry) {
  const element = fromTemplate("failed-task");
  /** @param {Task & {name: string, now: string}} task */
  function show({ name, kind, key, attempts, failedAt, error, now }) {
    const [when, time] = [relative(failedAt, now), localTime(failedAt)];
    fill(element, { id: name, kind, key: key ?? "", attempts: count(attempts), when, time, error });
    part(element, "retry").onclick = () => retry(name);
  }
  return { element, show };
}

/** @type {import("./main.js").Section} */
export function failedTasksSection(section) {
  /** @type {number[]} the last id of each page before this one */
  const passed = [];
  let requests = 0;
  const showRows = namedList(part(section, "list"), () => failedRow(retry));
  const previous = partAs(section, "previous", HTMLButtonElement);
  const next = partAs(section, "next", HTMLButtonElement);
  previous.onclick = () => turn(() => passed.pop());

  /** @param {Page} page */
  function show({ now, tasks, more }) {
    if (tasks.length === 0 && passed.length > 0) return turn(() => passed.pop());
    fill(section, { trouble: "" });
    showRows(tasks.map((task) => ({ ...task, name: String(task.id), now })));
    part(section, "empty").hidden = tasks.length > 0;
    part(section, "pages").hidden = !more && passed.length === 0;
    previous.disabled = passed.length === 0;
    next.disabled = !more;
    next.onclick = () => turn(() => passed.push(tasks[tasks.length - 1].id));
  }

  /** @param {unknown} error */
  function showTrouble(error) {
    const gaveUp = error instanceof DOMException && error.name === "AbortError";
    fill(section, { trouble: gaveUp ? "The store does not answer." : messageOf(error) });
    part(section, "empty").hidden = true;
  }

  async function refresh() {
    if (section.closest("[hidden]")) return;
    const request = ++requests;
    await get("tasks/failed", { after: String(passed.at(-1) ?? 0) }).then(
      (page) => request === requests && show(/** @type {Page} */ (page)),
      (error) => request === requests && showTrouble(error));
  }

  /** @param {() => void} step */
  function turn(step) {
    previous.disabled = next.disabled = true;
    step();
    refresh();
  }

  /** @param {string} id */
  function retry(id) {
    notify("");
    change("tasks/retry", { id }).then(refresh, (error) => notify(messageOf(error)));
  }

  return refresh;
}
