//! The runs that a reconciliation plays, and which figures each of them tests.

use super::claims::{Pointer, RunTests};
use super::coverage::{Checked, CoverageNote};
use super::rounds::{RtpTest, RunTally, is_in_whole_ticks};
use super::{Test, limits, sessions, tables};
use crate::choices::with_strategy;
use crate::engines::play;
use crate::session::play_sessions;
use crate::{Engines, ParSheet, Stream, TestRun};
use parsheet_exact::without_ladders;
use parsheet_model::{Fault, Mode, Slot};
use parsheet_play::Kernels;
use parsheet_play::simulate::{Control, Run, Tally, details_of_rounds};
use parsheet_stats::{DerivedBy, Extent, ModeFigures, StrategyFigures};
use std::collections::HashMap;
use std::sync::Arc;

/// Each further run gets one round for this many of the main run, unless it has a share of its own below.
pub(super) const SIDE_SHARE: u64 = 50;
const PLAIN_SHARE: u64 = 200;
const TABLES_SHARE: u64 = 500;
/// Where each try at a `given` is a whole cascade, the plain player plays few rounds, and gets the features directly.
const PLAIN_SHARE_WITH_TRIES: u64 = 2_000;
pub(super) const FEWEST_ROUNDS: u64 = 10_000;

/// Gives the rounds of a further run: one in `one_in` of the main run's, raised to [`FEWEST_ROUNDS`] as far as the main
/// run has that many.
pub(super) fn share(rounds: u64, one_in: u64) -> u64 {
    (rounds / one_in).max(FEWEST_ROUNDS).min(rounds)
}

/// A reconciliation in progress, which plays the runs and collects their tests.
pub(super) struct Runs<'e, 'a> {
    pub engines: &'e mut Engines<'a>,
    /// A slot to play in place of the one that is solved. Only the unit tests that plant faults give one.
    pub planted: Option<&'e Slot>,
    /// For each mode, how many times as long as its main run the rounds are of which its further runs are shares.
    pub lengthening: HashMap<usize, f64>,
    pub tests: Vec<Test>,
    pub notes: Vec<CoverageNote>,
}

/// One mode of a slot, as it is played.
pub(super) struct PlayedMode<'s> {
    pub index: usize,
    pub slot: &'s Slot,
    pub kernels: Arc<Kernels>,
    pub place: Pointer,
    /// The rounds of which its further runs are shares.
    pub rounds: u64,
}

/// What the runs of one mode contribute to the verdict.
#[derive(Default)]
pub(super) struct Evidence {
    pub rtp_test: Option<RtpTest>,
    /// The name of a stage whose derived figures and simulation both rest on the plain player, if there is one.
    pub read_once: Option<String>,
}

impl<'e> Runs<'e, '_> {
    pub fn in_full(&self, index: usize, rounds: u64) -> u64 {
        (rounds as f64 * self.lengthening[&index]).round() as u64
    }

    pub fn played(&self, index: usize, rounds: u64) -> Option<PlayedMode<'e>> {
        let (slot, kernels) = match self.planted {
            Some(slot) => (slot, Arc::new(Kernels::best(slot))),
            None => (self.engines.model.slot_of(index)?, self.engines.kernels(index).clone()),
        };
        Some(PlayedMode { index, slot, kernels, place: Pointer::of(&["modes", self.engines.name(index)]), rounds })
    }

    /// Sets up a run that has one round for every `one_in` of the main run.
    pub fn run(&self, played: &PlayedMode, stream: Stream, name: &str, one_in: u64) -> (Run, Control) {
        self.engines.run(played.index, stream, name, share(played.rounds, one_in))
    }

    /// Returns the stream of a run that needs independent rounds.
    fn independent<'r>(&self, played: &PlayedMode, run: TestRun<'r>) -> Stream<'r> {
        if self.engines.carries_state(played.index) { Stream::IndependentTest(run) } else { Stream::Test(run) }
    }

    /// Records how the figures under `place` are checked if they have no test, and why.
    pub fn explain(&mut self, place: &Pointer, checked: Checked, reason: &'static str) {
        self.notes.extend(place.pointer().map(|start| (start.to_owned(), checked, reason)));
    }

    /// Makes all the tests of one mode. `tally` is the mode's main run.
    pub fn of_mode(&mut self, index: usize, sheet: &ParSheet, tally: &Tally) -> Result<Evidence, Fault> {
        let (name, cost) = (self.engines.name(index), self.engines.cost(index).to_f64());
        let (figures, played) = (&sheet.analysis.modes[name], self.played(index, self.in_full(index, tally.rounds)));
        if let Some(played) = played.as_ref()
            && self.engines.carries_state(index)
        {
            return self.with_state(played, figures, tally);
        }
        let rounds = RunTally { slot: played.as_ref().map(|played| played.slot), tally, cost };
        let (place, mut tests) = (Pointer::of(&["modes", name]), RunTests::new(name, tally.rounds, &mut self.tests));
        let rtp_test = rounds.test_all(&mut tests, &place, &in_force(&place, figures), figures);
        if let Some(wins) = sheet.volatility.get(name) {
            rounds.test_wins(&mut tests, &Pointer::of(&["volatility", name]), &wins.small_win_share, &wins.median_win);
        }
        self.session(index, sheet, &rounds)?;
        let Some(played) = played else { return Ok(Evidence { rtp_test, read_once: None }) };
        let mode = &played.slot.modes[index];
        self.beside_main_run(&played, mode, name, figures, tally)?;
        self.ladder(&played, figures);
        self.strategies(&played, figures)?;
        Ok(Evidence { rtp_test, read_once: read_once(&played, mode, figures) })
    }

    /// Makes the further runs of a mode whose rounds are independent. `tally` is its run by the kernels.
    pub fn beside_main_run(
        &mut self,
        played: &PlayedMode,
        mode: &Mode,
        name: &str,
        exact: &ModeFigures,
        tally: &Tally,
    ) -> Result<(), Fault> {
        let (slot, cost) = (played.slot, mode.cost.to_f64());
        // Without a kernel, the main run was the plain player's already.
        if slot.stages_of(mode).into_iter().any(|stage| played.kernels.of(stage).is_some()) {
            let (name, stream) = (format!("{name}, plain player"), self.independent(played, TestRun::PlainPlayer));
            let cascades = |stage: usize| slot.stages[stage].as_spin().is_some_and(|spin| spin.cascade.is_some());
            let rounds = match self.in_full(played.index, tally.rounds) {
                rounds if mode.entries.possible().any(|(entry, _)| entry.given.is_some() && cascades(entry.stage)) => {
                    (rounds / PLAIN_SHARE_WITH_TRIES).max(FEWEST_ROUNDS / 10).min(rounds)
                }
                rounds => share(rounds, PLAIN_SHARE),
            };
            let run = self.engines.run(played.index, stream, &name, rounds);
            let plain = play(slot, mode, &Kernels::none(), run)?;
            let rounds = RunTally { slot: Some(slot), tally: &plain, cost };
            let mut tests = RunTests::new(&name, plain.rounds, &mut self.tests);
            rounds.test_all(&mut tests, &Pointer::UNPRINTED, &Pointer::UNPRINTED, exact);
            if exact.distribution.is_none() {
                rounds.test_against_run(&mut tests, tally);
            }
        }
        if self.before_cap(played, mode, name, exact).is_err() {
            let reason = "They are taken before the cap, and without its cap the game can't be played out.";
            self.explain(&played.place.at(&["stages"]), Checked::Untested, reason);
            self.explain(&played.place.at(&["rtp_uncapped"]), Checked::Untested, reason);
        }
        Ok(())
    }

    /// Tests the figures that are taken before the cap, by playing the game without its cap.
    fn before_cap(&mut self, played: &PlayedMode, mode: &Mode, name: &str, exact: &ModeFigures) -> Result<(), Fault> {
        let slot = &Slot { max_win: None, ..played.slot.clone() };
        let claim = played.place.claim("rtp_uncapped", "RTP", &exact.rtp_uncapped);
        if claim.is_some() && exact.rtp_uncapped != exact.rtp {
            let (run, stream) = (format!("{name}, without the cap"), self.independent(played, TestRun::WithoutCap));
            let tally = play(slot, mode, &played.kernels, self.run(played, stream, &run, SIDE_SHARE))?;
            let rounds = RunTally { slot: Some(slot), tally: &tally, cost: mode.cost.to_f64() };
            rounds.rtp(&mut RunTests::new(&run, tally.rounds, &mut self.tests), claim, limits::win_before_cap(exact));
        }
        if tables::has_derived_tables(exact) {
            let name = format!("{name}, tables of the stages");
            let (run, control) = self.run(played, self.independent(played, TestRun::StageTables), &name, TABLES_SHARE);
            let details = details_of_rounds(slot, mode, run, &control)?;
            let mut tests = RunTests::new(&name, details.rounds, &mut self.tests);
            tables::test_tables(&mut tests, &played.place, slot, exact, &details);
        }
        Ok(())
    }

    fn session(&mut self, index: usize, sheet: &ParSheet, main: &RunTally) -> Result<(), Fault> {
        let name = self.engines.name(index);
        let (Some(session), figures) = (sheet.sessions.get(name), &sheet.analysis.modes[name]) else { return Ok(()) };
        let place = Pointer::of(&["sessions", name]);
        if figures.distribution.as_ref().is_some_and(|wins| !is_in_whole_ticks(wins, main.tally.ticks_per_bet)) {
            let reason = "The simulator rounds these wins a little, which could tip a session that ends level.";
            self.explain(&place, Checked::Untested, reason);
            return Ok(());
        }
        if figures.distribution.is_none()
            && session.figures.streak_probability.as_ref().is_none_or(|chance| chance.is_simulated())
        {
            return Ok(());
        }
        let count = share(self.in_full(index, main.tally.rounds), SIDE_SHARE).div_ceil(session.plan.rounds);
        let (played, step) = play_sessions(self.engines, index, &session.plan, None, count)?;
        let rounds = played.len() as u64 * session.plan.rounds;
        let mut tests = RunTests::new(&format!("{name}, sessions"), rounds, &mut self.tests);
        sessions::test_session(&mut tests, &place, session, (&played, step), limits::win(main.slot, figures));
        Ok(())
    }

    /// Tests an RTP, a deviation and a hit rate. `keys` are the JSON keys of the first two.
    pub fn headlines(
        &mut self,
        run: &str,
        rounds: &RunTally,
        place: &Pointer,
        keys: [&str; 2],
        figures: &StrategyFigures,
    ) {
        let mut tests = RunTests::new(run, rounds.tally.rounds, &mut self.tests);
        let win = limits::by_deviation(&figures.rtp, &figures.std_dev, rounds.cost);
        let win = win.and(rounds.slot.map_or(Extent::UNKNOWN, limits::by_cap));
        rounds.rtp(&mut tests, place.claim(keys[0], "RTP", &figures.rtp), win);
        let claim = place.claim(keys[1], "standard deviation", &figures.std_dev);
        rounds.deviation(&mut tests, claim, &figures.rtp, Extent::up_to(win.most.powi(2)));
        rounds.hit_rate(&mut tests, place.claim("hit_rate", "hit rate", &figures.hit_rate));
        rounds.mean_stake(&mut tests, place.claim("mean_stake", "mean stake", &figures.mean_stake));
    }

    /// Tests the figures that the game would have without its multiplier ladders.
    fn ladder(&mut self, played: &PlayedMode, figures: &ModeFigures) {
        let (ladder, place) = (&figures.ladder, played.place.at(&["ladder"]));
        if ladder.rtp_without.as_ref().is_none_or(|rtp| rtp.is_simulated()) {
            return;
        }
        let (flat, mode) = (without_ladders(played.slot), &played.slot.modes[played.index]);
        let (run, stream) = (format!("{}, without ladders", mode.name), Stream::Test(TestRun::WithoutLadders));
        let Ok(tally) = play(&flat, mode, &played.kernels, self.run(played, stream, &run, SIDE_SHARE)) else {
            return self.explain(&place, Checked::Untested, "Without its ladders the game can't be played out.");
        };
        let figures = StrategyFigures {
            rtp: ladder.rtp_without.clone(),
            std_dev: ladder.std_dev_without.clone(),
            ..StrategyFigures::default()
        };
        let rounds = RunTally { slot: Some(&flat), tally: &tally, cost: mode.cost.to_f64() };
        self.headlines(&run, &rounds, &place, ["rtp_without", "std_dev_without"], &figures);
    }

    /// Tests the figures of each strategy other than the one in force.
    fn strategies(&mut self, played: &PlayedMode, figures: &ModeFigures) -> Result<(), Fault> {
        let choices = &figures.choices;
        for (name, figures) in choices.strategies.iter().filter(|(name, _)| Some(*name) != choices.strategy.as_ref()) {
            let model = with_strategy(self.engines, name)?;
            let Some(slot) = model.slot_of(played.index) else { continue };
            let (mode, kernels) = (&slot.modes[played.index], Kernels::best(slot));
            let (run, stream) = (format!("{}, strategy {name}", mode.name), Stream::Test(TestRun::Strategy(name)));
            let tally = play(slot, mode, &kernels, self.run(played, stream, &run, SIDE_SHARE))?;
            let rounds = RunTally { slot: Some(slot), tally: &tally, cost: mode.cost.to_f64() };
            let place = played.place.at(&["choices", "strategies", name]);
            self.headlines(&run, &rounds, &place, ["rtp", "std_dev"], figures);
        }
        Ok(())
    }
}

/// Gives where the sheet repeats a mode's headline figures, as those of the strategy in force.
pub(super) fn in_force(place: &Pointer, figures: &ModeFigures) -> Pointer {
    figures.choices.strategy.as_ref().map_or(Pointer::UNPRINTED, |name| place.at(&["choices", "strategies", name]))
}

/// Gives the name of a stage that is derived and simulated by the same code, if the mode visits one.
pub(super) fn read_once(played: &PlayedMode, mode: &Mode, exact: &ModeFigures) -> Option<String> {
    let is_read_once = |&id: &usize| {
        let stage = exact.extents.as_ref().map(|extents| &extents.stages[id]).filter(|stage| stage.mean_visits != 0.0);
        stage.is_some_and(|stage| match stage.derived_by {
            DerivedBy::ExactEngine => false,
            DerivedBy::PlainSpins => played.kernels.of(id).is_none(),
            DerivedBy::PlainPlayer => true,
        })
    };
    played.slot.stages_of(mode).into_iter().find(is_read_once).map(|id| played.slot.stages[id].name.clone())
}
