//! Follows a visit cell by cell. The plain player is walked along every path that a spin and its rules can take, and
//! paths that pause in the same state are merged. Any rule can be solved so, where the game is small.

use super::spin::never_met;
use super::{Builder, Caller, Goal, SpinUse};
use crate::effort::{Attempt, OutOfReach, too_fine};
use crate::grammar::{NOTHING, Node, NodeId, Pays};
use crate::law::landings;
use crate::liveness::{BoardInputs, Liveness};
use crate::odds::{Groups, Mixture, Odds, add_to};
use crate::support::{changes_state, obstacle_to_min_win};
use parsheet_model::{Diagnostic, Fault, Formula, Input, LabelId, Ratio, Slot, SpinStage, Stage, StageId, nested};
use parsheet_play::{Board, Fork, Kernels, Layout, Next, Observer, Pause, Player, Walk};
use rustc_hash::FxHashMap;

/// The steps of the budget that one path through a spin takes.
const STEPS_OF_PATH: usize = 40;
/// A visit is given up once its waiting pauses, each as cheap as the cheapest so far, would take so many budgets.
const HOPELESS: f64 = 10.0;
const TOO_MANY_WAYS: &str = "it must be played out in every way that it can go, and those are too many";

/// The node of the rest of a visit, for each pause between spins.
#[derive(Default)]
pub(super) struct PauseCache(FxHashMap<Pause, NodeId>);

/// Something that the plain player does within one step.
#[derive(Clone, PartialEq, Eq, Hash)]
enum StepEvent {
    /// A stage pays so many ticks, with the labels' parts.
    Pay(StageId, Ratio, Vec<(LabelId, Ratio)>),
    /// A stage stakes so many ticks.
    Stake(StageId, Ratio),
    /// A stage is played with these spins, variables and board. Its visit is built apart.
    Call(StageId, u32, Vec<(usize, Ratio)>, Caller),
    /// A visit that is played out within the step begins. `Leave` ends it.
    Enter(StageId),
    Leave,
}

/// Collects the events of one step.
struct Recorder<'a> {
    slot: &'a Slot,
    liveness: &'a Liveness<'a>,
    /// For each stage, whether the caller depends on how its visit goes.
    is_played_out: Vec<bool>,
    events: Vec<StepEvent>,
}

impl Observer for Recorder<'_> {
    fn visit_starts(&mut self, stage: StageId) {
        self.events.push(StepEvent::Enter(stage));
    }

    fn visit_ends(&mut self, _: StageId, _: u32, _: Ratio) {
        self.events.push(StepEvent::Leave);
    }

    fn pays(&mut self, stage: StageId, ticks: Ratio, shares: &[(LabelId, Ratio)]) {
        self.events.extend((!ticks.is_zero()).then(|| StepEvent::Pay(stage, ticks, shares.into())));
    }

    fn stakes(&mut self, stage: StageId, ticks: Ratio) {
        self.events.push(StepEvent::Stake(stage, ticks));
    }

    fn takes_over(
        &mut self,
        id: StageId,
        spins: Option<u32>,
        with: &[(usize, Ratio)],
        state: &[Ratio],
        board: &Board,
    ) -> bool {
        if self.is_played_out[id] {
            return false;
        }
        let (stage, spins) = (&self.slot.stages[id], spins.unwrap_or(self.slot.stages[id].spins));
        let caller = match stage.as_hold() {
            Some(hold) if stage.start.is_empty() => {
                Caller::Cells(Layout::of_some(board, |symbol| hold.hold.contains(&symbol)))
            }
            _ if self.liveness.of_visit(id, Some(spins)) == BoardInputs::default() => {
                Caller::Counts(Default::default())
            }
            _ => Caller::Cells(Layout::of(board)),
        };
        let state = state.iter().copied().enumerate().filter(|_| self.liveness.stage(id).uses_state);
        self.events.push(StepEvent::Call(id, spins, state.chain(with.iter().copied()).collect(), caller));
        true
    }
}

/// One visit, while its steps are walked.
struct Walker<'a> {
    id: StageId,
    player: Player<'a>,
    recorder: Recorder<'a>,
    keeps_round_win: bool,
    /// Reserved nodes, each with the pause that it starts from and the condition on its spin.
    waiting: Vec<(NodeId, Pause, Option<&'a Formula>)>,
}

fn odds_of(forks: &[Fork]) -> Odds {
    forks.iter().fold(Odds::ONE, |odds, fork| odds * Odds::new(fork.weight, fork.total))
}

fn chooses_in_spin(stage: &Stage) -> bool {
    nested(stage.as_spin().into_iter().flat_map(SpinStage::board_rules)).any(|rule| rule.choices().next().is_some())
}

impl Builder<'_, '_> {
    pub(super) fn visit_by_cells(
        &mut self,
        id: StageId,
        spins: u32,
        with: &[(usize, Ratio)],
        caller: Option<&Layout>,
        given: Option<&Formula>,
    ) -> Attempt<NodeId> {
        let (slot, stage, kernels, mode) = (self.slot, &self.slot.stages[id], Kernels::none(), self.mode.at_reset());
        let boards =
            if spins > 0 { stage.as_spin().map_or(0.0, |spin| landings(&slot.on_grid_of(id), spin)) } else { 0.0 };
        if boards * STEPS_OF_PATH as f64 > self.stages[id].budget.left() as f64 {
            return Err(OutOfReach(format!(
                "its rules must be followed board by board, and it has {boards:.1e} or more"
            ))
            .into());
        }
        let keeps_round_win =
            [slot.uses_of_visit(id), slot.uses_of_formulas(id, given)].iter().any(|uses| uses.reads(Input::RoundWin));
        let is_played_out = (0..slot.stages.len())
            .map(|callee| keeps_round_win || stage.min_win.is_some() || changes_state(slot, callee))
            .collect();
        let recorder = Recorder { slot, liveness: self.liveness, is_played_out, events: Vec::new() };
        let mut walker =
            Walker { id, player: Player::new(slot, &mode, &kernels), recorder, keeps_round_win, waiting: Vec::new() };
        self.rounds.by_cells.insert(id);
        if let Some(least) = stage.min_win {
            return self.tries_that_pay(least, &mut walker, spins, with, caller);
        } else if given.is_some() && self.goal == Goal::Choices && chooses_in_spin(stage) {
            return Err(
                OutOfReach("each choice in its first spin also changes the chance of its `given`".into()).into()
            );
        }
        let first = self
            .walk(&mut walker, given, |player, walk, recorder| {
                player.first_step(id, spins, with, caller, walk, recorder)
            })?
            .1;
        let mut least_work = f64::INFINITY;
        while let Some((node, pause, given)) = walker.waiting.pop() {
            let left = self.stages[id].budget.left() as f64;
            let (odds, mut step) =
                self.walk(&mut walker, None, |player, walk, recorder| player.next_step(&pause, given, walk, recorder))?;
            if let Some(given) = given
                && odds.value == 0.0
            {
                step = self.defer_mistake(never_met(given))?;
            }
            self.grammar().define(node, step);
            self.rounds.spins.push((node, SpinUse::untabled(id).into()));
            least_work = least_work.min(left - self.stages[id].budget.left() as f64);
            if least_work * walker.waiting.len() as f64 > HOPELESS * left {
                return Err(OutOfReach(TOO_MANY_WAYS.into()).into());
            }
        }
        self.rounds.stops_at_cap |= walker.player.stopped_at_cap.get();
        Ok(first)
    }

    /// Returns the node of a visit that is played again until it pays `least` bets. That is a mixture of just those
    /// tries that do, since each try is independent of the others.
    fn tries_that_pay(
        &mut self,
        least: Ratio,
        walker: &mut Walker,
        spins: u32,
        with: &[(usize, Ratio)],
        caller: Option<&Layout>,
    ) -> Attempt<NodeId> {
        let (id, least) = (walker.id, self.slot.to_ticks(least).ok_or_else(too_fine)?);
        if let Some(reason) = obstacle_to_min_win(self.slot, id, self.goal == Goal::Choices) {
            return Err(OutOfReach(reason.into()).into());
        }
        self.rounds.played_out.insert(id);
        let (odds, node) = self.walk(walker, None, |player, walk, recorder| {
            let next = player.whole_try(id, spins, with, caller, walk, recorder)?;
            let pays = recorder
                .events
                .iter()
                .filter_map(|event| if let StepEvent::Pay(_, ticks, _) = event { Some(*ticks) } else { None });
            Ok(if Ratio::sum(pays).is_some_and(|paid| paid < least) { Next::Void } else { next })
        })?;
        if odds.value == 0.0 {
            let stage = &self.slot.stages[id];
            let error =
                Diagnostic::error(stage.span, format!("in some round, `{}` can never pay its `min_win`", stage.name));
            return self.defer_mistake(
                Fault::from(error.help("lower `min_win`, or top the win up with a `pay` in `finish`")).into(),
            );
        }
        Ok(node)
    }

    /// Walks every path through one step. Returns the odds of the paths that count, and their node. `given` is a
    /// condition on the spin that follows the step.
    fn walk<'w>(
        &mut self,
        walker: &mut Walker<'w>,
        given: Option<&'w Formula>,
        step: impl Fn(&mut Player, &mut Walk, &mut Recorder) -> Result<Next, Fault>,
    ) -> Attempt<(Odds, NodeId)> {
        let decides = self.goal == Goal::Choices;
        let mut walk = if decides { Walk::with_decisions() } else { Walk::default() };
        let (mut by_sequel, mut paths) = (Groups::<NodeId, Mixture<Vec<StepEvent>>>::default(), Vec::new());
        loop {
            walker.recorder.events.clear();
            let sequel = match step(&mut walker.player, &mut walk, &mut walker.recorder) {
                Ok(next) => self.sequel(walker, next, given),
                Err(fault) => Some(self.defer_mistake(fault.into())?),
            };
            let steps =
                STEPS_OF_PATH + walk.forks().len() * if decides { 4 } else { 1 } + 4 * walker.recorder.events.len();
            if walk.has_overrun() || self.spend(walker.id, steps).is_err() {
                return Err(OutOfReach(TOO_MANY_WAYS.into()).into());
            }
            if let Some(sequel) = sequel {
                let events = walker.recorder.events.clone();
                if decides {
                    let paid = self.node_of_events(&mut events.into_iter())?;
                    paths.push((walk.forks().to_vec(), self.grammar().then(paid, sequel)));
                } else {
                    add_to(by_sequel.entry(sequel).or_default(), events, odds_of(walk.forks()));
                }
            }
            if !walk.advance() {
                break;
            }
        }
        if decides {
            return Ok(self.tree(&paths, 0));
        }
        let mut options = Vec::new();
        for (sequel, pays) in by_sequel {
            let pays = pays.into_iter().map(|(events, odds)| Ok((odds, self.node_of_events(&mut events.into_iter())?)));
            let pays = pays.collect::<Attempt<Vec<_>>>()?;
            let (odds, paid) = self.grammar().mix(pays);
            options.push((odds, self.grammar().then(paid, sequel)));
        }
        Ok(self.grammar().mix(options))
    }

    /// Joins paths that agree in their first `depth` forks, with a decision node wherever the player decides.
    fn tree(&mut self, paths: &[(Vec<Fork>, NodeId)], depth: usize) -> (Odds, NodeId) {
        if paths.iter().all(|(forks, _)| forks[depth..].iter().all(|fork| !fork.is_decision)) {
            return self.grammar().mix(paths.iter().map(|(forks, node)| (odds_of(&forks[depth..]), *node)));
        }
        let branch = |paths: &[(Vec<Fork>, NodeId)]| {
            let (odds, node) = self.tree(paths, depth + 1);
            (odds_of(&paths[0].0[depth..=depth]) * odds, node)
        };
        let branches: Vec<_> =
            paths.chunk_by(|one, other| one.0[depth].taken == other.0[depth].taken).map(branch).collect();
        match paths[0].0[depth].is_decision {
            true => (Odds::ONE, self.decision(branches.into_iter().map(|(_, node)| node).collect())),
            false => self.grammar().mix(branches),
        }
    }

    /// Returns the node of what follows a step, or `None` if the step failed its `given` and doesn't count.
    fn sequel<'w>(&mut self, walker: &mut Walker<'w>, next: Next, given: Option<&'w Formula>) -> Option<NodeId> {
        let (id, stage) = (walker.id, &self.slot.stages[walker.id]);
        let mut pause = match next {
            Next::Void => return None,
            Next::Finished(state) => return Some(self.ending(id, state)),
            Next::Pause(pause) => *pause,
        };
        if stage.max_spins.is_none() {
            pause.visit.spin = pause.visit.spin.min(self.liveness.stage(id).last_distinct_spin);
        }
        let top = stage.as_spin().and_then(|spin| spin.cascade.as_ref()?.ladder.top());
        pause.rung = pause.rung.min(top.unwrap_or(u32::MAX));
        pause.round_win = if walker.keeps_round_win { pause.round_win } else { Ratio::ZERO };
        if let (Some(&node), None) = (self.stages[id].cells.0.get(&pause), given) {
            return Some(node);
        }
        let node = self.grammar().reserve();
        self.rounds.grammar.size += 1500;
        if given.is_none() {
            self.stages[id].cells.0.insert(pause.clone(), node);
        }
        walker.waiting.push((node, pause, given));
        Some(node)
    }

    /// Returns the events as a sequence, up to their end or to the `Leave` of the visit in hand.
    fn node_of_events(&mut self, events: &mut impl Iterator<Item = StepEvent>) -> Attempt<NodeId> {
        let mut all = NOTHING;
        while let Some(event) = events.next() {
            let node = match event {
                StepEvent::Pay(stage, ticks, shares) => {
                    let (mut pays, bets) = (Pays::default(), self.slot.to_bets(ticks).ok_or_else(too_fine)?);
                    let shares = Vec::from_iter(shares.iter().map(|&(label, part)| (label, 1.0, part.to_f64())));
                    pays.add(Odds::ONE, bets, &shares);
                    self.grammar().rule_pay(stage, pays)?
                }
                StepEvent::Stake(stage, ticks) => {
                    self.rounds.grammar.stake(self.slot, stage, self.slot.to_bets(ticks).ok_or_else(too_fine)?)
                }
                StepEvent::Call(stage, spins, with, caller) => self.visit(stage, spins, &with, caller, None)?,
                StepEvent::Enter(stage) => {
                    let body = self.node_of_events(events)?;
                    self.rounds.played_out.insert(stage);
                    self.grammar().share(Node::Visit(stage, body))
                }
                StepEvent::Leave => break,
            };
            all = self.grammar().then(all, node);
        }
        Ok(all)
    }
}
