// Draws the reels of a slot at one frame.

import { amount, html, svg } from "./dom.js";

/** @typedef {Map<string, import("./symbols.js").Look>} Looks */

/** @param {Place[]} places @param {number} reel @param {number} row */
const has = (places, reel, row) => places.some(place => place[0] === reel + 1 && place[1] === row + 1);

/** @param {Cell} cell @param {Looks} looks */
function tile(cell, looks) {
  const look = looks.get(cell.symbol ?? "");
  const mark = cell.mark !== undefined && html("i", { class: "mark" }, `×${amount(cell.mark)}`);
  if (!look || look.role === "blank" && !look.picture) return html("div", { class: `tile blank ${cell.closed ? "closed" : ""}`, title: look?.title }, mark);
  const value = cell.label ?? (cell.value ? amount(cell.value) : "");
  const longest = Math.max(...(look.role === "coin" && value ? value : look.title).split(/[ _]/).map(word => word.length));
  return html(
    "div",
    { class: `tile ${look.role} ${look.isLow ? "low" : ""} ${look.picture ? "pictured" : ""} ${value ? "valued" : ""}`, title: look.title, style: `--hue:${look.hue};--letters:${longest}` },
    look.picture ? html("img", { src: look.picture, alt: look.title }) : html("b", {}, look.title.replaceAll("_", " ")),
    value && html("span", { class: "value" }, value),
    cell.size !== undefined && html("i", { class: "size" }, `${cell.size} in 1`),
    mark,
  );
}

/**
 * Moves a cell from where it was in the frame before.
 * @param {HTMLElement} cell @param {Frame} frame @param {Frame} before @param {Place} place From 0. @param {number} pace
 */
function animate(cell, frame, before, [reel, row], pace) {
  if (frame.step?.step !== "board" || pace === 0) return;
  const [{ how, reels }, old] = [frame.step, before.board?.reels[reel]?.[row]];
  const [now, rows] = [reels[reel][row], reels[reel].length];
  const isNew = old?.symbol !== now.symbol || old.value !== now.value || old.size !== now.size;
  /** @param {Keyframe} from @param {number} duration @param {number} delay */
  const move = (from, duration, delay = 0) => cell.animate([from, {}], { duration: duration * pace, delay: delay * pace, fill: "backwards", easing: "cubic-bezier(.3, .9, .4, 1.08)" });
  if (how === "landed") {
    move({ transform: `translateY(${-100 * rows}%)`, filter: "blur(3px)" }, 330, 70 * reel);
  } else if (how === "refilled") {
    // Symbols keep their order as they fall, so each has come down by the gaps that were below it.
    const stayed = reels[reel].map((_, at) => at).filter(at => !has(before.removed, reel, at));
    const gaps = rows - stayed.length;
    const from = row < gaps ? row - gaps : stayed[row - gaps];
    if (from !== row) move({ transform: `translateY(${100 * (from - row)}%)` }, 320, 25 * reel);
  } else if (isNew && how !== "held") {
    move({ transform: "scale(.2)", opacity: 0 }, 300, 40 * reel);
  } else if (how === "respun" && now.symbol === null) {
    move({ transform: "translateY(-35%)", opacity: 0.2 }, 300, 40 * reel);
  }
}

/** @param {WinStep} win @param {Cell[][]} reels */
function payline(win, reels) {
  const points = [...win.cells].sort((one, other) => one[0] - other[0]).map(([reel, row]) => `${(reel - 0.5) / reels.length},${(row - 0.5) / reels[reel - 1].length}`);
  return svg("svg", { class: "payline", viewBox: "0 0 1 1", preserveAspectRatio: "none" }, svg("polyline", { points: points.join(" ") }));
}

/** @param {Frame} frame @param {Frame} before @param {Looks} looks @param {number} pace The share of its usual time that a move takes. */
export function drawBoard(frame, before, looks, pace) {
  const [reels, win] = [frame.board?.reels ?? [], frame.step?.step === "win" ? frame.step : null];
  const winning = frame.wins.flatMap(own => own.cells);
  const columns = reels.map((cells, reel) => html("div", { class: "reel" }, ...cells.map((cell, row) => {
    const state = has(frame.removed, reel, row) ? "removed" : has(win?.cells ?? winning, reel, row) ? "wins" : winning.length && !has(winning, reel, row) ? "loses" : "";
    const element = html("div", { class: `cell ${state}` }, tile(cell, looks));
    animate(element, frame, before, [reel, row], pace);
    return element;
  })));
  const rows = Math.max(1, ...reels.map(cells => cells.length));
  // Reels whose heights vary keep one frame, so that the page doesn't jump.
  const shape = reels.some(cells => cells.length !== rows) ? 1.45 : Math.min(3, 1.08 * reels.length / rows);
  return html("div", { class: "reels", style: `--shape:${shape}` }, ...columns, win?.line !== undefined && payline(win, reels));
}
