//! From visits to a round: each stage's triggers, spins and RTP, and their sum beside the engine's.
//!
//! The stages are taken callers first. Each gets its visits from the mode's entries and from its callers' rules, and the
//! RTP is the sum of what the stages pay in a round, over the cost.

use super::rules::{Arrival, fixed};
use super::visits::Visits;
use super::{Audit, RTP, Term, check, confidence_table};
use crate::number::Style;
use indexmap::IndexMap;
use parsheet_model::Operation::{MinWin, Returns};
use parsheet_model::{Entry, Mode, Ratio, StageId};
use parsheet_stats::{Figure, ModeFigures, StageFigures};

/// The visits that a stage gets in a round.
#[derive(Clone)]
struct Arrivals {
    /// It is `None` if the formulas don't follow some caller.
    known: Option<Vec<Arrival>>,
    /// Whether no constant of the engine has gone into them.
    are_derived: bool,
}

impl Audit<'_> {
    /// Writes a mode's RTP and its limits, and returns the share of its RTP before the cap that the formulas derive. If
    /// `uncapped` is `None`, the RTP is the engine's, as a constant.
    pub fn returns_of(&mut self, mode: &Mode, figures: &ModeFigures, uncapped: Option<&ModeFigures>) -> f64 {
        let (Some(rtp), Some(deviation)) = (&figures.rtp, &figures.std_dev) else { return 0.0 };
        self.returns.table(format!("Mode {}", mode.name), ["Figure", "By the formulas", "By the engine", ""]);
        let is_whole =
            |all: &&ModeFigures| all.stages.values().all(|stage| stage.rtp.is_some() && stage.visits.is_some());
        let removed = figures.rtp_removed_by_cap.as_ref().or(self.slot.max_win.is_none().then_some(rtp));
        let (rtp, share) = match uncapped.filter(is_whole).zip(removed) {
            None => (self.returns.line("RTP").skip().constant(rtp, RTP), Term::number(0)),
            Some((uncapped, removed)) => {
                let (mut sum, derived) = self.stages(mode, uncapped);
                let share = derived.per(&sum);
                if self.slot.max_win.is_some() {
                    sum = check(&mut self.returns, "RTP before the cap", sum, uncapped.rtp.as_ref(), RTP);
                    sum = sum - self.returns.line("RTP that the cap removes").skip().constant(removed, RTP);
                }
                if let Some(added) = &figures.rtp_added_by_rounding {
                    sum = sum + self.returns.line("RTP that rounding adds").skip().constant(added, RTP);
                }
                (check(&mut self.returns, "RTP", sum, Some(rtp), RTP), share)
            }
        };
        let share = self
            .returns
            .line("Share of the RTP before the cap that the formulas derive")
            .formula(share, Style::Percent(2));
        let deviation = self.returns.line("Standard deviation").skip().constant(deviation, Style::Fixed(6));
        confidence_table(&mut self.returns, &mode.name, &rtp, &deviation);
        share.value
    }

    /// Returns the visits with which a mode's entry starts a round, or `None` if its condition can't be followed.
    fn entered(&mut self, entry: &Entry, name: &str, times: Term) -> Option<Arrival> {
        let stage = &self.slot.stages[entry.stage];
        let given = match &entry.given {
            Some(given) => Some(self.condition(entry.stage, given)?),
            None => None,
        };
        let mut input = |what: &str, value: Ratio| (value, self.number(format!("{name}, {what}"), value));
        let spins =
            entry.spins.map(|spins| if given.is_some() { fixed(spins.into()) } else { input("spins", spins.into()) });
        let with = entry.with.iter().map(|&(var, value)| {
            (var, if stage.symbol_vars.contains(&var) { fixed(value) } else { input(&stage.var_names[var], value) })
        });
        let count = stage.as_hold().and_then(|hold| Some((*hold.hold.first()?, 0)));
        Some(Arrival { stage: entry.stage, spins, with: with.collect(), count, given, times })
    }

    /// Writes the rows of each of the mode's stages. Returns the RTP before the cap, and the part of it that is derived.
    fn stages(&mut self, mode: &Mode, uncapped: &ModeFigures) -> (Term, Term) {
        let slot = self.slot;
        let cost = self.number(format!("mode {}, cost in bets", mode.name), mode.cost);
        let mut arrivals = vec![Arrivals { known: Some(Vec::new()), are_derived: true }; slot.stages.len()];
        let names = (1..=mode.entries.entries.len()).map(|number| format!("Entry {number}")).collect();
        let chances = self.chances(format!("Entries of mode {}", mode.name), names, &mode.entries.weights);
        for ((entry, chance), number) in mode.entries.entries.iter().zip(chances).zip(1..) {
            let own = if mode.entries.entries.len() > 1 { format!(", entry {number}") } else { String::new() };
            let (arrival, known) =
                (self.entered(entry, &format!("mode {}{own}", mode.name), chance), &mut arrivals[entry.stage].known);
            *known = known.take().zip(arrival).map(|(known, arrival)| [known, vec![arrival]].concat());
        }
        // An entry of weight 0 counts too, since its weight may be changed.
        let mut order = slot.stages_from(mode.entries.entries.iter().map(|entry| entry.stage));
        // A stage reaches fewer stages than any that plays it, so this puts callers first.
        order.sort_by_key(|&id| std::cmp::Reverse(slot.stages_from([id]).len()));
        let (mut rtp, mut derived, never) = (Term::number(0), Term::number(0), StageFigures::default());
        for id in order {
            let (stage, own) = (&slot.stages[id], arrivals[id].clone());
            let figures = uncapped.stages.get(&stage.name).unwrap_or(&never);
            let are_derived = own.are_derived && own.known.is_some();
            let (win, is_by_formulas, calls) = self.stage(id, mode, figures, own.known);
            let part = check(
                &mut self.returns,
                &format!("{}: RTP", stage.name),
                win / cost.clone(),
                figures.rtp.as_ref(),
                RTP,
            );
            rtp = rtp + part.clone();
            if is_by_formulas && are_derived {
                derived = derived + part;
            }
            for called in stage.calls().map(|call| call.stage) {
                arrivals[called].are_derived &= are_derived;
                arrivals[called].known.take_if(|_| calls.is_none());
            }
            for call in calls.into_iter().flatten() {
                arrivals[call.stage].known.iter_mut().for_each(|known| known.push(call.clone()));
            }
        }
        (rtp, derived)
    }

    /// Returns how a stage's visits start, if all of its callers in this mode start them alike.
    fn usual_arrival(&mut self, id: StageId, mode: &Mode, times: Term) -> Option<Arrival> {
        let (slot, uses) = (self.slot, self.slot.uses_of_mode(mode));
        (!uses.does(MinWin) && !uses.does(Returns) && mode.entries.entries.iter().all(|entry| entry.stage != id))
            .then_some(())?;
        let calls = slot
            .stages_of(mode)
            .into_iter()
            .flat_map(|caller| slot.stages[caller].calls())
            .filter(|call| call.stage == id);
        let spins = calls.map(|call| {
            call.with.is_empty().then(|| {
                call.spins.as_ref().map_or(Some(slot.stages[id].spins.into()), |spins| spins.expr.as_number())
            })?
        });
        let spins: Vec<Ratio> = spins.collect::<Option<_>>()?;
        let first = *spins.first().filter(|&first| spins.iter().all(|other| other == first))?;
        let spins = Some((first, self.number(format!("{}, spins awarded", slot.stages[id].name), first)));
        Some(Arrival { stage: id, spins, with: Vec::new(), count: None, given: None, times })
    }

    /// Writes a stage's rows. Returns what the stage itself pays in a round, in bets, whether formulas give that, and the
    /// visits that it leads to if those are known.
    fn stage(
        &mut self,
        id: StageId,
        mode: &Mode,
        figures: &StageFigures,
        arrivals: Option<Vec<Arrival>>,
    ) -> (Term, bool, Option<Vec<Arrival>>) {
        let (stage, never) = (&self.slot.stages[id], Figure::exact(0.0));
        let (name, engine_visits) =
            (|what: &str| format!("{}: {what}", stage.name), figures.visits.as_ref().unwrap_or(&never));
        let title = format!("A round of mode {}", mode.name);
        let mut alike: IndexMap<String, Vec<Arrival>> = IndexMap::new();
        arrivals.iter().flatten().for_each(|arrival| alike.entry(arrival.key()).or_default().push(arrival.clone()));
        let joined = |alike: Vec<Arrival>| {
            let times = self.total(
                &title,
                &name("triggers that start alike"),
                alike.iter().map(|arrival| arrival.times.clone()).collect(),
            );
            Arrival { times, ..alike[0].clone() }
        };
        let (arrivals, triggers) = match arrivals.and(Some(Vec::from_iter(alike.into_values().map(joined)))) {
            Some(arrivals) => {
                let all = self.total(
                    &title,
                    &name("triggers"),
                    arrivals.iter().map(|arrival| arrival.times.clone()).collect(),
                );
                (
                    Some(arrivals),
                    check(&mut self.returns, &name("triggers per round"), all, Some(engine_visits), Style::Plain),
                )
            }
            None => {
                let triggers =
                    self.returns.line(name("triggers per round")).skip().constant(engine_visits, Style::Plain);
                (self.usual_arrival(id, mode, triggers.clone()).map(|arrival| vec![arrival]), triggers)
            }
        };
        if triggers.value < 1.0 - 1e-12 {
            self.returns.line(name("trigger odds")).formula(Term::number(1).per(&triggers), Style::OneIn);
        }
        let followed = arrivals.filter(|_| stage.min_win.is_none() && stage.custom.is_none()).and_then(|arrivals| {
            self.attempt(|audit| {
                let mut visits = Visits::default();
                match stage.as_hold() {
                    Some(_) => audit.hold_visits(id, &arrivals, &mut visits)?,
                    None => arrivals.iter().try_for_each(|arrival| audit.spin_visits(arrival, &mut visits))?,
                }
                let paid = (!visits.lacks_wins).then(|| audit.total(&title, &name("paid, in bets"), visits.paid));
                Some((audit.total(&title, &name("spins"), visits.spins), paid, visits.calls))
            })
        });
        let (spins, paid, calls) =
            followed.map_or((None, None, None), |(spins, paid, calls)| (Some(spins), paid, Some(calls)));
        if let Some(spins) = spins.filter(|_| stage.as_spin().is_some() && stage.jackpot.is_none()) {
            check(
                &mut self.returns,
                &name("spins per trigger"),
                spins.per(&triggers),
                figures.mean_spins.as_ref(),
                Style::Plain,
            );
        }
        let is_by_formulas = paid.is_some();
        let win = paid.unwrap_or_else(|| {
            let paid = figures.rtp.as_ref().unwrap_or(&never).scaled(mode.cost.to_f64());
            let each = if engine_visits.value > 0.0 { paid.scaled(1.0 / engine_visits.value) } else { never.clone() };
            triggers * self.returns.line(name("own win per trigger, in bets")).skip().constant(&each, Style::Fixed(6))
        });
        (win, is_by_formulas, calls)
    }
}
