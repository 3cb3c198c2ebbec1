// A table that is changed as a spreadsheet is: by keys, by copy and paste, and cell by cell or a range at a time.

import { fill, html } from "./dom.js";

/** @typedef {[row: number, column: number]} At */
/** @typedef {(cell: HTMLElement, text: string, at: At) => void} Decorate */

/** @type {Record<string, At>} */
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], PageUp: [-15, 0], PageDown: [15, 0] };

export class Spreadsheet {
  /** The cell where the selection started, and the one where it ends. @type {[At, At]} */
  selection = [[0, 0], [0, 0]];
  /** @type {Table | null} */
  table = null;
  /** @type {HTMLElement[][]} */
  cells = [];
  /** @type {HTMLInputElement | null} */
  input = null;
  element = html("div", { class: "spreadsheet", tabindex: 0, role: "grid" });

  /** @param {(changes: CellChange[]) => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    this.element.addEventListener("keydown", event => this.onKey(event));
    for (const kind of /** @type {const} */ (["copy", "paste"])) {
      document.addEventListener(kind, event => {
        if (document.activeElement !== this.element || !event.clipboardData) return;
        event.preventDefault();
        if (kind === "paste") this.paste(event.clipboardData.getData("text/plain"));
        else event.clipboardData.setData("text/plain", this.selected().map(row => row.map(at => this.textAt(at)).join("\t")).join("\n"));
      });
    }
  }

  /** @param {At} at */
  textAt([row, column]) {
    return this.table?.rows[row]?.cells[column]?.text ?? "";
  }

  /** Shows a table. The selection, and whatever is being typed, stay if it is the same one. @param {Table} table @param {Decorate} decorate */
  show(table, decorate) {
    const isSame = table.title === this.table?.title;
    const [typed, input] = [isSame ? this.input?.value : undefined, this.input];
    [this.table, this.input] = [table, null];
    // Strips that may grow have an empty row at their end.
    const rows = [...table.rows, ...(table.can_grow.includes(true) ? [{ title: "+", cells: table.columns.map(() => null) }] : [])];
    this.cells = rows.map(({ cells }, row) => cells.map((cell, column) => {
      const element = html("td", { role: "gridcell", class: cell ? cell.is_fixed && "fixed" : "empty", ondblclick: () => this.edit(this.textAt([row, column])) }, cell?.text);
      element.addEventListener("mousedown", event => event.target !== this.input && this.select([row, column], event.shiftKey));
      element.addEventListener("mouseenter", event => event.buttons === 1 && !this.input && this.select([row, column], true));
      if (cell) decorate(element, cell.text, [row, column]);
      return element;
    }));
    const head = html("tr", {}, html("th"), ...table.columns.map(title => html("th", {}, title)));
    const body = html("tbody");
    rows.forEach(({ title }, row) => body.append(html("tr", {}, html("th", {}, title), ...this.cells[row])));
    const hadFocus = document.activeElement === input;
    fill(this.element, html("table", {}, html("thead", {}, head), body));
    this.element.ariaLabel = table.title;
    this.selection = isSame ? [this.within(this.selection[0]), this.within(this.selection[1])] : [[0, 0], [0, 0]];
    this.mark();
    if (typed !== undefined && hadFocus) this.edit(typed);
  }

  /** @param {At} at @returns {At} */
  within([row, column]) {
    return [Math.max(0, Math.min(row, this.cells.length - 1)), Math.max(0, Math.min(column, this.cells[0].length - 1))];
  }

  /** @returns {At[][]} */
  selected() {
    const [rows, columns] = [0, 1].map(axis => {
      const [first, last] = this.selection.map(at => at[axis]).sort((one, other) => one - other);
      return Array.from({ length: last - first + 1 }, (_, step) => first + step);
    });
    return rows.map(row => columns.map(column => [row, column]));
  }

  mark() {
    for (const cell of this.element.querySelectorAll("[aria-selected]")) cell.removeAttribute("aria-selected");
    for (const [row, column] of this.selected().flat()) this.cells[row][column].ariaSelected = "true";
  }

  /** @param {At} at @param {boolean} extendsRange */
  select(at, extendsRange = false) {
    this.finish(true);
    const [row, column] = this.within(at);
    this.selection = [extendsRange ? this.selection[0] : [row, column], [row, column]];
    this.mark();
    this.cells[row][column].scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** Starts typing into the first cell of the selection. @param {string} text */
  edit(text) {
    if (this.input) return;
    const [row, column] = this.selection[0];
    const input = html("input", { "aria-label": "Cell", autocomplete: "off", spellcheck: "false", onblur: () => this.input === input && this.finish(true, false) });
    [this.input, input.value] = [input, text];
    this.cells[row][column].append(input);
    input.focus();
  }

  /** @param {boolean} isKept @param {boolean} takesFocus */
  finish(isKept, takesFocus = true) {
    const [input, at] = [this.input, this.selection[0]];
    if (!input) return;
    this.input = null;
    if (takesFocus) this.element.focus();
    input.remove();
    if (isKept && input.value.trim() !== this.textAt(at)) this.change([[...at, input.value]]);
  }

  /** In a strip, an empty text removes its stop, and several symbols make several stops. @param {[number, number, string][]} cells */
  change(cells) {
    const texts = (/** @type {string} */ text) => (this.table?.kind === "strips" ? text.split(/\s+/).filter(Boolean) : [text]);
    this.onChange(cells.map(([row, column, text]) => [row, column, texts(text)]));
  }

  /** One value fills the selection, and a block of cells goes from its corner. @param {string} text */
  paste(text) {
    const [block, selected] = [text.replace(/\r?\n$/, "").split(/\r?\n/).map(line => line.split("\t")), this.selected()];
    const [top, left] = selected[0][0];
    if (block.flat().length === 1) this.change(selected.flat().map(at => [...at, block[0][0]]));
    else this.change(block.flatMap((line, row) => line.map((cell, column) => /** @type {[number, number, string]} */ ([top + row, left + column, cell]))));
  }

  /** Doubles the selected stops of a strip. */
  insertStops() {
    this.change(this.selected().flat().map(at => [...at, `${this.textAt(at)} ${this.textAt(at)}`]));
  }

  clear() {
    this.change(this.selected().flat().map(at => [...at, ""]));
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const [{ key, shiftKey }, isCommand, back] = [event, event.ctrlKey || event.metaKey, event.shiftKey ? -1 : 1];
    const [first, last] = this.selection;
    const move = key === "Enter" ? [back, 0] : key === "Tab" ? [0, back] : MOVES[key];
    const leavesTable = key === "Tab" && !this.input && !this.cells[first[0]][first[1] + back];
    if (move && !leavesTable && !(this.input && key.startsWith("Arrow") && move[1])) {
      const extendsRange = shiftKey && key in MOVES;
      const [from, reach] = [extendsRange ? last : first, isCommand ? Infinity : 1];
      this.select([from[0] + (move[0] && move[0] * reach), from[1] + (move[1] && move[1] * reach)], extendsRange);
    } else if (this.input) {
      if (key !== "Escape") return;
      this.finish(false);
    } else if (isCommand && key === "a") {
      this.selection = [[0, 0], this.within([(this.table?.rows.length ?? 1) - 1, Infinity])];
      this.mark();
    } else if (key === "F2") this.edit(this.textAt(first));
    else if (key === "Delete" || key === "Backspace") this.clear();
    else if (key === "Insert" && this.table?.kind === "strips") this.insertStops();
    else if (key.length === 1 && !isCommand) this.edit(key);
    else return;
    event.preventDefault();
  }
}
