//! State between rounds: the chain over its values, its long run, and what each value is worth to a player.

use super::{Exact, Wanted, jackpots, plan};
use crate::build::{Goal, build};
use crate::effort::{OutOfReach, Reach};
use crate::grammar::{CUT, Node};
use crate::solve::{Graph, advantages, largest_wins, refuse_mistakes, stationary};
use crate::support::changes_state;
use nalgebra::DMatrix;
use parsheet_model::{Action, Comparison, Expr, Fault, Formula, Mode, Ratio, Rule, Slot, Table, Weights, nested};
use parsheet_play::simulate::Control;
use parsheet_stats::{Figure, ModeFigures, StateFigures, StateRow};

/// The values that the state can come to, from the reset, with the chances of going from one to another in a round.
struct StateChain {
    states: Vec<Vec<Ratio>>,
    moves: DMatrix<f64>,
    /// Each state's share of the rounds in the long run.
    shares: Vec<f64>,
}

impl StateChain {
    /// Returns a mode of independent rounds, each from a state drawn by its share.
    fn mode(&self, mode: &Mode) -> Mode {
        let (mut entries, mut weights) = (Vec::new(), Vec::new());
        for (state, &share) in self.states.iter().zip(&self.shares).filter(|(_, share)| **share > 0.0) {
            for (entry, weight) in mode.in_state(state).entries.possible() {
                entries.push(entry.clone());
                weights.push((share * weight as f64 / mode.entries.weights.total() as f64 * 2f64.powi(62)).max(1.0) as u64);
            }
        }
        let weights = Weights::new(weights).expect("the shares add up to 1");
        Mode { entries: Table { entries, weights }, ..mode.at_reset() }
    }
}

fn out_of_reach<T>(reason: &str) -> Reach<T> {
    Err(OutOfReach(reason.into()))
}

impl Exact<'_> {
    /// Returns a mode of independent rounds like this mode's. They are those of its long run if that can be derived,
    /// and else those of its reset.
    pub fn independent_rounds(&mut self, mode: &Mode, control: &Control) -> Result<Mode, Fault> {
        Ok(self.chain(self.slot, mode, control)?.map_or_else(|_| mode.at_reset(), |chain| chain.mode(mode)))
    }

    /// Returns the figures of a mode that carries state, with each state weighted by its share of the long run.
    pub(super) fn long_run(
        &mut self,
        slot: &Slot,
        mode: &Mode,
        wanted: Wanted,
        control: &Control,
    ) -> Result<ModeFigures, Fault> {
        let reset = self.solve_rounds(slot, &[mode.at_reset()], Wanted::Moments, control)?.remove(0);
        let mut state = StateFigures {
            reset_rtp: reset.rtp.clone(),
            reset_std_dev: reset.std_dev.clone(),
            ..StateFigures::default()
        };
        let chain = match self.chain(slot, mode, control)? {
            Ok(chain) => chain,
            Err(OutOfReach(reason)) => {
                let notes = vec![format!("The long run is out of exact reach: {reason}.")];
                let stages = reset.stages.into_keys().map(|name| (name, Default::default())).collect();
                let labels = reset.labels.into_keys().map(|name| (name, Default::default())).collect();
                return Ok(ModeFigures { cost: reset.cost, stages, labels, state, notes, ..ModeFigures::default() });
            }
        };
        let mut figures = self.solve_rounds(slot, &[chain.mode(mode)], wanted, control)?.remove(0);
        // The shares were rounded to whole weights, far below the promised precision but not exactly.
        [&mut figures.rtp, &mut figures.rtp_uncapped].into_iter().flatten().for_each(|rtp| rtp.fraction = None);
        if chain.states.len() > 1 && wanted == Wanted::Everything {
            let modes: Vec<Mode> = chain.states.iter().map(|state| mode.in_state(state)).collect();
            let rtps: Option<Vec<Figure>> = self
                .solve_rounds(slot, &modes, Wanted::Moments, control)?
                .into_iter()
                .map(|figures| figures.rtp)
                .collect();
            rtps.into_iter().for_each(|rtps| by_state(slot, mode, &chain, rtps, &mut state));
        }
        Ok(ModeFigures { state, ..jackpots::add_contributions(slot, mode, figures) })
    }

    fn chain(&mut self, slot: &Slot, mode: &Mode, control: &Control) -> Result<Reach<StateChain>, Fault> {
        if slot.uses_of_mode(mode).pots_read.iter().any(|&pot| slot.jackpots[pot].grows()) {
            return Ok(out_of_reach("a growing pot is read, by `pot` or `round_win`, and it takes too many values"));
        } else if slot.pot_size_matters(mode) {
            return Ok(out_of_reach("a pot can grow past the cap"));
        }
        self.chain_of(slot, mode, false, control)
    }

    /// Builds the chain. The chance of going from `s` to `t` is the expected starts of `t`'s ending from `s`'s root,
    /// and an entry that can't change the state stays at `s`.
    ///
    /// `is_guarded` says that the rules after the spin already ask whether its own win has reached the cap.
    fn chain_of(
        &mut self,
        slot: &Slot,
        mode: &Mode,
        is_guarded: bool,
        control: &Control,
    ) -> Result<Reach<StateChain>, Fault> {
        // Whether a jackpot counts towards the cap only makes the check below the stricter.
        let rounds = build(slot, std::slice::from_ref(mode), Goal::States, &mut self.laws, self.effort, control)?;
        let states: Vec<Vec<Ratio>> = rounds.endings.keys().cloned().collect();
        if rounds.roots.len() < states.len() {
            return Ok(out_of_reach("the state takes too many values"));
        }
        let graph = Graph::new(&rounds.grammar, &rounds.roots);
        if graph.nodes().any(|(_, node)| matches!(*node, Node::Unknown(id) if changes_state(slot, id))) {
            let reason = rounds
                .out_of_reach
                .iter()
                .find(|(id, _)| changes_state(slot, **id))
                .map(|(id, why)| (&slot.stages[*id].name, &why.0));
            return Ok(out_of_reach(
                &reason
                    .map_or_else(String::new, |(stage, why)| format!("stage `{stage}` changes the state, and {why}")),
            ));
        }
        let largest = largest_wins(&graph).0;
        let may_be_capped = rounds.roots.iter().any(|&root| plan::cap_matters(slot, largest[root as usize]).is_some());
        if may_be_capped && !changes_state_before_paying(slot, mode) {
            return Ok(out_of_reach(
                "the cap can end a round before it has changed the state. That needs a single spin, which makes its changes before any `pay` or `play`",
            ));
        } else if may_be_capped && !is_guarded && spin_may_reach_cap(slot, &graph) {
            return self.chain_of(&guarded(slot), mode, true, control);
        }
        refuse_mistakes(slot, &graph, &rounds.roots)?;
        let mut moves = DMatrix::zeros(states.len(), states.len());
        let staying =
            mode.entries.possible().filter(|(entry, _)| !changes_state(slot, entry.stage)).map(|(_, weight)| weight);
        let staying = staying.sum::<u64>() as f64 / mode.entries.weights.total() as f64;
        for (from, &root) in rounds.roots.iter().enumerate() {
            let starts = graph.starts(root);
            rounds.endings.values().enumerate().for_each(|(to, &ending)| moves[(from, to)] = starts[ending as usize]);
            moves[(from, from)] += staying;
            if !((moves.row(from).sum() - 1.0).abs() < 1e-11 && starts[CUT as usize] < 1e-15) {
                return Ok(out_of_reach("a round that changes the state may never end"));
            }
        }
        Ok(match stationary(&moves) {
            Some(shares) => Ok(StateChain { states, moves, shares }),
            None => out_of_reach("the state can settle for good in more than one way"),
        })
    }
}

/// Says whether a single pay may reach the cap, in a stage that changes the state.
fn spin_may_reach_cap(slot: &Slot, graph: &Graph) -> bool {
    graph.leaves().filter(|(_, leaf)| changes_state(slot, leaf.stage)).any(|(_, leaf)| {
        let most = leaf.atoms().last().map(|&(most, _)| leaf.bets(most as f64));
        most.zip(slot.max_win).is_none_or(|(most, cap)| most >= cap.to_f64() * (1.0 - 1e-12))
    })
}

/// Returns the slot in which no rule follows a spin whose own win reaches the cap. Play does that by itself, but the
/// chain is built without the cap.
fn guarded(slot: &Slot) -> Slot {
    let (mut guarded, cap) = (slot.clone(), slot.max_win.unwrap_or_default());
    let is_credited = |id: usize| slot.stages[id].as_spin().is_some_and(|spin| spin.credit_wins);
    for id in (0..slot.stages.len()).filter(|&id| changes_state(slot, id) && is_credited(id)) {
        let stage = &mut guarded.stages[id];
        let (expr, span) = (Expr::Compare(Comparison::Less, [Expr::Win, Expr::Number(cap)].into()), stage.span);
        for rules in [&mut stage.each_spin, &mut stage.finish].into_iter().filter(|rules| !rules.is_empty()) {
            let when = Some(Formula { expr: expr.clone(), span, text: "win < max_win".into() });
            *rules = vec![Rule { span, when, actions: vec![Action::Do(std::mem::take(rules))], ..Rule::default() }];
        }
    }
    guarded
}

/// Says whether every change comes in a first and only spin, before anything but that spin's own win is paid.
fn changes_state_before_paying(slot: &Slot, mode: &Mode) -> bool {
    let pays = |rule: &Rule| rule.pay().is_some() || rule.play().is_some();
    let writes = |rule: &Rule| rule.assigned().any(|var| var < slot.state.len());
    mode.entries.possible().filter(|(entry, _)| changes_state(slot, entry.stage)).all(|(entry, _)| {
        let stage = &slot.stages[entry.stage];
        let loops = |rule: &Rule| rule.loops() && nested([rule]).any(pays) && nested([rule]).any(writes);
        stage.as_spin().is_some()
            && !nested(&stage.start).any(pays)
            && entry.spins.unwrap_or(stage.spins) <= 1
            && stage.calls().all(|call| !changes_state(slot, call.stage))
            && stage.rules().all(|rule| rule.add_spins().is_none() && !loops(rule))
            && !stage.rules().skip_while(|rule| !pays(rule)).skip(1).any(writes)
    })
}

/// Fills in the table of states, with each one's RTP and what it is worth to a player who may leave at any time.
fn by_state(slot: &Slot, mode: &Mode, chain: &StateChain, rtps: Vec<Figure>, figures: &mut StateFigures) {
    let named = |state: &[Ratio]| {
        slot.state.iter().zip(state).map(|((name, _), value)| (name.clone(), value.to_f64())).collect()
    };
    let profits =
        |side: f64| Vec::from_iter(rtps.iter().map(|rtp| (rtp.value + side * rtp.error() - 1.0) * mode.cost.to_f64()));
    let bounds = advantages(&chain.moves, &profits(-1.0)).zip(advantages(&chain.moves, &profits(1.0)));
    let advantage = |state: usize| bounds.as_ref().map(|(low, high)| Figure::between(low[state], high[state]));
    let best = (0..rtps.len()).rev().max_by(|&one, &other| rtps[one].value.total_cmp(&rtps[other].value)).unwrap_or(0);
    let most = |side: f64| rtps.iter().map(|rtp| rtp.value + side * rtp.error()).fold(0.0, f64::max);
    (figures.best_rtp, figures.best_state) =
        (Some(Figure::between(most(-1.0), most(1.0))), Some(named(&chain.states[best])));
    let share_with = |advantages: &[f64]| {
        chain.shares.iter().zip(advantages).filter(|(_, profit)| **profit > 0.0).map(|(share, _)| share).sum()
    };
    figures.beatable_share = bounds.as_ref().map(|(low, high)| Figure::between(share_with(low), share_with(high)));
    let mut order = Vec::from_iter(0..rtps.len());
    order.sort_by_key(|&state| &chain.states[state]);
    let row = |state: usize| StateRow {
        state: named(&chain.states[state]),
        values: chain.states[state].iter().map(|value| (value.numerator(), value.denominator())).collect(),
        share: Figure::exact(chain.shares[state]),
        rtp: rtps[state].clone(),
        advantage: advantage(state),
    };
    figures.states = order.into_iter().map(row).collect();
}
