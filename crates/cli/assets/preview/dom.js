// Elements are built from nodes and text, and never from markup, so that a prompt's text stays text.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, ...children);
  return made;
}

/**
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat()) if (child) fragment.append(child);
  parent.replaceChildren(fragment);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} chosen
 * @param {(value: string) => void} onChange
 */
export function select(label, options, chosen, onChange) {
  const items = options.map(([value, text]) => element("option", { value, selected: value === chosen }, text));
  const made = element("select", { ariaLabel: label, onchange: () => onChange(made.value) }, items);
  return made;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Runs `draw`, and then puts the focus and the caret back in the control of the same label.
 * @param {() => void} draw
 */
export function keepingFocus(draw) {
  const before = document.activeElement;
  draw();
  const after = [...document.querySelectorAll("[aria-label]")].find((each) => each.ariaLabel === before?.ariaLabel);
  if (after === before || !(after instanceof HTMLElement)) return;
  after.focus();
  if (before instanceof HTMLTextAreaElement && after instanceof HTMLTextAreaElement)
    after.setSelectionRange(before.selectionStart, before.selectionEnd);
}
