// Markup comes only from the page's templates, and the service's text goes in only as text.

/**
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function find(root, selector, type) {
  const element = root.querySelector(selector);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${type.name} at ${selector}`);
}

/**
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} name
 * @param {new () => T} type
 */
export const partAs = (root, name, type) => find(root, `[data-part="${name}"]`, type);

/** @type {(root: ParentNode, name: string) => HTMLElement} */
export const part = (root, name) => partAs(root, name, HTMLElement);

/** @param {string} id */
export function fromTemplate(id) {
  const { content } = find(document, `template#${id}`, HTMLTemplateElement);
  return find(document.importNode(content, true), "*", HTMLElement);
}

/**
 * Leaves text that is already right alone, so that a selection survives.
 * @param {ParentNode} root
 * @param {Record<string, string>} texts by the name of the part
 */
export function fill(root, texts) {
  for (const [name, text] of Object.entries(texts)) {
    const element = part(root, name);
    if (element.textContent !== text) element.textContent = text;
  }
}

/**
 * Keeps one child for each name, so that the focus stays, and a click hits what it was aimed at.
 * @template {{name: string}} Item
 * @param {HTMLElement} parent
 * @param {() => {element: HTMLElement, show: (item: Item) => void}} create
 * @returns {(items: Item[]) => void}
 */
export function namedList(parent, create) {
  /** @type {Map<string, ReturnType<typeof create>>} */
  let views = new Map();
  return (items) => {
    const before = views;
    views = new Map(items.map(({ name }) => [name, before.get(name) ?? create()]));
    for (const [name, view] of before) if (!views.has(name)) view.element.remove();
    [...views.values()].forEach(({ element, show }, index) => {
      show(items[index]);
      const occupant = parent.children.item(index);
      if (occupant !== element) parent.insertBefore(element, occupant);
    });
  };
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {string} text shown until it is clicked; "" for none */
export function notify(text) {
  const notice = find(document, "#notice", HTMLElement);
  notice.textContent = text;
  notice.hidden = !text;
  notice.onclick = () => notify("");
}
