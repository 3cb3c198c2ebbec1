//! What each stage needs of its spins, and the mistakes that only the whole slot shows.

use super::reader::{NodeReader, all};
use parsheet_model::{Action, Diagnostic, Expr, Input, Needs, Operation, Reading, Reel, Slot, Stage, nested};

/// Fills in the `needs` of every stage, and runs the checks that need the whole slot.
pub(super) fn find(reader: &NodeReader, slot: &mut Slot) -> Option<()> {
    let needs = all((0..slot.stages.len()).map(|id| of_stage(reader, slot, id)))?;
    slot.stages.iter_mut().zip(needs).for_each(|(stage, needs)| stage.needs = needs);
    all(slot
        .stages
        .iter()
        .map(|stage| refuse_misfits(reader, slot, stage).and(refuse_unfit_reels(reader, slot, stage))))?;
    refuse_stakes_with_state(reader, slot)
}

fn of_stage(reader: &NodeReader, slot: &Slot, id: usize) -> Option<Needs> {
    let stage = &slot.stages[id];
    let entries = slot.modes.iter().flat_map(|mode| &mode.entries.entries).filter(|entry| entry.stage == id);
    let in_force = stage.as_spin().map_or(&[][..], |spin| &spin.wins);
    for formula in stage.formulas().chain(entries.filter_map(|entry| entry.given.as_ref())) {
        for part in formula.expr.parts() {
            match *part {
                Expr::Reading(Reading::Paid(rule) | Reading::Hits(rule)) if !in_force.contains(&rule) => {
                    let message =
                        format!("`{}` is not among the `wins` of `{}`", slot.win_rules[rule].name, stage.name);
                    return reader.error(formula.span, message);
                }
                Expr::Var(var)
                    if var >= stage.var_names.len()
                        && stage.rules().flat_map(|rule| rule.takes()).all(|take| take.taken != var) =>
                {
                    return reader.error(formula.span, "`taken` needs a variable that a `take` of this stage fills");
                }
                _ => {}
            }
        }
    }
    let uses = slot.uses_of_stage(id, &slot.modes);
    Some(Needs {
        hits: uses.reads(Input::Hits),
        paid: uses.reads(Input::Paid),
        landed: uses.reads(Input::Landed),
        history: uses.reads(Input::CellIsNew) || uses.reads(Input::CellIsWinning),
        marks: uses.does(Operation::Mark),
        keeps: uses.does(Operation::Keep),
        holds: [false, true].map(|in_state| {
            stage
                .rules()
                .filter_map(|rule| Some(rule.hold()?.start))
                .find(|&first| (first < slot.state.len()) == in_state)
        }),
        // A visit of no spins finishes on its caller's board too.
        own_start_board: slot.uses_of_rules(id, stage.start.iter().chain(&stage.finish)).changes_cells(),
    })
}

/// Reports a call to a stage that takes cells from the caller's board, if its grid may have no room for them.
///
/// Each cell keeps its reel and row on the called stage's board.
fn refuse_misfits(reader: &NodeReader, slot: &Slot, caller: &Stage) -> Option<()> {
    for call in caller.calls().filter(|_| caller.as_spin().is_none_or(|spin| !slot.is_bonus(spin))) {
        let stage = &slot.stages[call.stage];
        let keeps =
            nested(&stage.start).filter_map(|rule| rule.change()).any(|change| change.keep || change.mark.is_some());
        let fits = stage.grid == caller.grid || stage.grid.is_fixed() && stage.grid.holds(&caller.grid);
        if (stage.as_hold().is_some() || keeps) && !fits {
            let message =
                format!("`{}` takes cells from this board, and its grid may have no room for them", stage.name);
            return reader.report(
                Diagnostic::error(call.span, message)
                    .help("give it this stage's `grid`, or a larger one of fixed heights"),
            );
        }
    }
    Some(())
}

/// Reports a `stake` in a game whose rounds may depend on each other. Each state would have a mean stake of its own.
fn refuse_stakes_with_state(reader: &NodeReader, slot: &Slot) -> Option<()> {
    let mut stakes = slot.stages.iter().flat_map(Stage::rules).filter_map(|rule| rule.stake());
    match stakes.next() {
        Some(stake) if !slot.state.is_empty() || !slot.jackpots.is_empty() => {
            let error = Diagnostic::error(
                stake.span,
                "`stake` doesn't go with `state`, `jackpots` or reels held across rounds",
            );
            reader.report(error.help("give the jackpot a fixed `pay`, or sell the extra play as a mode of its own"))
        }
        _ => Some(()),
    }
}

/// Reports a `nudge` or a `hold` in a stage whose reels can't take it.
fn refuse_unfit_reels(reader: &NodeReader, slot: &Slot, stage: &Stage) -> Option<()> {
    let sets = || stage.as_spin().into_iter().flat_map(|spin| &spin.reels.entries).map(|&set| &slot.reel_sets[set]);
    let has_cells = sets().flat_map(|set| &set.reels).any(|reel| matches!(reel, Reel::Cells(_)));
    for rule in stage.rules() {
        let nudges = rule.actions.iter().any(|action| matches!(action, Action::Nudge(_)));
        let (message, help) = if !nudges && rule.hold().is_none() {
            continue;
        } else if sets().any(|set| set.reels.is_empty()) {
            ("a bonus stage has no reels to nudge or hold", "put this rule in the stage that spins them")
        } else if rule.hold().is_some() && (has_cells || !stage.grid.is_fixed() || sets().any(|set| !set.is_simple())) {
            ("`hold` needs reels of fixed heights, each with a strip of its own", "keep the reel's cells with `keep`")
        } else {
            continue;
        };
        return reader.report(Diagnostic::error(rule.span, message).help(help));
    }
    Some(())
}
