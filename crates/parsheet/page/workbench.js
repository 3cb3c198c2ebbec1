// The workbench's page: it follows the program's state, and sends it what the user does.

import { get, post } from "./api.js";
import { button, embedded, fill, html, messageOf, offer } from "./dom.js";
import { Headlines } from "./headlines.js";
import { drawHistory } from "./history.js";
import { LiveRounds } from "./live.js";
import { Player } from "./player.js";
import { Sheet } from "./sheet.js";
import { Tables } from "./tables.js";
import { Tuning } from "./tuning.js";

const POLL_MILLISECONDS = 80;

let state = /** @type {State} */ (embedded());
/** @type {Design | null} */
let design = null;
/** @type {Worth | null} */
let worth = null;
/** @type {Player | null} */
let player = null;
/** Why the latest action was refused, or why the program can't be reached. */
let [refusal, isGone] = ["", false];
/** The version of each part that the page has. @type {Record<string, string>} */
const parts = {};
/** Actions and updates take their turns, so that each edit is made on the design that the one before it gave. */
let queue = Promise.resolve();

/** @param {() => Promise<void>} work */
function inTurn(work) {
  return (queue = queue.then(work).catch(error => {
    refusal = messageOf(error);
    drawNotices();
  }));
}

/** @param {string} action @param {object | (() => object)} details A function is called when the action has its turn. */
function act(action, details = {}) {
  return inTurn(async () => {
    const next = await post(action, typeof details === "function" ? details() : details);
    if (action !== "worth") refusal = "";
    await take(/** @type {State} */ (next));
  });
}

const [headlines, sheet, tuning, rounds] = [new Headlines(), new Sheet("PAR sheet"), new Tuning(act), new LiveRounds()];
const tables = new Tables((title, cells) => act("edit", () => ({ design: design?.id, variant: design?.variant, table: design?.tables.findIndex(table => table.title === title), cells })));
const [name, work, notices] = [html("h1"), html("span", { class: "work", role: "status" }), html("div", { class: "notices", role: "alert" })];
const [mode, variant, strategy] = ["Mode", "Variant", "Strategy"].map(title => html("select", {
  "aria-label": title, title, onchange: () => act("view", { mode: mode.value || null, variant: variant.value || null, strategy: strategy.value || null }),
}));
const [undo, redo] = [button("Undo", () => act("undo"), { title: "Ctrl+Z" }), button("Redo", () => act("redo"), { title: "Ctrl+Y" })];
const save = button("Save", () => act("save"), { class: "main" });
const panels = {
  Figures: html("section", {}, sheet.element), Change: html("section", {}, tables.element), Tune: html("section", {}, tuning.element),
  Play: html("section", { class: "play" }), History: html("section", { class: "padded" }),
};
const tabs = Object.keys(panels).map(title => button(title, () => openTab(title), { role: "tab" }));

/** @param {string} title */
function openTab(title) {
  const wasChanging = panels.Change.classList.contains("open");
  // A panel that is put away keeps its layout, so that the reader's place in it is kept too.
  Object.entries(panels).forEach(([own, panel], at) => {
    panel.classList.toggle("open", own === title);
    panel.inert = own !== title;
    tabs[at].ariaSelected = String(own === title);
  });
  if (title === "Change" && !wasChanging) act("worth", { is_wanted: true });
  if (title !== "Change" && wasChanging) act("worth", { is_wanted: false });
  ({ Change: tables.sheet.element, Play: player?.element })[title]?.focus({ preventScroll: true });
}

function drawNotices() {
  const mistake = state.mistake ?? state.figures.mistake;
  const dismiss = () => {
    refusal = "";
    drawNotices();
  };
  const subject = JSON.stringify([isGone, state.conflicts, mistake, refusal]);
  if (notices.dataset.subject === subject) return;
  notices.dataset.subject = subject;
  fill(
    notices,
    isGone && html("p", {}, "The program has stopped, so these figures may be out of date."),
    state.conflicts.length > 0 && html("p", {}, `${state.conflicts.join(" and ")} changed on the disk, so your changes here can't be saved. They stay in the history. `, button("Take the files from the disk", () => act("reload"))),
    mistake && html("div", {}, html("b", {}, state.mistake ? "The files on the disk have a mistake. Any figures are from before it." : "This design has a mistake."), html("pre", {}, mistake)),
    refusal && html("div", {}, button("Close", dismiss), html("b", {}, "That was not done."), html("pre", {}, refusal)),
  );
}

/** @param {Design} next */
function takeDesign(next) {
  [design, rounds.waiting] = [next, []];
  if (next.game && player) player.setGame(next.game);
  else if (next.game) player = new Player(next.game, rounds);
  const shown = next.game && player ? player.element : html("pre", { class: "mistake" }, next.unplayable);
  if (!shown.isConnected) fill(panels.Play, shown);
}

/** @type {Record<string, (text: string) => void>} */
const TAKE_PART = {
  design: text => takeDesign(JSON.parse(text)),
  worth: text => (worth = JSON.parse(text)),
  sheet: text => sheet.show(text),
  tuning: text => tuning.result.show(text),
};

/** @param {State} next */
async function take(next) {
  const viewBefore = JSON.stringify(state.view);
  state = next;
  headlines.show(state.figures);
  drawNotices();
  const changed = Object.keys(state.parts).filter(part => parts[part] !== state.parts[part]);
  for (const part of changed) {
    TAKE_PART[part](await get(`/part/${part}`));
    parts[part] = state.parts[part];
  }
  if (design && (changed.includes("design") || changed.includes("worth") || viewBefore !== JSON.stringify(state.view))) {
    const isOwn = worth?.design === design.id && worth.view.variant === state.view.variant && worth.view.strategy === state.view.strategy && (state.view.mode ?? worth.view.mode) === worth.view.mode;
    tables.show(design, isOwn ? worth : null);
  }
  const title = design?.name ?? state.file;
  document.title = `${state.unsaved.length ? "• " : ""}${title} · parsheet`;
  fill(name, title, html("small", {}, `design ${state.current ?? "–"}`, state.baseline !== null && state.baseline !== state.current && `, changes from ${state.baseline}`));
  const named = (/** @type {string[]} */ names) => names.map(own => /** @type {[string, string]} */ ([own, own]));
  offer(mode, design?.modes ?? [], design?.modes.find(own => own[0] === state.view.mode)?.[0] ?? state.figures.mode);
  offer(variant, [["", "As written"], ...named(design?.variants ?? [])], state.view.variant ?? "");
  offer(strategy, named(design?.strategies ?? []), state.view.strategy ?? design?.strategies[0] ?? "");
  for (const list of [mode, variant, strategy]) list.hidden = list.options.length < 2;
  [undo.disabled, redo.disabled, save.disabled] = [!state.can_undo, !state.can_redo, !state.unsaved.length || state.conflicts.length > 0];
  save.title = state.unsaved.length ? `Write ${state.unsaved.join(" and ")} (Ctrl+S)` : "Nothing is unsaved";
  work.textContent = state.figures.work ?? "";
  tuning.show(state.tuning);
  const history = JSON.stringify([state.history, state.current, state.baseline, state.is_pinned]);
  if (panels.History.dataset.subject !== history) fill(panels.History, ...drawHistory(state, act)).dataset.subject = history;
}

async function follow() {
  await inTurn(async () => {
    const version = await get("/version").catch(() => null);
    isGone = version === null;
    if (version && version !== state.version) await take(JSON.parse(await get("/state")));
    drawNotices();
  });
  setTimeout(follow, isGone ? 1000 : POLL_MILLISECONDS);
}

document.addEventListener("keydown", event => {
  const key = event.key.toLowerCase();
  const action = { s: "save", y: "redo", z: event.shiftKey ? "redo" : "undo" }[key];
  if (!action || !event.ctrlKey && !event.metaKey || key !== "s" && event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  tables.sheet.finish(true);
  act(action);
});
document.body.className = "workbench";
document.body.append(
  html("header", {}, name, mode, variant, strategy, html("span", { class: "gap" }), undo, redo, save),
  headlines.figures, notices, headlines.targets,
  html("main", {}, html("div", { class: "tabs", role: "tablist" }, ...tabs, work), ...Object.values(panels)),
);
openTab("Figures");
inTurn(() => take(state));
follow();
