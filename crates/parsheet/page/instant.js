// Draws an instant game at one frame. Each scene shows the steps so far, and decides nothing.

import { amount, button, html, svg } from "./dom.js";

/**
 * @typedef {object} Scene
 * @property {Setting} setting
 * @property {InstantStep[]} steps
 * @property {boolean} isOver
 * @property {number} milliseconds The time that the latest step may take.
 * @property {number[]} picks
 * @property {(tile: number, floor?: number) => void} pick
 */

/** @template {InstantStep["step"]} Kind @param {Scene} scene @param {Kind} kind */
function stepsOf(scene, kind) {
  return /** @type {Extract<InstantStep, {step: Kind}>[]} */ (scene.steps.filter(step => step.step === kind));
}

/** @param {number} count */
const fromOne = count => Array.from({ length: count }, (_, at) => at + 1);

/** @param {number} pay */
const colourOf = pay => (pay > 0 ? `hsl(${Math.max(-30, 150 - 38 * Math.log2(1 + pay))} 68% 46%)` : "#39425c");

/** @param {number[]} pays @param {number} first The number of the first pay. @param {number | undefined} reached */
function payRow(pays, first, reached) {
  return html("ol", { class: "pays" }, ...pays.map((pay, at) => html("li", { class: at + first === reached && "reached" }, html("small", {}, String(at + first)), `${amount(pay)}×`)));
}

/** @param {Scene} scene */
function plinko(scene) {
  const [{ rows = 1, pays }, [drop]] = [scene.setting, stepsOf(scene, "drop")];
  const pegs = fromOne(rows).flatMap(row => fromOne(row + 2).map(peg => svg("circle", { cx: 40 * (peg - (row + 3) / 2), cy: 30 * row, r: 4, class: "peg" })));
  const buckets = pays.map((pay, at) => svg(
    "g", { transform: `translate(${40 * (at - rows / 2)} ${30 * rows + 32})`, class: scene.isOver && drop.bucket === at + 1 && "reached" },
    svg("rect", { x: -18.5, y: -14, width: 37, height: 28, rx: 6, fill: colourOf(pay) }), svg("text", { y: 4, "font-size": 12 }, amount(pay)),
  ));
  const turns = [...(drop?.path ?? "")];
  const places = [[0, 18], ...turns.map((_, at) => [40 * (turns.slice(0, at + 1).filter(turn => turn === "R").length - (at + 1) / 2), 30 * at + 48])];
  const [x, y] = places[places.length - 1];
  const ball = svg("circle", { r: 9, class: "ball", style: `transform:translate(${x}px,${Math.min(y, 30 * rows + 9)}px)` });
  ball.animate(places.map(([left, top]) => ({ transform: `translate(${left}px,${top}px)`, easing: "ease-in" })), scene.milliseconds * 0.9);
  const trail = scene.isOver && svg("polyline", { class: "trail", points: places.join(" ") });
  return svg("svg", { viewBox: `${-20 * rows - 30} 0 ${40 * rows + 60} ${30 * rows + 54}` }, ...pegs, trail, ...buckets, ball);
}

/** @param {Scene} scene */
function keno(scene) {
  const [draw] = stepsOf(scene, "keno");
  const tiles = fromOne(scene.setting.tiles ?? 0).map(number => {
    const [isPicked, place] = [(draw?.picks ?? scene.picks).includes(number), draw?.balls.indexOf(number) ?? -1];
    const tile = button(String(number), () => scene.pick(number), { class: `${isPicked ? "picked" : ""} ${place < 0 ? "" : isPicked ? "safe" : "drawn"}` });
    if (place >= 0) tile.animate([{ background: "#252d45", color: "#fff" }, {}], { duration: scene.milliseconds / 8, delay: 0.7 * scene.milliseconds * place / draw.balls.length, fill: "backwards" });
    return tile;
  });
  return html("div", {}, html("div", { class: "tiles wide", style: `--columns:${tiles.length > 40 ? 10 : 8}` }, ...tiles), payRow(scene.setting.pays, 0, scene.isOver ? draw.hits.length : undefined));
}

/** Draws the field of mines, or one floor of a tower. @param {Scene} scene @param {number} [floor] From 0. */
function field(scene, floor) {
  const climbs = stepsOf(scene, "climb").filter(climb => floor === undefined || climb.number === floor + 1);
  const hazards = scene.isOver || floor !== undefined && climbs.length ? stepsOf(scene, "hazards")[floor ?? 0]?.tiles ?? [] : [];
  const count = scene.setting.tiles ?? 0;
  return html("div", { class: `tiles ${floor === undefined ? "" : "floor"}`, style: `--columns:${floor === undefined ? Math.ceil(Math.sqrt(count)) : count}` }, ...fromOne(count).map(tile => {
    const [turned, isPicked] = [climbs.find(climb => climb.tile === tile), floor === undefined ? scene.picks.includes(tile) : scene.picks[floor] === tile];
    const [text, look] = turned?.safe ? ["◆", "safe"] : turned ? ["✖", "lost"] : hazards.includes(tile) ? ["✖", "hazard"] : ["", isPicked && "picked"];
    return button(text, () => scene.pick(tile, floor), { class: look, "aria-label": `Tile ${tile}` });
  }));
}

/** @param {Scene} scene */
const ladder = scene => payRow(scene.setting.pays, 1, stepsOf(scene, "climb").findLast(climb => climb.safe)?.number);

/** @param {Scene} scene */
function road(scene) {
  const climbs = stepsOf(scene, "climb");
  return html("div", { class: "tiles lanes" }, ...scene.setting.pays.map((pay, at) => html("div", { class: climbs[at] && (climbs[at].safe ? "safe" : "lost") }, `${amount(pay)}×`)));
}

/** @param {Scene} scene */
function dice(scene) {
  const [{ tiles: sides = 1, wins_on: [from, to] = [0, 0] }, [roll]] = [scene.setting, stepsOf(scene, "roll")];
  const marker = roll && svg("g", { style: `transform:translateX(${500 * (roll.roll + 0.5) / sides}px)` }, svg("path", { d: "M0 128l-12-18h24z", fill: "#fff" }), svg("text", { y: 96, "font-size": 40, class: roll.won ? "good" : "bad" }, String(roll.roll)));
  marker?.animate([{ transform: "translateX(0)" }, {}], { duration: scene.milliseconds * 0.7, easing: "ease-out" });
  return svg(
    "svg", { viewBox: "-60 20 620 220" }, svg("rect", { y: 132, width: 500, height: 20, rx: 4, fill: "#c8445a" }),
    svg("rect", { x: 500 * from / sides, y: 132, width: 500 * (to - from) / sides, height: 20, fill: "#2fb877" }), marker,
    svg("text", { x: 250, y: 195, "font-size": 19 }, `${from} to ${to - 1} of ${amount(sides)} numbers pays ${amount(scene.setting.pays[1])}×`),
  );
}

/** Returns the pay of each number of a wheel or a set of tickets, from 1. @param {Setting} setting @param {number} number */
function payOf({ counts = [], pays }, number) {
  let left = number;
  return pays[counts.findIndex(count => (left -= count) <= 0)];
}

/** @param {Scene} scene */
function wheel(scene) {
  const [total, [stop]] = [(scene.setting.counts ?? []).reduce((sum, count) => sum + count, 0), stepsOf(scene, "number")];
  if (total > 120) return ticket(scene);
  // A step that shares no factor with the total spreads each prize round the wheel.
  const step = fromOne(total).find(own => own >= total * 0.38 && fromOne(own).every(factor => factor === 1 || own % factor || total % factor)) ?? 1;
  /** @param {number} number */
  const angle = number => 360 * (number * step % total) / total;
  const [x, y] = [150 * Math.sin(Math.PI / total), -150 * Math.cos(Math.PI / total)];
  const segments = fromOne(total).map(number => svg(
    "g", { transform: `rotate(${angle(number)})` }, svg("path", { d: `M0 0L${-x} ${y}A150 150 0 0 1 ${x} ${y}z`, fill: colourOf(payOf(scene.setting, number)), stroke: "#12172a" }),
    svg("text", { transform: "rotate(-90)", x: 128, y: 4, "font-size": Math.min(14, 640 / total) }, amount(payOf(scene.setting, number))),
  ));
  const turn = stop ? -angle(stop.number) : 0;
  const disc = svg("g", { style: `transform:rotate(${turn}deg)` }, ...segments);
  disc.animate([{ transform: `rotate(${turn - 900}deg)` }, {}], { duration: scene.milliseconds * 0.9, easing: "cubic-bezier(.1, .7, .2, 1)" });
  const result = scene.isOver && svg("text", { y: 11, "font-size": 32 }, `${amount(payOf(scene.setting, stop.number))}×`);
  return svg("svg", { viewBox: "-200 -170 400 330" }, disc, svg("circle", { r: 86, fill: "#12172a" }), svg("path", { d: "M0 -142l-11-24h22z", fill: "#fff" }), result);
}

/** @param {Scene} scene */
function ticket(scene) {
  const [drawn] = stepsOf(scene, "number");
  const pay = drawn ? payOf(scene.setting, drawn.number) : 0;
  const cover = html("div", { class: "cover", style: drawn && "clip-path:inset(0 0 0 100%)" }, "?");
  cover.animate([{ clipPath: "inset(0)" }, {}], { duration: scene.milliseconds * 0.7 });
  const prizes = scene.setting.pays.map((own, at) => html("li", { class: scene.isOver && own === pay && "reached" }, html("small", {}, amount(scene.setting.counts?.[at] ?? 0)), `${amount(own)}×`));
  return html("div", {}, html("div", { class: "ticket", style: `background:${colourOf(pay)}` }, pay ? `${amount(pay)}×` : "No prize", cover), html("ol", { class: "pays" }, ...prizes));
}

/** @param {Scene} scene */
function hilo(scene) {
  /** @param {number} rank @param {string} note @param {string} look */
  const card = (rank, note, look) => html("div", { class: `card ${look}` }, html("b", {}, scene.setting.tiles === 13 ? "A 2 3 4 5 6 7 8 9 10 J Q K".split(" ")[rank - 1] : String(rank)), html("small", {}, note));
  const turns = scene.steps.filter(step => step.step === "skip" || step.step === "call");
  const cards = turns.map(turn => (turn.step === "skip" ? card(turn.card, "skipped", "skipped") : card(turn.card, turn.button.replaceAll("_", " "), "")));
  const last = turns.at(-1);
  const next = last?.step === "call" ? card(last.next, last.won ? `${amount(last.pay)}×` : "lost", last.won ? "safe" : "lost") : html("div", { class: "card back" });
  return html("div", { class: "cards" }, ...cards.slice(-11), next);
}

/** @param {Scene} scene */
function crash(scene) {
  const [[target], [drawn]] = [scene.setting.pays, stepsOf(scene, "point")];
  const [point, look] = [Math.max(1, drawn?.point ?? 1), drawn && drawn.point >= target ? "good" : "bad"];
  const top = 1.15 * Math.max(target, point);
  /** @param {number} multiplier */
  const height = multiplier => 260 - 240 * (multiplier - 1) / (top - 1);
  const points = [0, ...fromOne(40)].map(at => `${20 + 11.5 * at * Math.log(point) / Math.log(top)},${height(point ** (at / 40))}`);
  const curve = svg("polyline", { points: points.join(" "), class: `curve ${look}`, pathLength: 1 });
  curve.animate([{ strokeDashoffset: 1 }, { strokeDashoffset: 0 }], scene.milliseconds * 0.9);
  return svg(
    "svg", { viewBox: "0 0 500 280" }, svg("path", { d: `M20 260h460M20 ${height(target)}h460`, class: "trail" }), curve,
    svg("text", { x: 90, y: height(target) - 8, "font-size": 15 }, `Target ${amount(target)}×`),
    scene.isOver && svg("text", { x: 250, y: 150, "font-size": 56, class: look }, `${amount(drawn.point)}×`),
  );
}

/** @type {Record<string, (scene: Scene) => Element>} */
const SCENES = {
  plinko, keno, dice, wheel, road, hilo, crash, limbo: crash, scratch: ticket,
  mines: scene => html("div", {}, field(scene), ladder(scene)),
  tower: scene => html("div", {}, ...scene.setting.pays.map((_, floor) => field(scene, floor)).reverse(), ladder(scene)),
};

/** @param {string} kind @param {Scene} scene */
export function drawInstant(kind, scene) {
  return html("div", { class: `instant ${kind}` }, SCENES[kind](scene));
}
