// Builds elements. Every string becomes a text node or an attribute, so that a user's text is never read as markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => void)>} Attributes */

/**
 * @template {Element} T
 * @param {T} element @param {Attributes} attributes @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : String(value));
  }
  return fill(element, ...children);
}

/**
 * Replaces an element's children.
 * @template {Element} T
 * @param {T} element @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap(child => (child ? [child] : [])));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} title @param {() => unknown} onclick @param {Attributes} attributes */
export function button(title, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, title);
}

/**
 * Gives a list these options, each a value and a title, unless it has them. So an open list isn't closed.
 * @param {HTMLSelectElement} list @param {[string, string][]} options @param {string} value
 */
export function offer(list, options, value) {
  if (list.dataset.options !== JSON.stringify(options)) {
    list.dataset.options = JSON.stringify(options);
    fill(list, ...options.map(([own, title]) => new Option(title, own)));
  }
  list.value = value;
}

const AMOUNT = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const SMALL_AMOUNT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} bets */
export function amount(bets) {
  return (Math.abs(bets) < 1 ? SMALL_AMOUNT : AMOUNT).format(Math.abs(bets) < 1e-9 ? 0 : bets).replace("-", "−");
}

/** Returns the JSON that the program has written into the page. @returns {unknown} */
export function embedded() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "null");
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
