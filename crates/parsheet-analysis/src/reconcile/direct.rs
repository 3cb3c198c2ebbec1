//! The runs that enter each feature directly, through made-up modes.

use super::claims::{Pointer, RunTests};
use super::rounds::RunTally;
use super::runs::{FEWEST_ROUNDS, PlayedMode, Runs, share};
use crate::Stream;
use crate::engines::play;
use parsheet_exact::Wanted;
use parsheet_model::{Entry, Expr, Fault, Mode, Ratio, Rule, Slot, Table, nested};
use parsheet_play::Kernels;
use parsheet_play::simulate::Tally;

/// At most this many features are entered.
const MOST: usize = 8;
/// A feature gets one round for so many of the longest run: by the kernels, and by the plain player.
const DIRECT_SHARE: u64 = 200;
const PLAIN_FEATURE_SHARE: u64 = 10_000;

fn reads_board(rule: &Rule) -> bool {
    rule.cells.is_some()
        || rule.play().is_some()
        || rule.formulas().any(|formula| formula.expr.parts().any(Expr::reads_board))
}

/// Returns the name of each feature that can be entered directly, and a mode that enters it. Each comes with the most
/// rounds that it can afford, since a rare trigger takes many tries.
fn entrances<'s>(slot: &'s Slot, modes: &[usize], tallies: &[Tally]) -> Vec<(&'s str, Mode, u64)> {
    let mut entrances: Vec<(&str, Mode, u64)> = Vec::new();
    let callers = slot.stages_from(modes.iter().flat_map(|&mode| slot.stages_of(&slot.modes[mode])));
    for (id, caller) in callers.into_iter().map(|id| (id, &slot.stages[id])) {
        for (rule, call) in caller.rules().filter_map(|rule| Some((rule, rule.play()?))) {
            let feature = &slot.stages[call.stage];
            let after_spin = caller.as_spin().is_some() && caller.each_spin.iter().any(|other| other.span == rule.span);
            let is_constant = call
                .spins
                .iter()
                .chain(call.with.iter().map(|(_, value)| value))
                .all(|value| value.expr.as_number().is_some());
            let (entry, affordable) = if feature.jackpot.is_some() {
                continue;
            } else if feature.as_spin().is_some() && is_constant && !nested(&feature.start).any(reads_board) {
                let spins =
                    call.spins.as_ref().and_then(|spins| spins.expr.as_number()).map(|spins| spins.floor() as u32);
                let with = call.with.iter().filter_map(|(var, value)| Some((*var, value.expr.as_number()?))).collect();
                (Entry { stage: call.stage, spins, with, given: None }, u64::MAX)
            } else if after_spin {
                // The feature needs its trigger's board, so that spin is drawn from those that lead to it.
                let natural =
                    tallies.iter().map(|tally| tally.stages[call.stage].rounds).filter(|&seen| seen > 0).min();
                (Entry { stage: id, spins: Some(1), with: Vec::new(), given: rule.when.clone() }, natural.unwrap_or(0))
            } else {
                continue;
            };
            if entrances.len() < MOST && entrances.iter().all(|(known, ..)| *known != feature.name) {
                let (name, entries) = (format!("{} entered directly", feature.name), Table::certain(entry));
                let mode = Mode { name, span: call.span, cost: Ratio::ONE, entries, fresh: true };
                entrances.push((&feature.name, mode, affordable));
            }
        }
    }
    entrances
}

impl Runs<'_, '_> {
    /// Plays each feature as if it had been bought, since natural rounds test a rare feature only thinly.
    pub fn enter_features(&mut self, modes: &[usize], tallies: &[Tally]) -> Result<(), Fault> {
        // The features are entered on the first slot only, since a mode's own differs just in its numbers.
        let first = modes.iter().copied().min_by_key(|&mode| self.engines.slot_number(mode));
        let rounds =
            modes.iter().zip(tallies).map(|(&mode, tally)| self.in_full(mode, tally.rounds)).max().unwrap_or(0);
        let Some(played) = first.and_then(|index| self.played(index, rounds)) else { return Ok(()) };
        for (feature, mode, affordable) in entrances(played.slot, modes, tallies) {
            // Out of its context, a rule's condition may be one that can't hold, and a feature may come to a mistake.
            let Ok(solved) = self.engines.solve(played.index, std::slice::from_ref(&mode), Wanted::Everything) else {
                continue;
            };
            let (rounds, id) = (
                share(rounds, DIRECT_SHARE).min(affordable),
                played.slot.stages.iter().position(|stage| stage.name == feature),
            );
            let buys_it = |(&other, tally): (&usize, &Tally)| {
                let is_alike = self.engines.slot_number(other) == self.engines.slot_number(played.index);
                is_alike
                    && self.engines.is_bought(other)
                    && id.is_some_and(|id| tally.stages[id].rounds >= rounds.max(tally.rounds))
            };
            if solved[0].rtp.is_none() {
                self.feature_by_both_players(&played, feature, &mode);
            } else if rounds > 0 && !modes.iter().zip(tallies).any(buys_it) {
                let run = self.engines.run(played.index, Stream::Feature(feature), &mode.name, rounds);
                let tally = play(played.slot, &mode, &played.kernels, run)?;
                let mut tests = RunTests::new(&mode.name, tally.rounds, &mut self.tests);
                let rounds = RunTally { slot: Some(played.slot), tally: &tally, cost: 1.0 };
                rounds.test_all(&mut tests, &Pointer::UNPRINTED, &Pointer::UNPRINTED, &solved[0]);
            }
        }
        Ok(())
    }

    /// Holds the plain player against the kernels, on a feature that has no derived figures and needs no trigger's board.
    fn feature_by_both_players(&mut self, played: &PlayedMode, feature: &str, mode: &Mode) {
        let (slot, rounds, name) =
            (played.slot, played.rounds / PLAIN_FEATURE_SHARE, format!("{}, plain player", mode.name));
        let has_kernel =
            mode.entries.only().is_some_and(|entry| entry.given.is_none() && played.kernels.of(entry.stage).is_some());
        let run = |stream: Stream, rounds: u64| self.engines.run(played.index, stream, &name, rounds);
        if has_kernel
            && rounds >= FEWEST_ROUNDS / 100
            && let Ok(fast) = play(slot, mode, &played.kernels, run(Stream::Feature(feature), 10 * rounds))
            && let Ok(plain) = play(slot, mode, &Kernels::none(), run(Stream::PlainFeature(feature), rounds))
        {
            let mut tests = RunTests::new(&name, plain.rounds, &mut self.tests);
            RunTally { slot: Some(slot), tally: &plain, cost: 1.0 }.test_against_run(&mut tests, &fast);
        }
    }
}
