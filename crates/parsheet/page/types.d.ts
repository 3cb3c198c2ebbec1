// The JSON that the program gives to the page. Reels, rows and lines count from 1, and amounts are in bets.

interface Cell { symbol: string | null; value?: number; label?: string; size?: number; giant?: number; mark?: number; closed?: boolean }
type Place = [reel: number, row: number];
type Variables = [name: string, value: string | number | null][];
interface BoardStep {
  step: "board"; how: "landed" | "changed" | "refilled" | "held" | "respun";
  spin: number; spins_left: number; reels: Cell[][]; variables?: Variables;
}
interface WinStep {
  step: "win"; rule: string; symbol: string; count: number; line?: number; ways?: number; pay: number; multiplier: number; cells: Place[];
}
type InstantStep =
  | { step: "drop"; path: string; bucket: number }
  | { step: "keno"; picks: number[]; balls: number[]; hits: number[] }
  | { step: "roll"; roll: number; won: boolean }
  | { step: "number"; number: number; of: number }
  | { step: "hazards"; tiles: number[]; of: number }
  | { step: "climb"; number: number; tile?: number; safe: boolean; pay: number }
  | { step: "skip"; card: number }
  | { step: "call"; card: number; button: string; next: number; won: boolean; pay: number }
  | { step: "point"; point: number; target: number };
type Step = BoardStep | WinStep | InstantStep
  | { step: "visit"; stage: string }
  | { step: "remove"; cells: Place[] }
  | { step: "rule"; line: number; when?: string }
  | { step: "pay"; win: number; by_rule: boolean; labels?: string[] }
  | { step: "decision"; choice: string; option: string }
  | { step: "stake"; bets: number }
  | { step: "discarded"; win: number }
  | { step: "end"; stage: string; win: number };
type Kept = Record<string, number | string>;
interface Round {
  mode: string; win: number; capped: boolean; staked?: number; state?: Kept; state_after?: Kept; steps: Step[];
  pending?: { choice: string; options: string[] };
}
interface Found { round: Round; searched: boolean }

interface GameSymbol { name: string; title: string; role: "wild" | "coin" | "special" | "ordinary" | "blank"; picture: string | null }
interface Setting { pays: number[]; rows?: number; tiles?: number; picks?: number; wins_on?: [number, number]; counts?: number[] }
interface Mode { name: string; title: string; cost: number; setting: Setting | null; jumps: { title: string; condition: string }[] }
interface Game {
  name: string; kind: string; symbols: GameSymbol[]; stages: [string, string][]; modes: Mode[]; base: string; board: BoardStep | null;
  /** The text with which each rule starts, by its line in the model. */
  rules: Record<number, string | undefined>;
}

/** Where a player's rounds come from. Without `round`, every decision is the strategy's. */
interface RoundSource {
  next(mode: string, state: Kept): Promise<Round>;
  find(mode: string, condition: string): Promise<Found | null>;
  round?(mode: string, state: Kept, picks: number[]): Promise<Round>;
  decide?(round: Round, option: string): Promise<Round>;
}

/** What the player shows at one step of a round. */
interface Frame {
  step: Step | null; reason: string; milliseconds: number; won: number; stage: string; isFeature: boolean;
  board: BoardStep | null; wins: WinStep[]; removed: Place[]; banner: [string, string] | null; instant: InstantStep[]; isLast: boolean;
}

interface SharedRun { mode: string; held: { rounds: number; rtp_of_rounds: number }; rounds: string; chosen: Record<string, Found> }
interface Shared { identity: { model_hash: string; version: string; variant?: string; strategy?: string }; game: Game; runs: SharedRun[] }

interface View { mode: string | null; variant: string | null; strategy: string | null }
interface Headline { name: string; value: string; error: string | null; method: string; change: string | null }
interface Figures {
  mode: string; headlines: Headline[]; are_headlines_old: boolean; are_targets_old: boolean; work: string | null; mistake: string | null;
  targets: { name: string; value: string; range: string; outcome: "met" | "missed" | "undecided" }[];
  findings: { message: string; help: string; file: string; line: number }[];
}
interface State {
  version: string; file: string; view: View; mistake: string | null; unsaved: string[]; conflicts: string[];
  can_undo: boolean; can_redo: boolean; current: number | null; baseline: number | null; is_pinned: boolean;
  history: { id: number; origin: string; summary: string | null; is_saved: boolean }[];
  figures: Figures; parts: Record<string, string>;
  tuning: { is_running: boolean; milestones: [string, number, number][]; mistake: string | null; is_met: boolean } | null;
}
interface Table {
  title: string; kind: string; name: string; columns: string[]; can_grow: boolean[];
  rows: { title: string; cells: ({ text: string; is_fixed: boolean } | null)[] }[];
}
interface Design {
  id: number; name: string; variant: string | null; variants: string[]; strategies: string[]; modes: [string, string][];
  tables: Table[]; game: Game | null; unplayable: string | null;
}
interface Worth {
  design: number; view: View; before_cap?: boolean; refusal?: string;
  pays: [rule: string, symbol: string, count: number, points: string][];
  stops: [set: string, symbol: string, points: (string | null)[]][];
}
type CellChange = [row: number, column: number, texts: string[]];
