//! The sheets that a test lab audits: the game's inputs, and spreadsheet formulas that lead from them to its RTP.
//!
//! They are one more reading of the rules, and share no code with the engines. Each formula carries its own result, so
//! that the workbook shows figures before anything has recalculated it. The engine's figures stand beside them, and
//! stand in as constants for whatever the formulas can't follow.
//!
//! A slot goes from `inputs` and `reels`, through `lines`, `wins`, `rules` and `hold`, to `round`. Start at `term` and
//! `sheet`, which all of them write with.

mod hold;
mod inputs;
mod instant;
mod lines;
mod reels;
mod round;
mod rules;
mod sheet;
mod term;
#[cfg(test)]
mod tests;
mod wins;

pub(crate) use sheet::{Content, Sheet};

use crate::number::Style;
use parsheet_analysis::{CONFIDENCES, ParSheet};
use parsheet_load::Model;
use parsheet_model::Operation::{Cover, CustomCode, MinWin, Nudge, Returns, VaryLanding};
use parsheet_model::{Game, Slot, Symbol, TableId};
use parsheet_stats::Figure;
use parsheet_stats::significance::z_of;
use std::collections::HashMap;
use term::Term;

const RTP: Style = Style::Percent(6);
const INPUTS: &str = "Yellow cells are inputs: change one, and the sheets from here to Returns follow.";
const RETURNS: &str = "Grey cells are constants that only the engine can work out. They don't follow the inputs, so make the report again to bring them up to date.";

/// The audit sheets of a slot while they are being written, with the cells that later formulas refer to.
struct Audit<'a> {
    slot: &'a Slot,
    inputs: Sheet,
    strips: Sheet,
    counts: Sheet,
    patterns: Sheet,
    wins: Sheet,
    features: Sheet,
    returns: Sheet,
    /// The cell that holds the credits in a bet.
    bet: Term,
    /// The cell that holds each symbol's name.
    names: Vec<Term>,
    sets: Vec<reels::ReelSetCells>,
    /// The cells that [`Audit::once`] has written, by their key.
    known: HashMap<String, Vec<Term>>,
    /// The cell that holds the mean of each table of values that has been written.
    means: HashMap<TableId, Term>,
}

impl Audit<'_> {
    /// Calls `write` only the first time that `key` is asked for, and returns the same cells every time.
    fn once(&mut self, key: String, write: impl FnOnce(&mut Self) -> Vec<Term>) -> Vec<Term> {
        if !self.known.contains_key(&key) {
            let cells = write(self);
            self.known.insert(key.clone(), cells);
        }
        self.known[&key].clone()
    }

    fn names_of(&self, symbols: &[Symbol], joint: &str) -> String {
        symbols.iter().map(|&symbol| self.slot.name(symbol)).collect::<Vec<_>>().join(joint)
    }
}

/// Returns the audit sheets of a game, without those that would be empty.
pub(crate) fn sheets(sheet: &ParSheet, model: &Model) -> Vec<Sheet> {
    let (inputs, returns) = (Sheet::new("Inputs", INPUTS), Sheet::new("Returns", RETURNS));
    let mut sheets = match &model.game {
        Game::Instant(game) => instant::sheets(game, sheet, inputs, returns),
        Game::Slot(slot) => {
            let mut audit = Audit {
                slot,
                inputs,
                strips: Sheet::new(
                    "Strips",
                    "Yellow cells are inputs. The rows after each strip repeat its start, so that a window can wrap round.",
                ),
                counts: Sheet::new("Counts", "How often each symbol shows, from the strips."),
                patterns: Sheet::new(
                    "Patterns",
                    "Every way in which a payline can win. Each row pays the best of its candidates.",
                ),
                wins: Sheet::new("Wins", "What the win rules pay in one spin, before the stage's multiplier."),
                features: Sheet::new("Features", "Triggers, retriggers and respins."),
                returns,
                bet: Term::number(1),
                names: Vec::new(),
                sets: Vec::new(),
                known: HashMap::new(),
                means: HashMap::new(),
            };
            if !slot.is_custom() {
                audit.write_inputs();
            }
            for (index, mode) in slot.modes.iter().enumerate() {
                if let Some(figures) = sheet.analysis.modes.get(&mode.name).filter(|_| !slot.has_stakes(mode)) {
                    let has_own_slot = model.mode_slots.get(index).is_some_and(Option::is_some);
                    // These change how often a stage is visited, or on what board, in ways that no formula follows.
                    let unfollowed = [CustomCode, MinWin, VaryLanding, Returns, Nudge, Cover]
                        .iter()
                        .any(|&key| slot.uses_of_mode(mode).does(key));
                    let uncapped = if has_own_slot || unfollowed { None } else { sheet.uncapped.get(&mode.name) };
                    audit.mode(mode, figures, uncapped);
                }
            }
            // The wins of single spins are written even where no round could be followed.
            (0..slot.stages.len()).for_each(|stage| _ = audit.spin_win(stage));
            let Audit { inputs, strips, counts, patterns, wins, features, returns, .. } = audit;
            vec![inputs, strips, counts, patterns, wins, features, returns]
        }
    };
    sheets.retain(|sheet| !sheet.is_empty());
    sheets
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
