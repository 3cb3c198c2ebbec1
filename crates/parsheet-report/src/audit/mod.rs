//! The sheets that a lab audits: the game's inputs, and formulas that lead from them to its RTP.
//!
//! This is one more reading of the rules, and shares no code with the engines. Each formula carries its own result, so
//! that the workbook shows figures before anything has recalculated it, and the engine's stand beside them.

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
use parsheet_design::{CONFIDENCES, ParSheet};
use parsheet_model::{Game, Model, Slot, Symbol, TableId};
use parsheet_stats::Figure;
use parsheet_stats::significance::z_of;
use std::collections::HashMap;
use term::Term;

const RTP: Style = Style::Percent(6);
const INPUTS: &str = "Yellow cells are inputs: change one, and the sheets from here to Returns follow.";
const RETURNS: &str = "Grey cells are constants that only the engine can work out. They don't follow the inputs, so make the report again to bring them up to date.";

/// The sheets of a slot as they are written, with the cells that later formulas refer to.
struct Audit<'a> {
    slot: &'a Slot,
    inputs: Sheet,
    strips: Sheet,
    counts: Sheet,
    patterns: Sheet,
    wins: Sheet,
    features: Sheet,
    returns: Sheet,
    bet: Term,
    /// By symbol: its name.
    names: Vec<Term>,
    sets: Vec<reels::Set>,
    /// Those that are known by a description.
    known: HashMap<String, Vec<Term>>,
    means: HashMap<TableId, Term>,
}

impl Audit<'_> {
    /// Writes something only the first time that it is needed.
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
                if let Some(figures) = sheet.analysis.modes.get(&mode.name) {
                    let has_own_slot = model.mode_slots.get(index).is_some_and(Option::is_some);
                    audit.mode(
                        mode,
                        figures,
                        sheet.uncapped.get(&mode.name).filter(|_| !has_own_slot && !slot.is_custom()),
                    );
                }
            }
            // Where no round could be followed, the spins still can.
            (0..slot.stages.len()).for_each(|stage| _ = audit.spin_win(stage));
            let Audit { inputs, strips, counts, patterns, wins, features, returns, .. } = audit;
            vec![inputs, strips, counts, patterns, wins, features, returns]
        }
    };
    sheets.retain(|sheet| !sheet.is_empty());
    sheets
}

/// The formulas' figure beside the engine's.
fn check(sheet: &mut Sheet, name: &str, live: Term, engine: Option<&Figure>, style: Style) -> Term {
    let cell = sheet.line(name).formula(live, style);
    if let Some(engine) = engine {
        sheet.constant(engine, style);
    }
    cell
}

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
