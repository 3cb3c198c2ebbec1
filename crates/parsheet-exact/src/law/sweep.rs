//! The joint law of a spin, reel by reel. A state is the lanes still open, what has been seen, and the win so far.

use super::columns::Scenario;
use super::lanes::{Lanes, Step};
use super::sight::Sight;
use super::{Chain, Class};
use crate::effort::{Budget, Reach};
use crate::odds::{Groups, Interner};
use parsheet_model::Ratio;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const MOST_STATES: usize = 3_000_000;
const MOST_GROUPS: usize = 1_000_000;

/// Lanes with their factors, sorted.
type Open = SmallVec<[(u32, u64); 4]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct State {
    open: u32,
    pub seen: u32,
    pub win: u64,
}

pub(super) fn joint_law(scenario: &Scenario, lanes: &Lanes, sight: &Sight, budget: &mut Budget) -> Reach<Vec<Class>> {
    let states = sweep(scenario, lanes, sight, false, budget)?;
    let class = |states: &[(State, f64)]| {
        let chains = states.iter().map(|&(state, weight)| (Chain::from_elem(state.win, 1), weight)).collect();
        let seen = sight.seen[states[0].0.seen as usize].clone();
        Class::of_chains(scenario.odds, scenario.total, seen, Ratio::ZERO, lanes.unit, chains)
    };
    Ok(states.chunk_by(|one, other| one.0.seen == other.0.seen).map(class).collect())
}

/// The states after the last reel, in order. With `only_hits`, a win is 0 or 1, and far fewer states are told apart.
pub(super) fn sweep(
    scenario: &Scenario,
    lanes: &Lanes,
    sight: &Sight,
    only_hits: bool,
    budget: &mut Budget,
) -> Reach<Vec<(State, f64)>> {
    let mut groups: Interner<Open> = Interner::default();
    let mut open = Open::new();
    let win = advance(&mut open, lanes.starts.iter().map(|&start| (start, 1)), only_hits);
    groups.insert(open.clone());
    let mut states = vec![(State { open: 0, seen: 0, win }, 1.0)];
    for (reel, sight) in sight.reels.iter().enumerate() {
        let weights = &scenario.weights[reel];
        budget.spend(groups.iter().map(|open| 1 + open.len() / 4).sum::<usize>() * weights.len())?;
        let (before, mut after) = (std::mem::take(&mut groups), FxHashMap::default());
        groups.insert(Open::new());
        let mut moves: Groups<State, f64> = Groups::default();
        // The columns are tried once for all the states with the same open lanes, and most have the same effect.
        for alike in states.chunk_by(|one, other| one.0.open == other.0.open) {
            let steps: SmallVec<[(&[Step], u64); 16]> = before[alike[0].0.open as usize]
                .iter()
                .map(|&(lane, factor)| (&lanes.reels[reel][lane as usize][..], factor))
                .collect();
            moves.clear();
            for (column, weight) in weights.iter().enumerate() {
                let win = advance(&mut open, steps.iter().map(|(steps, factor)| (steps[column], *factor)), only_hits);
                let known = if open.is_empty() { Some(0) } else { groups.get_index_of(&open) };
                let open = known.unwrap_or_else(|| groups.insert_full(open.clone()).0) as u32;
                *moves.entry(State { open, seen: sight.letters[column], win }).or_default() += weight;
            }
            budget.spend(alike.len() * moves.len())?;
            budget.require(after.len() < MOST_STATES && groups.len() < MOST_GROUPS)?;
            for (step, of_step) in &moves {
                for (state, weight) in alike {
                    let next =
                        State { open: step.open, seen: sight.next(state.seen, step.seen), win: state.win + step.win };
                    *after.entry(next).or_insert(0.0) += weight * of_step;
                }
            }
        }
        states = after.into_iter().collect();
        states.sort_unstable_by_key(|&(state, _)| state);
    }
    Ok(states)
}

/// Takes a step in each lane. Fills `open` with the lanes that go on, and gives what is paid.
#[inline(always)]
fn advance(open: &mut Open, steps: impl Iterator<Item = (Step, u64)>, only_hits: bool) -> u64 {
    open.clear();
    let mut win = 0;
    for (step, factor) in steps {
        win += step.pay * factor;
        if step.factor > 0 {
            match open.binary_search_by_key(&step.lane, |&(lane, _)| lane) {
                Ok(at) => open[at].1 += step.factor * factor,
                Err(at) => open.insert(at, (step.lane, step.factor * factor)),
            }
        }
    }
    if only_hits {
        open.truncate(if win > 0 { 0 } else { open.len() });
        open.iter_mut().for_each(|(_, factor)| *factor = 1);
    }
    if only_hits { win.min(1) } else { win }
}
