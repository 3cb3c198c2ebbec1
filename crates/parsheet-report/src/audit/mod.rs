//! The sheets that a test lab audits: the game's inputs, and spreadsheet formulas that lead from them to its RTP.
//!
//! They are one more reading of the rules, and share no code with the engines. Each formula carries its own result, so
//! that the workbook shows figures before anything has recalculated it. The engine's figures stand beside them, and
//! stand in as constants for whatever the formulas can't follow.
//!
//! A slot goes from `inputs` and `reels` to the wins of a spin in `lines`, `ways` and `wins`, with `given` for a bought
//! spin. Then `rules` follows a list of rules, `visits`, `lengths` and `hold` a stage, and `round` a mode. Start at `term`
//! and `sheet`, which all of them write with.

mod condition;
mod given;
mod hold;
mod inputs;
mod instant;
mod lengths;
mod limits;
mod line_patterns;
mod lines;
mod reels;
mod round;
mod rules;
mod sheet;
mod slopes;
mod term;
#[cfg(test)]
mod tests;
mod visits;
mod ways;
mod windows;
mod wins;

pub(crate) use sheet::{Content, Sheet};

use crate::number::Style;
use indexmap::{IndexMap, IndexSet};
use parsheet_analysis::{CONFIDENCES, ParSheet};
use parsheet_load::Model;
use parsheet_model::{Game, Slot, StageId, Symbol};
use parsheet_stats::Figure;
use parsheet_stats::significance::z_of;
use std::any::Any;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;
use term::Term;

const RTP: Style = Style::Percent(6);
const INPUTS: &str = "Yellow cells are inputs: change one, and the sheets from here to Returns follow. The other numbers shape those sheets, or have no effect on them as the game stands; change those in the model.";
const RETURNS: &str = "Grey cells are constants that only the engine can work out. They don't follow the inputs, so make the report again to bring them up to date.";
/// One stage or one win rule may add so many cells. More would make a workbook that no one opens.
const MOST_CELLS: usize = 300_000;
/// A longer sum is written in parts.
const MOST_SUMMANDS: usize = 30;

/// The audit sheets of a game.
#[derive(Default)]
pub(crate) struct Formulas {
    pub sheets: Vec<Sheet>,
    /// For each mode, the share of its RTP before the cap that the formulas derive from the inputs alone.
    pub shares: IndexMap<String, f64>,
}

/// The audit sheets of a slot while they are being written, with the cells that later formulas refer to.
struct Audit<'a> {
    /// The slot as the model has it, and as the mode in hand has it.
    usual: &'a Slot,
    slot: &'a Slot,
    mode: &'a str,
    inputs: Sheet,
    strips: Sheet,
    counts: Sheet,
    given: Sheet,
    patterns: Sheet,
    wins: Sheet,
    steps: Sheet,
    lengths: Sheet,
    features: Sheet,
    returns: Sheet,
    /// The cell that holds each symbol's name.
    names: Vec<Term>,
    /// The reel sets of the mode in hand.
    sets: Vec<Rc<reels::ReelSetCells>>,
    /// What [`Audit::once`] has written, by its key.
    known: IndexMap<String, Rc<dyn Any>>,
    /// The inputs that decide which rows there are.
    pinned: IndexSet<usize>,
}

impl Audit<'_> {
    /// Calls `write` only the first time that `key` is asked for, and returns the same cells every time.
    fn once<T: Clone + 'static>(&mut self, key: String, write: impl FnOnce(&mut Self) -> T) -> T {
        if let Some(known) = self.known.get(&key).and_then(|known| known.downcast_ref::<T>()) {
            return known.clone();
        }
        let written = write(self);
        self.known.insert(key, Rc::new(written.clone()));
        written
    }

    fn working_sheets(&mut self) -> [&mut Sheet; 8] {
        let Audit { inputs, counts, given, patterns, wins, steps, lengths, features, .. } = self;
        [inputs, counts, given, patterns, wins, steps, lengths, features]
    }

    /// Keeps what `write` writes only if it succeeds, and within Excel's limits.
    fn attempt<T>(&mut self, write: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (known, pinned) = (self.known.len(), self.pinned.len());
        let marks = self.working_sheets().map(|sheet| (sheet.cells.len(), sheet.row, sheet.open_table.clone()));
        let written = write(self);
        let sheets = self.working_sheets();
        let mut new = sheets.iter().zip(&marks).flat_map(|(sheet, mark)| &sheet.cells[mark.0..]);
        if written.is_some() && new.clone().count() <= MOST_CELLS && new.all(limits::allows) {
            return written;
        }
        for (sheet, (cells, row, table)) in sheets.into_iter().zip(marks) {
            sheet.cells.truncate(cells);
            (sheet.row, sheet.open_table) = (row, table);
        }
        self.known.truncate(known);
        self.pinned.truncate(pinned);
        None
    }

    /// Says that the rows depend on this term's value, so that the inputs which move it must stay as they are.
    fn pin(&mut self, term: &Term) {
        self.pinned.extend(term.slopes.inputs());
    }

    /// Returns a title for a new table. If an earlier one has it, the mode in hand is added.
    fn title(&mut self, title: String) -> String {
        let is_taken = self.known.insert(format!("title {title}"), Rc::new(())).is_some();
        if is_taken { format!("{title}, in mode {}", self.mode) } else { title }
    }

    /// Returns the sum of these terms, as a row of the sheet Steps unless it is just a number or a cell.
    fn total(&mut self, title: &str, name: &str, mut terms: Vec<Term>) -> Term {
        terms.retain(|term| term.text != "0");
        while terms.len() > MOST_SUMMANDS {
            terms = terms
                .chunks(MOST_SUMMANDS)
                .map(|part| self.total(title, &format!("{name}, in part"), part.into()))
                .collect();
        }
        let sum: Term = terms.into_iter().sum();
        if sum.is_simple() {
            return sum;
        }
        self.steps.continue_table(title, rules::COLUMNS).line(name).column = rules::COLUMNS.len() as u16 - 1;
        self.steps.formula(sum, Style::Plain)
    }

    /// Returns a number that stands for all that a stage's formulas depend on, in this version of the slot.
    fn fingerprint(slot: &Slot, id: StageId) -> u64 {
        let stage = &slot.stages[id];
        let of_spin = stage.as_spin().map(|spin| {
            let sets = Vec::from_iter(spin.reels.entries.iter().map(|&set| &slot.reel_sets[set]));
            (sets, Vec::from_iter(spin.wins.iter().map(|&rule| &slot.win_rules[rule])))
        });
        let values =
            slot.values.iter().chain(stage.as_hold().into_iter().flat_map(|hold| &hold.values)).flatten().copied();
        let tables =
            Vec::from_iter(stage.drawn().map(|(_, table)| table).chain(values).map(|table| &slot.tables[table]));
        BuildHasherDefault::<DefaultHasher>::default()
            .hash_one(format!("{stage:?} {of_spin:?} {tables:?} {} {:?}", slot.bet, slot.jackpots))
    }

    /// Returns a key that is the same for a stage in all the modes that have it alike.
    fn stage_key(&mut self, id: StageId) -> u64 {
        self.once(format!("stage {id} {:p}", self.slot), |audit| Audit::fingerprint(audit.slot, id))
    }

    /// Returns the end of a title which says that the mode in hand has a version of its own of this stage, if it has.
    fn own_version(&mut self, id: StageId) -> String {
        let usual = self.once(format!("stage {id} {:p}", self.usual), |audit| Audit::fingerprint(audit.usual, id));
        if usual == self.stage_key(id) { String::new() } else { format!(", as mode {} has it", self.mode) }
    }

    fn names_of(&self, symbols: &[Symbol], joint: &str) -> String {
        symbols.iter().map(|&symbol| self.slot.name(symbol)).collect::<Vec<_>>().join(joint)
    }

    /// Names a class of symbols by its members, or by the other symbols if those are fewer.
    fn class_name(&self, class: &[Symbol]) -> String {
        let others = Vec::from_iter((0..self.slot.symbols.len() as Symbol).filter(|symbol| !class.contains(symbol)));
        match others.len() {
            0 => "any".into(),
            count if count < class.len() => format!("not {}", self.names_of(&others, ", ")),
            _ => self.names_of(class, " or "),
        }
    }
}

fn of_slot(slot: &Slot, sheet: &ParSheet, model: &Model, inputs: Sheet, returns: Sheet) -> Formulas {
    let mut audit = Audit {
        usual: slot,
        slot,
        mode: "",
        inputs,
        strips: Sheet::new(
            "Strips",
            "Yellow cells are inputs. The rows after each strip repeat its start, so that a window can wrap round.",
        ),
        counts: Sheet::new("Counts", "How often each symbol shows, from the strips."),
        given: Sheet::new(
            "Given",
            "The terms of a bought spin, by the count of the symbol that its condition reads. In a row over several reels, the last count stands for all larger ones too.",
        ),
        patterns: Sheet::new(
            "Patterns",
            "Every way in which the reels can win. On a payline, each row pays the best of its candidates.",
        ),
        wins: Sheet::new(
            "Wins",
            "What the win rules pay in one spin, before the stage's multiplier. Each row is its pay times its multiplier times its hits.",
        ),
        steps: Sheet::new(
            "Steps",
            "What the rules pay and play, case by case. Each table is one spin, or one list of rules, from one start.",
        ),
        lengths: Sheet::new("Lengths", "The mean length of a feature whose retriggers stop at a limit."),
        features: Sheet::new("Features", "Triggers, respins and the states of features."),
        returns,
        names: Vec::new(),
        sets: Vec::new(),
        known: IndexMap::new(),
        pinned: IndexSet::new(),
    };
    if !slot.is_custom() {
        audit.write_inputs();
        // The wins of single spins are written even where no round can be followed.
        (0..slot.stages.len()).for_each(|stage| _ = audit.spin_win(stage, None));
    }
    let mut shares = IndexMap::new();
    for (index, mode) in slot.modes.iter().enumerate() {
        let Some(figures) = sheet.analysis.modes.get(&mode.name) else { continue };
        (audit.slot, audit.mode) = (model.slot_of(index).unwrap_or(slot), &mode.name);
        // The formulas take every round to have the same price.
        let uncapped = sheet.uncapped.get(&mode.name).filter(|_| !slot.is_custom() && !slot.has_stakes(mode));
        uncapped.inspect(|_| audit.write_sets());
        shares.insert(mode.name.clone(), audit.returns_of(&audit.slot.modes[index], figures, uncapped));
    }
    audit.number_stops();
    let Audit { mut inputs, strips, counts, given, patterns, wins, steps, lengths, features, returns, pinned, .. } =
        audit;
    inputs.keep_live_inputs(&[&counts, &wins, &returns], &Vec::from_iter(pinned));
    Formulas { sheets: vec![inputs, strips, counts, given, patterns, wins, steps, lengths, features, returns], shares }
}

/// Returns the audit sheets of a game, without those that would be empty. There are none if Excel couldn't open them.
pub(crate) fn formulas(sheet: &ParSheet, model: &Model) -> Formulas {
    let (inputs, returns) = (Sheet::new(sheet::INPUTS, INPUTS), Sheet::new("Returns", RETURNS));
    let mut formulas = match &model.game {
        Game::Instant(game) => instant::sheets(game, sheet, inputs, returns),
        Game::Slot(slot) => of_slot(slot, sheet, model, inputs, returns),
    };
    formulas.sheets.retain(|sheet| !sheet.is_empty());
    if !formulas.sheets.iter().flat_map(|sheet| &sheet.cells).all(limits::allows) {
        formulas.sheets.clear();
        formulas.shares.values_mut().for_each(|share| *share = 0.0);
    }
    formulas
}

/// Writes a row with a formula and the engine's figure beside it, and returns the formula's cell.
fn check(sheet: &mut Sheet, name: &str, live: Term, engine: Option<&Figure>, style: Style) -> Term {
    let cell = sheet.line(name).formula(live, style);
    if let Some(engine) = engine {
        sheet.constant(engine, style);
    }
    cell
}

/// Writes the limits `RTP ± z × deviation / √rounds`, for each confidence level and for 1e3 to 1e8 rounds.
fn confidence_table(sheet: &mut Sheet, mode: &str, rtp: &Term, deviation: &Term) {
    let sides =
        CONFIDENCES.iter().flat_map(|level| ["From", "To"].map(|side| format!("{side}, at {}%", 100.0 * level)));
    sheet.table(format!("RTP limits by the normal formula: {mode}"), ["Rounds".into()].into_iter().chain(sides));
    sheet.line("z");
    let z = CONFIDENCES.map(|level| {
        let z = sheet.formula(Term::of_text(format!("NORMSINV((1+{level})/2)"), z_of(level)), Style::Fixed(6));
        sheet.skip();
        z
    });
    sheet.line("Volatility index");
    let indices = z.map(|z| {
        let index = sheet.formula(z * deviation.clone(), Style::Fixed(4));
        sheet.skip();
        index
    });
    for rounds in (3..=8).map(|power| 10f64.powi(power)) {
        let rounds = sheet.next_row().input(rounds);
        for margin in indices.iter().map(|index| index.clone() / rounds.sqrt()) {
            sheet.formula(rtp.clone() - margin.clone(), Style::Percent(3));
            sheet.formula(rtp.clone() + margin, Style::Percent(3));
        }
    }
}
