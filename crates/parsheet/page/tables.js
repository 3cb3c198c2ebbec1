// The tab in which a design's tables are changed, with each symbol's counts and worth beside its strips.

import { button, fill, html } from "./dom.js";
import { Spreadsheet } from "./spreadsheet.js";
import { looksOf } from "./symbols.js";

export class Tables {
  /** @type {Design | null} */
  design = null;
  /** What one more of each pay and stop is worth, if that is known of this design. @type {Worth | null} */
  worth = null;
  title = "";
  list = html("nav", { class: "tables", "aria-label": "Tables" });
  tools = html("div", { class: "tools" });
  counts = html("div", { class: "counts" });

  /** @param {(title: string, changes: CellChange[]) => void} onChange */
  constructor(onChange) {
    this.sheet = new Spreadsheet(changes => onChange(this.title, changes));
    this.element = html("div", { class: "change" }, this.list, html("div", { class: "editor" }, this.tools, html("div", { class: "beside" }, this.sheet.element, this.counts)));
  }

  /** @param {Design} design @param {Worth | null} worth */
  show(design, worth) {
    [this.design, this.worth] = [design, worth];
    const table = design.tables.find(own => own.title === this.title) ?? design.tables.find(own => own.kind === "pays") ?? design.tables[0];
    if (!table) return void fill(this.tools, html("p", { class: "hint" }, "This model has no table to change."));
    this.title = table.title;
    const open = (/** @type {string} */ title) => {
      this.title = title;
      this.show(design, worth);
      this.sheet.element.focus();
    };
    fill(this.list, ...design.tables.map(({ title }) => button(title, () => open(title), { "aria-current": title === this.title && "true" })));
    const looks = looksOf(design.game);
    /** @param {Element} cell @param {string} symbol */
    const colour = (cell, symbol) => {
      const look = looks.get(symbol);
      if (!look || !(cell instanceof HTMLElement)) return cell;
      cell.classList.add("symbol", look.isLow ? "low" : look.role);
      cell.style.setProperty("--hue", String(look.hue));
      cell.title = look.title;
      return cell;
    };
    this.sheet.show(table, (cell, text, [row, column]) => {
      if (table.kind === "strips") return void colour(cell, text);
      const [symbol, count] = [table.rows[row].title, table.columns[column]];
      const own = worth?.pays.find(pay => table.kind === "pays" && (table.name === pay[0] ? pay[1] === symbol && String(pay[2]) === count : table.name === `combos of ${pay[0]}` && pay[1] === symbol));
      if (own) cell.append(html("small", {}, own[3]));
    });
    if (table.kind !== "strips") for (const title of this.sheet.element.querySelectorAll("tbody th")) colour(title, title.textContent ?? "");
    const unit = `in points of RTP${worth?.before_cap ? " before the cap" : ""}, and exact unless it has a ±`;
    const isWeighed = design.game?.kind === "slot" && ["pays", "strips"].includes(table.kind);
    const ofWorth = worth?.refusal ?? (worth ? `The small figure is what one more ${table.kind === "strips" ? "stop" : "credit"} adds, ${unit}.` : "What one more is worth is being worked out.");
    const edit = (/** @type {() => void} */ change) => () => {
      change();
      this.sheet.element.focus();
    };
    fill(
      this.tools, html("h2", {}, table.title),
      table.can_grow.includes(true) && button("Insert stop", edit(() => this.sheet.insertStops())),
      table.can_grow.includes(true) && button("Delete stop", edit(() => this.sheet.clear())),
      html("p", { class: "hint" }, isWeighed && `${ofWorth} `, design.variant && `A value that ${design.variant} doesn't set for itself is changed for the whole model.`),
    );
    fill(this.counts, table.kind === "strips" && this.drawCounts(table, [...looks.keys()], colour));
  }

  /** @param {Table} strips @param {string[]} symbols @param {(cell: Element, symbol: string) => Element} colour */
  drawCounts(strips, symbols, colour) {
    const reels = strips.columns.map((_, column) => strips.rows.flatMap(row => row.cells[column]?.text ?? []));
    const rows = [...new Set([...symbols, ...reels.flat()])].filter(symbol => reels.some(stops => stops.includes(symbol))).map(symbol => {
      const worth = this.worth?.stops.find(own => own[0] === strips.name && own[1] === symbol)?.[2];
      const cells = reels.map((stops, column) => html("td", {}, String(stops.filter(stop => stop === symbol).length), html("small", {}, worth?.[Number(strips.columns[column].split(" ")[1]) - 1])));
      return html("tr", {}, colour(html("th", {}, symbol), symbol), ...cells);
    });
    const total = html("tr", {}, html("th", {}, "Stops"), ...reels.map(stops => html("th", {}, String(stops.length))));
    return html("table", {}, html("thead", {}, html("tr", {}, html("th", {}, "Counts"), ...strips.columns.map(title => html("th", {}, title)))), html("tbody", {}, ...rows, total));
  }
}
