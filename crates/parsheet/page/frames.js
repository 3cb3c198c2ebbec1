// Turns the steps of a round into the frames that are shown, each with its reason in words.

import { amount } from "./dom.js";

/** @param {number} count @param {string} thing */
const counted = (count, thing) => `${amount(count)} ${thing}${count === 1 ? "" : "s"}`;

/** @param {InstantStep} step @returns {[reason: string, milliseconds: number]} */
function ofInstant(step) {
  switch (step.step) {
    case "drop": return [`The ball falls into bucket ${step.bucket}.`, 300 + 90 * step.path.length];
    case "keno": return [`${step.hits.length} of the ${counted(step.picks.length, "pick")} came up.`, 1100];
    case "roll": return [`The roll is ${step.roll}, which ${step.won ? "wins" : "loses"}.`, 600];
    case "number": return [`Number ${amount(step.number)} of ${amount(step.of)} comes up.`, 1300];
    case "hazards": return ["", 0];
    case "climb": return [`Step ${step.number} is ${step.safe ? `safe, and stands at ${amount(step.pay)}` : "lost"}.`, 420];
    case "skip": return [`The ${step.card} is skipped.`, 350];
    case "call": return [`On the ${step.card}, the call is ${step.button}. The ${step.next} ${step.won ? `wins, for ${amount(step.pay)}` : "loses"}.`, 700];
    case "point": return [`The point is ${amount(step.point)}, against a target of ${amount(step.target)}.`, 1000];
  }
}

/** @param {WinStep} win @param {Game} game */
function ofWin(win, game) {
  const symbol = game.symbols.find(own => own.name === win.symbol)?.title;
  const what = symbol ? `${win.count} × ${symbol}` : win.symbol;
  const where = win.line ? ` on line ${win.line}` : win.ways ? ` in ${counted(win.ways, "way")}` : "";
  const multiplied = win.multiplier === 1 ? "" : ` × ${amount(win.multiplier)} = ${amount(win.pay * win.multiplier)}`;
  return `${what}${where} pays ${amount(win.pay)}${multiplied}.`;
}

/** Returns the wins that stand together with the one at this index. @param {Step[]} steps @param {number} index */
function winsAround(steps, index) {
  let [first, last] = [index, index];
  while (steps[first - 1]?.step === "win") first--;
  while (steps[last + 1]?.step === "win") last++;
  return steps.slice(first, last + 1).filter(step => step.step === "win");
}

/** @param {Game} game @returns {Frame} */
export function idleFrame(game) {
  return {
    step: null, reason: "", milliseconds: 0, won: 0, stage: "", isFeature: false,
    board: game.board, wins: [], removed: [], banner: null, instant: [], isLast: false,
  };
}

/** @param {Round} round @param {Game} game @param {BoardStep | null} board The board that stands before the round. */
export function framesOf(round, game, board) {
  const titles = new Map(game.stages);
  /** The stages that are open, each with the board from which it was entered. @type {[string, BoardStep | null][]} */
  const open = [];
  /** @type {Frame[]} */
  const frames = [];
  let [frame, rule] = [{ ...idleFrame(game), board }, ""];
  /** @param {Step | null} step @param {string} reason @param {number} milliseconds @param {Partial<Frame>} change */
  const show = (step, reason, milliseconds, change = {}) => {
    const [stage, isFeature] = [open.at(-1)?.[0] ?? frame.stage, open.length > 1];
    frame = { ...frame, step, reason, milliseconds, stage, isFeature, banner: null, removed: [], ...change };
    frames.push(frame);
  };
  round.steps.forEach((step, index) => {
    switch (step.step) {
      case "visit": {
        const title = titles.get(step.stage) ?? step.stage;
        if (open.push([title, frame.board]) > 1) show(step, `${title} starts${rule}.`, 1100, { banner: [title, ""] });
        break;
      }
      case "end": {
        const [title, before] = open[open.length - 1];
        if (open.length > 1) {
          show(step, `${title} has paid ${amount(step.win)} in all.`, 1300, { banner: [title, `${amount(step.win)}×`] });
          frame = { ...frame, board: before, wins: [] };
        }
        open.pop();
        break;
      }
      case "board": {
        const words = { landed: open.length > 1 || step.spin > 1 ? `Spin ${step.spin} lands` : "The reels land", changed: `The board changes${rule}`, refilled: "New symbols fall", held: "These symbols are held", respun: `Respin ${step.spin}` };
        show(step, `${words[step.how]}.`, step.how === "landed" ? 420 + 70 * step.reels.length : 560, { board: step, wins: [] });
        if (step.how !== "changed") rule = "";
        break;
      }
      case "win": {
        const wins = winsAround(round.steps, index);
        show(step, ofWin(step, game), Math.min(650, 1600 / wins.length), { wins });
        break;
      }
      case "remove": show(step, `${counted(step.cells.length, "symbol")} removed.`, 260, { removed: step.cells, wins: [] }); break;
      case "rule": {
        const written = game.rules[step.line];
        const text = written?.includes(step.when ?? "") ? written : step.when;
        rule = `, by the rule on line ${step.line}${text ? ` (${text})` : ""}`;
        break;
      }
      case "pay": {
        const [won, labels] = [frame.won + step.win, step.labels?.join(", ")];
        if (step.win === 0) break;
        if (!step.by_rule) show(step, `The spin wins ${amount(step.win)}.`, 200, { won });
        else show(step, `${amount(step.win)} is paid${labels ? `, including ${labels}` : ""}${rule}.`, 750, { won, banner: [labels ?? "", `+${amount(step.win)}`] });
        break;
      }
      case "decision": show(step, `At ${step.choice}, the choice is ${step.option}.`, 750, { banner: [step.choice, step.option] }); break;
      case "stake": show(step, `${amount(step.bets)} more is staked${rule}.`, 400); break;
      case "discarded": show(step, `A try that paid only ${amount(step.win)} is played again.`, 0); break;
      default: {
        const [reason, milliseconds] = ofInstant(step);
        frame = { ...frame, instant: [...frame.instant, step] };
        if (reason) show(step, reason, milliseconds);
      }
    }
  });
  if (!round.pending) {
    const reason = round.capped ? `The round stops at the max win of ${amount(round.win)}.` : `The round pays ${round.win ? amount(round.win) : "nothing"}.`;
    show(null, reason, round.win ? 350 : 80, { won: round.win, isFeature: false, isLast: true, banner: round.capped ? ["Max win", `${amount(round.win)}×`] : null });
  }
  return frames;
}
