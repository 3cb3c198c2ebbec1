//! The runs of a mode whose rounds depend on those before them.

use super::claims::{Pointer, RunTests, Share, ends};
use super::coverage::Checked;
use super::limits;
use super::rounds::RunTally;
use super::runs::{Evidence, PlayedMode, Runs, SIDE_SHARE, in_force, read_once, share};
use crate::engines::play;
use crate::{Stream, TestRun};
use parsheet_exact::Wanted;
use parsheet_model::{Fault, Mode, Ratio};
use parsheet_play::simulate::Tally;
use parsheet_play::{Player, Rng};
use parsheet_stats::significance::student;
use parsheet_stats::{Extent, ModeFigures, StrategyFigures};

/// The run of independent rounds gets one round for this many of the main run.
const INDEPENDENT_SHARE: u64 = 4;
/// A test of rounds in sequence needs this many rounds for the players' means to be near normal.
const FEWEST_IN_SEQUENCE: f64 = 100_000.0;
/// For the same reason, it needs each pot to be won this often on average.
const FEWEST_WINS_OF_POT: f64 = 2_000.0;
const FEWEST_ROUNDS_OF_STATE: u64 = 100;

impl Runs<'_, '_> {
    /// Tests a mode that carries state. `figures` are those of the sheet, and `tally` is the main run.
    pub(super) fn with_state(
        &mut self,
        played: &PlayedMode,
        figures: &ModeFigures,
        tally: &Tally,
    ) -> Result<Evidence, Fault> {
        let (slot, place, own_mode) = (played.slot, &played.place, &played.slot.modes[played.index]);
        self.in_sequence(played, figures, tally);
        // The sharper tests need independent rounds.
        let control = &self.engines.settings.control;
        let mode = self.engines.exact(played.index).independent_rounds(own_mode, control)?;
        let exact = &self.engines.solve(played.index, std::slice::from_ref(&mode), Wanted::Everything)?[0];
        let (run, cost) = (format!("{}, independent rounds", mode.name), mode.cost.to_f64());
        let stream = Stream::IndependentTest(TestRun::Kernels);
        let tally = play(slot, &mode, &played.kernels, self.run(played, stream, &run, INDEPENDENT_SHARE))?;
        let (rounds, mut tests) =
            (RunTally { slot: Some(slot), tally: &tally, cost }, RunTests::new(&run, tally.rounds, &mut self.tests));
        let rtp_test = rounds.test_all(&mut tests, place, &in_force(place, figures), exact);
        let wins = exact.distribution.as_ref().and_then(parsheet_stats::Distribution::wins_only);
        let [small, median] =
            [wins.as_ref().and_then(|wins| wins.below(cost)), wins.and_then(|wins| wins.quantile(0.5))]
                .map(|value| value.map(parsheet_stats::Figure::exact));
        rounds.test_wins(&mut tests, &Pointer::of(&["volatility", &mode.name]), &small, &median);
        self.beside_main_run(played, &mode, &run, exact, &tally)?;
        self.after_reset(played, figures)?;
        self.each_state(played, figures, limits::win(Some(slot), exact))?;
        self.shares_of_states(played, &mode, figures)?;

        let reason = "The game has state, and other strategies and the game without ladders aren't played for it.";
        self.explain(&place.at(&["ladder"]), Checked::Untested, reason);
        let others = figures.choices.strategies.keys().filter(|name| Some(*name) != figures.choices.strategy.as_ref());
        others.for_each(|name| self.explain(&place.at(&["choices", "strategies", name]), Checked::Untested, reason));
        if slot.jackpots.iter().any(|jackpot| jackpot.grows()) {
            let reason = "They are tested with every pot at its seed, and the contributions are then added.";
            self.explain(place, Checked::WorkedOut, reason);
        }
        Ok(Evidence { rtp_test, read_once: read_once(played, &mode, exact) })
    }

    /// Tests the RTP against the main run. Rounds in sequence aren't independent, so the test goes by the spread
    /// between the players.
    fn in_sequence(&mut self, played: &PlayedMode, exact: &ModeFigures, tally: &Tally) -> Option<()> {
        let (slot, mode, rounds) = (played.slot, &played.slot.modes[played.index], tally.rounds as f64);
        let mut pots = slot.jackpots.iter().filter_map(|jackpot| exact.stages.get(&slot.stages[jackpot.stage].name));
        let are_full =
            pots.all(|pot| pot.visits.as_ref().is_some_and(|visits| visits.value * rounds >= FEWEST_WINS_OF_POT));
        let is_testable = are_full && rounds >= FEWEST_IN_SEQUENCE && tally.trajectories.len() > 1;
        let claim = if is_testable { played.place.claim("rtp", "RTP", &exact.rtp)? } else { return None };
        let seen = tally.slot_figures(slot, mode).rtp?;
        // A sample that has missed the rare wins understates its own error.
        let deviation = [&exact.std_dev, &exact.state.reset_std_dev].into_iter().flatten().map(|figure| ends(figure).1);
        let error = seen.error().max(deviation.reduce(f64::max)? / rounds.sqrt());
        let rounding = if slot.amounts_are_whole { 0.0 } else { 1.0 / (slot.ticks as f64 * mode.cost.to_f64()) };
        let (low, high) = claim.ends();
        let difference = seen.value - seen.value.clamp(low - rounding, high + rounding);
        let p_value = student(difference, error, tally.trajectories.len() - 1);
        RunTests::new(&mode.name, tally.rounds, &mut self.tests).add(claim, seen.value, p_value);
        Some(())
    }

    /// Tests the RTP and the deviation of a round that starts from a reset.
    fn after_reset(&mut self, played: &PlayedMode, figures: &ModeFigures) -> Result<(), Fault> {
        let (state, mode) = (&figures.state, played.slot.modes[played.index].at_reset());
        if state.reset_rtp.as_ref().is_some_and(|rtp| !rtp.is_simulated()) {
            let run = format!("{}, rounds from a reset", mode.name);
            let stream = Stream::Test(TestRun::FromReset);
            let tally = play(played.slot, &mode, &played.kernels, self.run(played, stream, &run, SIDE_SHARE))?;
            let figures = StrategyFigures {
                rtp: state.reset_rtp.clone(),
                std_dev: state.reset_std_dev.clone(),
                ..StrategyFigures::default()
            };
            let rounds = RunTally { slot: Some(played.slot), tally: &tally, cost: mode.cost.to_f64() };
            self.headlines(&run, &rounds, &played.place.at(&["state"]), ["reset_rtp", "reset_std_dev"], &figures);
        }
        Ok(())
    }

    /// Tests the RTP from each state. `win` holds the limits of a round's win in the long run.
    fn each_state(&mut self, played: &PlayedMode, figures: &ModeFigures, win: Extent) -> Result<(), Fault> {
        let (slot, mode, rows) = (played.slot, &played.slot.modes[played.index], &figures.state.states);
        let run = format!("{}, rounds from each state", mode.name);
        let count = (share(played.rounds, SIDE_SHARE) / rows.len().max(1) as u64)
            .max(FEWEST_ROUNDS_OF_STATE)
            .min(played.rounds);
        for (at, row) in rows.iter().enumerate() {
            let (words, stream) = (describe(&row.state), Stream::Test(TestRun::FromState(&row.state)));
            let from_state = self.engines.run(played.index, stream, &format!("{run}: {words}"), count);
            let tally = play(slot, &mode.in_state(&exact_state(&row.values)), &played.kernels, from_state)?;
            // A state's rounds are their share of all rounds, and so they can't have more than all of the mean square.
            let as_part = Extent::new(win.most, win.mean_square / ends(&row.share).0);
            let extent = if row.share.value > 0.0 { as_part } else { Extent::UNKNOWN }.and(limits::by_cap(slot));
            let claim =
                played.place.at(&["state"]).row("states", at).claim("rtp", format!("RTP from {words}"), &row.rtp);
            let rounds = RunTally { slot: Some(slot), tally: &tally, cost: mode.cost.to_f64() };
            rounds.rtp(&mut RunTests::new(&run, tally.rounds, &mut self.tests), claim, extent);
        }
        Ok(())
    }

    /// Tests the long-run share of each state. Those shares are the only ones that a round leaves as they were. `mode`
    /// starts its rounds by them, so its rounds must end by them too.
    fn shares_of_states(&mut self, played: &PlayedMode, mode: &Mode, figures: &ModeFigures) -> Result<(), Fault> {
        let (rows, name) = (&figures.state.states, format!("{}, states after a round", mode.name));
        let (run, control) = self.run(played, Stream::Test(TestRun::StatesAfterRound), &name, SIDE_SHARE);
        let (mut player, mut rng) =
            (Player::new(played.slot, mode, &played.kernels), Rng::new(run.seed, run.stream, 0));
        let states: Vec<Vec<Ratio>> = rows.iter().map(|row| exact_state(&row.values)).collect();
        let (mut counts, mut rounds) = (vec![0; rows.len()], 0);
        while !rows.is_empty() && rounds < run.rounds && !control.is_cancelled() {
            player.play(&mut rng, &mut ())?;
            // The rows are in the order of their states.
            states.binary_search_by(|state| state[..].cmp(player.state())).into_iter().for_each(|row| counts[row] += 1);
            rounds += 1;
        }
        let mut tests = RunTests::new(&name, rounds, &mut self.tests);
        for (at, (row, count)) in rows.iter().zip(counts).enumerate() {
            let place = played.place.at(&["state"]).row("states", at);
            let claim = place.claim("share", format!("share of {}", describe(&row.state)), &row.share);
            tests.share(claim, Share::new(count, rounds));
        }
        Ok(())
    }
}

fn exact_state(fractions: &[(i64, i64)]) -> Vec<Ratio> {
    fractions.iter().filter_map(|&(above, below)| Ratio::new(above.into(), below.into())).collect()
}

fn describe(state: &indexmap::IndexMap<String, f64>) -> String {
    state.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}
