// Shows a page that the program has made, and takes up its next version without losing the reader's place.

import { html } from "./dom.js";

export class Sheet {
  /** The frame runs no script. It only keeps the sheet's style apart from the workbench's. */
  element = html("iframe", { sandbox: "allow-same-origin", srcdoc: "<!doctype html>", onload: () => this.show(this.page) });
  page = "";

  /** @param {string} title */
  constructor(title) {
    this.element.title = title;
  }

  /** @param {string} page */
  show(page) {
    this.page = page;
    const shown = this.element.contentDocument;
    if (!shown?.body || !page) return;
    const next = new DOMParser().parseFromString(page, "text/html");
    /** @param {Document} own */
    const titles = own => [...own.querySelectorAll("h2, h3, h4, summary")];
    const opened = [...shown.querySelectorAll("details[open] > summary")].map(title => title.textContent);
    for (const title of next.querySelectorAll("details > summary")) title.parentElement?.toggleAttribute("open", opened.includes(title.textContent));
    // The place is that of the nearest title which the next version has too.
    const kept = titles(shown).filter(title => titles(next).some(own => own.textContent === title.textContent));
    const [nearest] = kept.map(title => ({ title, top: title.getBoundingClientRect().top })).sort((one, other) => Math.abs(one.top) - Math.abs(other.top));
    const alike = (/** @type {Document} */ own) => titles(own).filter(title => title.textContent === nearest?.title.textContent);
    const [place, isScrolled] = [alike(shown).indexOf(nearest?.title), shown.documentElement.scrollTop > 0];
    shown.head.replaceChildren(...next.head.querySelectorAll("style"), html("style", {}, "header { display: none } nav { margin-top: 0 }"));
    shown.body.replaceChildren(...next.body.children);
    const found = alike(shown)[place] ?? alike(shown)[0];
    if (found && isScrolled) shown.documentElement.scrollTop += found.getBoundingClientRect().top - nearest.top;
    for (const link of shown.querySelectorAll("a")) {
      link.addEventListener("click", event => {
        event.preventDefault();
        shown.getElementById(link.hash.slice(1))?.scrollIntoView();
      });
    }
  }
}
