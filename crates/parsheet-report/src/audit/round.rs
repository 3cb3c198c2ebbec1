//! From spins to a round: each stage's visits, spins and RTP, and their sum beside the engine's.
//!
//! The stages are taken callers first, and every quantity is a mean per round:
//!
//! ```text
//! visits(stage) = its chance as the mode's entry + Σ over its callers of spins(caller) × calls per spin
//! spins(stage)  = spins awarded / (1 − spins added per spin)
//! RTP           = Σ over the stages of spins(stage) × win per spin / cost
//! ```
//!
//! A hold and win stage gets its win from the chain in `hold.rs` instead.

use super::rules::{CountScope, RuleEffect, is_fixed};
use super::{Audit, RTP, Term, check, confidence_table};
use crate::number::Style;
use parsheet_model::{Mode, StageId};
use parsheet_stats::{Figure, ModeFigures, StageFigures};

/// The visits that a stage gets in a round, on average, and the spins that they are awarded at their start.
#[derive(Clone)]
struct Arrivals {
    visits: Term,
    spins: Term,
    /// For hold and win, the visits by their starting board: the one held symbol that can show, its count, and the
    /// visits that start so. It is `None` if the starting boards aren't known.
    starts: Option<Vec<(u8, u32, Term)>>,
}

impl Audit<'_> {
    /// Writes a mode's RTP and its limits. If `uncapped` is `None`, the RTP is the engine's, as a constant.
    pub fn mode(&mut self, mode: &Mode, figures: &ModeFigures, uncapped: Option<&ModeFigures>) {
        let (Some(rtp), Some(deviation)) = (&figures.rtp, &figures.std_dev) else { return };
        self.returns.table(format!("Mode {}", mode.name), ["Figure", "By the formulas", "By the engine", ""]);
        let is_whole =
            |all: &&ModeFigures| all.stages.values().all(|stage| stage.rtp.is_some() && stage.visits.is_some());
        let rtp = match uncapped
            .filter(is_whole)
            .zip(figures.rtp_removed_by_cap.as_ref().or(self.slot.max_win.is_none().then_some(rtp)))
        {
            None => self.returns.line("RTP").skip().constant(rtp, RTP),
            Some((uncapped, removed)) => {
                let mut sum = self.stages(mode, uncapped);
                if self.slot.max_win.is_some() {
                    sum = check(&mut self.returns, "RTP before the cap", sum, uncapped.rtp.as_ref(), RTP);
                    sum = sum - self.returns.line("RTP that the cap removes").skip().constant(removed, RTP);
                }
                if let Some(added) = &figures.rtp_added_by_rounding {
                    sum = sum + self.returns.line("RTP that rounding adds").skip().constant(added, RTP);
                }
                check(&mut self.returns, "RTP", sum, Some(rtp), RTP)
            }
        };
        let deviation = self.returns.line("Standard deviation").skip().constant(deviation, Style::Fixed(6));
        confidence_table(&mut self.returns, &mode.name, &rtp, &deviation);
    }

    /// Writes the rows of each of the mode's stages, and returns the RTP before the cap.
    fn stages(&mut self, mode: &Mode, uncapped: &ModeFigures) -> Term {
        let (slot, zero) = (self.slot, Term::number(0));
        let cost = self.number(format!("Cost of mode {}, in bets", mode.name), mode.cost.to_f64());
        let mut arrivals = vec![
            Some(Arrivals { visits: zero.clone(), spins: zero.clone(), starts: Some(Vec::new()) });
            slot.stages.len()
        ];
        let names = (1..=mode.entries.entries.len()).map(|number| format!("Entry {number}")).collect();
        for (entry, chance) in mode.entries.entries.iter().zip(self.chances(
            format!("Entries of mode {}", mode.name),
            names,
            &mode.entries.weights,
        )) {
            let (to, spins) = (arrivals[entry.stage].take(), entry.spins.unwrap_or(slot.stages[entry.stage].spins));
            arrivals[entry.stage] = to.map(|to| Arrivals {
                visits: to.visits + chance.clone(),
                spins: to.spins + chance * Term::number(spins),
                starts: None,
            });
        }
        let mut order = slot.stages_of(mode);
        // A stage reaches fewer stages than any that plays it, so this puts callers first.
        order.sort_by_key(|&id| std::cmp::Reverse(slot.stages_from([id]).len()));
        let mut rtp = zero;
        for id in order {
            let (stage, figures) = (&slot.stages[id], &uncapped.stages[&slot.stages[id].name]);
            let given =
                mode.entries.entries.iter().filter(|entry| entry.stage == id).find_map(|entry| entry.given.as_ref());
            let is_one_spin = mode.entries.only().is_some_and(|entry| entry.spins.unwrap_or(stage.spins) == 1)
                && stage.retrigger().is_none();
            let effects = (given.is_none() || is_one_spin)
                .then(|| self.effects(id, given.map(|given| (given, &*mode.name))))
                .flatten();
            let (spins, win) = self.stage(id, mode, figures, arrivals[id].take(), effects.as_deref(), given.is_some());
            rtp = rtp
                + check(
                    &mut self.returns,
                    &format!("{}: RTP", stage.name),
                    win / cost.clone(),
                    figures.rtp.as_ref(),
                    RTP,
                );
            let Some((effects, spins)) = effects.zip(spins) else {
                stage.calls().for_each(|call| arrivals[call.stage] = None);
                continue;
            };
            for effect in effects {
                let Some((callee, visits, awarded)) = effect.call.clone() else { continue };
                let starts = self.starts(id, callee, &effect).map(|starts| {
                    starts.into_iter().map(|(symbol, count, chance)| (symbol, count, spins.clone() * chance))
                });
                arrivals[callee] = arrivals[callee].take().map(|to| Arrivals {
                    visits: to.visits + spins.clone() * visits,
                    spins: to.spins + spins.clone() * awarded,
                    starts: to.starts.zip(starts).map(|(known, more)| known.into_iter().chain(more).collect()),
                });
            }
        }
        rtp
    }

    /// Returns the chance per spin that a rule starts `callee` with each number of held cells. That is known only if
    /// the rule counts the one held symbol that the caller's reels have.
    fn starts(&self, caller: StageId, callee: StageId, effect: &RuleEffect) -> Option<Vec<(u8, u32, Term)>> {
        let (slot, symbol) = (self.slot, effect.symbol?);
        let (hold, sets) = (slot.stages[callee].as_hold()?, &slot.stages[caller].as_spin()?.reels.entries);
        let mut shown = sets.iter().flat_map(|&set| &slot.reel_sets[set].reels).flat_map(|reel| reel.symbols());
        let is_only = hold.hold.contains(&symbol) && shown.all(|other| other == symbol || !hold.hold.contains(&other));
        is_only.then(|| effect.by_count.iter().map(|(count, chance)| (symbol, *count, chance.clone())).collect())
    }

    /// Writes a stage's rows. Returns its spins per round, if they are known, and what the stage itself pays in a
    /// round, in bets. `is_given` says that the mode enters it on a conditioned spin.
    fn stage(
        &mut self,
        id: StageId,
        mode: &Mode,
        figures: &StageFigures,
        arrivals: Option<Arrivals>,
        effects: Option<&[RuleEffect]>,
        is_given: bool,
    ) -> (Option<Term>, Term) {
        let (slot, stage, never) = (self.slot, &self.slot.stages[id], Figure::exact(0.0));
        let (name, engine_visits) =
            (|what: &str| format!("{}: {what}", stage.name), figures.visits.as_ref().unwrap_or(&never));
        let visits = match &arrivals {
            Some(arrivals) => check(
                &mut self.returns,
                &name("visits per round"),
                arrivals.visits.clone(),
                Some(engine_visits),
                Style::Plain,
            ),
            None => self.returns.line(name("visits per round")).skip().constant(engine_visits, Style::Plain),
        };
        if visits.value < 1.0 {
            self.returns.line(name("trigger odds")).formula(Term::number(1).per(&visits), Style::OneIn);
        }
        let awarded = if stage.max_spins.is_none() { arrivals.as_ref().map(|to| to.spins.clone()) } else { None };
        let is_steady = stage.rules().all(|rule| rule.add_spins().is_none() && !rule.ends());
        let added = effects
            .map(|effects| effects.iter().map(|effect| effect.added.clone()).sum())
            .or(is_steady.then(|| Term::number(0)));
        // Each spin adds `added` more on average, and so does each of those, which makes a geometric series.
        let spins = match awarded.zip(added) {
            _ if stage.as_spin().is_none() => None,
            Some((awarded, added)) => {
                let mean = check(
                    &mut self.returns,
                    &name("spins per visit"),
                    (awarded / (Term::number(1) - added)).per(&visits),
                    figures.mean_spins.as_ref(),
                    Style::Plain,
                );
                Some(visits.clone() * mean)
            }
            None => figures.mean_spins.as_ref().map(|mean| {
                visits.clone() * self.returns.line(name("spins per visit")).skip().constant(mean, Style::Plain)
            }),
        };
        let by_rules = effects
            .map(|effects| effects.iter().map(|effect| effect.paid.clone()).sum())
            .or(stage.rules().all(|rule| rule.pay().is_none()).then(|| Term::number(0)));
        let per_spin = self.multiplier(id).zip(by_rules).and_then(|(multiplier, by_rules)| {
            let [multiplied, flat] = if is_given { None } else { self.spin_win(id) }?;
            Some(multiplied * multiplier + flat + by_rules)
        });
        let win = match per_spin.zip(spins.clone()) {
            Some((per_spin, spins)) => {
                Some(spins * self.returns.line(name("bets per spin")).formula(per_spin, Style::Fixed(6)))
            }
            None => arrivals.and_then(|arrivals| self.hold(id, &mode.name, &arrivals.starts?)),
        };
        let win = if slot.stages[id].jackpot.is_none() { win } else { None };
        let win = win.unwrap_or_else(|| {
            let paid = figures.rtp.as_ref().unwrap_or(&never).scaled(mode.cost.to_f64());
            let per_visit =
                if engine_visits.value > 0.0 { paid.scaled(1.0 / engine_visits.value) } else { never.clone() };
            visits
                * self.returns.line(name("its own win per visit, in bets")).skip().constant(&per_visit, Style::Fixed(6))
        });
        (spins, win)
    }

    /// Returns the stage's multiplier, or `None` unless it is the same in every spin and the wins are credited.
    fn multiplier(&mut self, id: StageId) -> Option<Term> {
        let stage = &self.slot.stages[id];
        let Some(formula) = &stage.as_spin().filter(|spin| spin.credit_wins)?.multiplier else {
            return Some(Term::number(1));
        };
        formula.expr.parts().all(|part| is_fixed(self.slot, id, part)).then_some(())?;
        let value = formula.value(&CountScope { vars: &stage.vars, number: 0 }).ok()?;
        Some(self.number(format!("Multiplier of {}", stage.name), value.to_f64()))
    }
}
