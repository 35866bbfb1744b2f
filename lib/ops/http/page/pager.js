import { fill, fromTemplate, part, partAs } from "./dom.js";
import { count } from "./format.js";

/** Steps through a list that is too long to show at once. */
export class Pager {
  offset = 0;
  #pageSize = 0;
  #element = fromTemplate("pager");

  /**
   * @param {HTMLElement} section
   * @param {() => void} onTurn
   */
  constructor(section, onTurn) {
    part(section, "pager").replaceWith(this.#element);
    for (const [name, step] of Object.entries({ previous: -1, next: 1 }))
      part(this.#element, name).onclick = () => {
        this.offset = Math.max(0, this.offset + step * this.#pageSize);
        onTurn();
      };
  }

  /**
   * Also steps back, if the list has shrunk.
   * @param {number} total
   * @param {number} pageSize
   */
  show(total, pageSize) {
    this.#pageSize = pageSize;
    this.offset = Math.min(this.offset, Math.max(0, Math.ceil(total / pageSize) - 1) * pageSize);
    const end = Math.min(this.offset + pageSize, total);
    this.#element.hidden = total <= pageSize;
    fill(this.#element, { range: `${count(this.offset + 1)}–${count(end)} of ${count(total)}` });
    partAs(this.#element, "previous", HTMLButtonElement).disabled = this.offset === 0;
    partAs(this.#element, "next", HTMLButtonElement).disabled = end === total;
  }
}
