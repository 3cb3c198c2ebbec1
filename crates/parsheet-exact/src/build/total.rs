//! A visit that only adds to a total, which `finish` then pays, multiplies or hands to a gamble.
//!
//! The additions are built as pays in a grammar of their own, whose distribution is the law of the total `T`. The visit
//! is then its spins, which pay nothing, and `finish` run once for each value of `T`.
//!
//! Where `T` has no limit, that is done up to a horizon from which `finish` pays `a · T + b` on every path. A few values
//! with the mean and the variance of the rest then stand in for it, which leaves every mean and variance exact. So is
//! the distribution under a cap, if every such pay reaches the cap. Otherwise it is unknown.

use super::rules::RuleState;
use super::{At, Builder, Goal, Rounds, Vars};
use crate::effort::{Attempt, OutOfReach, Reach, too_fine};
use crate::grammar::{Grammar, Leaf, NOTHING, Node, NodeId};
use crate::linear::pays_in_pieces;
use crate::liveness::BoardInputs;
use crate::odds::{Groups, Odds};
use crate::solve::{Distributions, Graph, Largest, Lattice, Rounding, largest_wins, moments};
use crate::view::BoardView;
use parsheet_model::{Formula, Ratio, StageId};
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// The law of a total has at most so many places, and takes at most so many multiplications.
const MOST_PLACES: i64 = 200_000;
const MOST_MULTIPLICATIONS: f64 = 2e10;
/// `finish` is taken to go the same way for all larger totals if it does so for one that is this many bets larger.
const FAR: Ratio = Ratio::whole(1 << 32);

/// The values of a total, each with its chance, and whether the pays that follow have their true distribution.
type TotalLaw = (Vec<(Ratio, f64)>, bool);

/// The node of a visit's spins, and the law of what they add.
type Additions = Rc<(NodeId, TotalLaw)>;

/// A visit whose `finish` is yet to be built.
#[derive(Clone)]
pub(super) struct OpenVisit {
    /// The stage, and the variable that holds its total.
    total: (StageId, usize),
    additions: Additions,
    /// The variables, without the total.
    vars: Vars,
    /// The total that it starts with.
    first: Ratio,
}

/// The additions for each number of spins, variables and caller's board.
#[derive(Default)]
pub(super) struct TotalCache(Groups<(u32, Vars, BoardView), Additions>);

impl Builder<'_, '_> {
    pub(super) fn total_visit(
        &mut self,
        (id, var): (StageId, usize),
        spins: u32,
        mut vars: Vars,
        caller: BoardView,
        given: Option<&Formula>,
    ) -> Attempt<NodeId> {
        let first = std::mem::take(&mut vars[var]).amount;
        let takes_board = self.liveness.stage(id).finish.before.board != BoardInputs::default();
        self.stages[id].budget.require(!first.is_negative() && !takes_board)?;
        let key = (spins, vars.clone(), caller.clone());
        let known = match self.stages[id].totals.0.get(&key).filter(|_| given.is_none()) {
            Some(known) => known.clone(),
            None => {
                let spin = |this: &mut Self| this.spin_visit(id, spins, vars.clone(), caller.clone(), given);
                self.pays_totals = true;
                let apart = self.apart(spin);
                self.pays_totals = false;
                let (root, rounds) = apart?;
                Rc::new((spin(self)?, self.law_of_total((id, var), &vars, &rounds.grammar, root)?))
            }
        };
        self.stages[id].totals.0.extend(given.is_none().then(|| (key, known.clone())));
        let visit = OpenVisit { total: (id, var), additions: known, vars, first };
        if self.is_apart {
            return self.close(&visit, &[(1.0, first)]);
        }
        let body = self.grammar().reserve();
        self.open_visits.insert(body, visit);
        Ok(body)
    }

    /// Builds the body of a visit that starts with one of these totals, each with its chance.
    fn close(&mut self, visit: &OpenVisit, firsts: &[(f64, Ratio)]) -> Attempt<NodeId> {
        let ((id, var), (spun, (additions, is_whole))) = (visit.total, &*visit.additions);
        let unit = firsts.iter().map(|first| first.1).chain(additions.iter().map(|added| added.0));
        let unit = { unit }.try_fold(Ratio::ZERO, Ratio::gcd).ok_or_else(too_fine)?;
        let units = |amount: Ratio| if unit.is_zero() { Some(0) } else { amount.div(unit)?.as_whole() };
        let added: Option<Vec<(i64, f64)>> =
            additions.iter().map(|&(amount, chance)| Some((units(amount)?, chance))).collect();
        let (added, mut totals) = (added.ok_or_else(too_fine)?, Groups::<i64, f64>::default());
        for &(odds, first) in firsts {
            self.spend(id, added.len() / 8)?;
            let first = units(first).ok_or_else(too_fine)?;
            for &(more, chance) in &added {
                *totals.entry(first.checked_add(more).ok_or_else(too_fine)?).or_default() += odds * chance;
            }
        }
        let (mut vars, mut options) = (visit.vars.clone(), Vec::new());
        for (total, chance) in totals {
            self.spend(id, 2)?;
            vars[var] = unit.mul(Ratio::whole(total)).ok_or_else(too_fine)?.into();
            let position = self.finish_of(id, &vars);
            options.push((Odds::float(chance), self.finish_rules(id, position)?));
        }
        let paid = self.grammar().mix(options).1;
        let paid = if *is_whole { paid } else { self.grammar().of_unknown_shape(id, 0.0, paid) };
        Ok(self.grammar().then(*spun, paid))
    }

    /// Builds the visits that were left open. Those options of a mixture that differ only in their first total become
    /// one visit, which has a node for each last total, and not for each pair of a first and a last.
    pub(super) fn close_visits(&mut self) -> Attempt<()> {
        let (mut seen, mut next) = (FxHashSet::default(), self.rounds.roots.clone());
        let mut decisions = 0;
        while !self.open_visits.is_empty() {
            next.extend(self.rounds.decisions.keys().skip(decisions).flatten());
            decisions = self.rounds.decisions.len();
            let Some(node) = next.pop() else { break };
            if !seen.insert(node) {
                continue;
            } else if let Some(visit) = self.open_visits.swap_remove(&node) {
                let body = self
                    .close(&visit, &[(1.0, visit.first)])
                    .map_err(|obstacle| self.inside(visit.total.0, obstacle))?;
                self.grammar().point(node, body);
            } else if let Node::Mix(options) = self.rounds.grammar.node(node).clone() {
                self.rounds.grammar.nodes[node as usize] = Node::Mix(self.merge_open(&options)?.into());
            }
            next.extend(self.rounds.grammar.node(node).children().map(|(child, _)| child));
        }
        Ok(())
    }

    fn merge_open(&mut self, options: &[(Odds, NodeId)]) -> Attempt<Vec<(Odds, NodeId)>> {
        let (mut merged, mut alike) = (Vec::new(), Groups::<_, Vec<(Odds, NodeId, OpenVisit)>>::default());
        for &(odds, node) in options {
            match *self.rounds.grammar.node(node) {
                Node::Visit(_, body) if let Some(visit) = self.open_visits.get(&body) => {
                    let key = (Rc::as_ptr(&visit.additions), visit.vars.clone());
                    alike.entry(key).or_default().push((odds, node, visit.clone()));
                }
                _ => merged.push((odds, node)),
            }
        }
        for visits in alike.into_values() {
            let ((_, only, visit), all) = (&visits[0], visits.iter().map(|(odds, ..)| *odds).sum::<Odds>());
            if visits.len() == 1 {
                merged.push((all, *only));
                continue;
            }
            let firsts: Vec<_> = visits.iter().map(|(odds, _, visit)| (odds.value / all.value, visit.first)).collect();
            let body = self.close(visit, &firsts).map_err(|obstacle| self.inside(visit.total.0, obstacle))?;
            merged.push((all, self.grammar().push(Node::Visit(visit.total.0, body), true)));
        }
        Ok(merged)
    }

    /// Takes what the rules have added out of a visit's total, and returns it as a pay if that is being built.
    pub(super) fn take_total(&mut self, id: StageId, vars: &mut Vars) -> Reach<NodeId> {
        let super::Approach::Total(var) = self.approaches[id] else { return Ok(NOTHING) };
        let added = std::mem::take(&mut vars[var]).amount;
        self.stages[id].budget.require(!added.is_negative())?;
        if self.pays_totals { self.grammar().sure_pay(id, added) } else { Ok(NOTHING) }
    }

    /// Builds something in a grammar of its own.
    fn apart<T>(&mut self, build: impl FnOnce(&mut Self) -> Attempt<T>) -> Attempt<(T, Rounds)> {
        let fresh = Rounds { out_of_reach: self.rounds.out_of_reach.clone(), ..Rounds::default() };
        let caches = self.stages.iter().map(|cache| super::StageCache::new(cache.budget)).collect();
        let (rounds, caches) =
            (std::mem::replace(&mut self.rounds, fresh), std::mem::replace(&mut self.stages, caches));
        let was_apart = std::mem::replace(&mut self.is_apart, true);
        let built = build(self);
        self.is_apart = was_apart;
        std::mem::replace(&mut self.stages, caches)
            .iter()
            .zip(&mut self.stages)
            .for_each(|(used, cache)| cache.budget = used.budget);
        let apart = std::mem::replace(&mut self.rounds, rounds);
        Ok((built?, apart))
    }

    fn law_of_total(
        &mut self,
        (id, var): (StageId, usize),
        vars: &Vars,
        grammar: &Grammar,
        root: NodeId,
    ) -> Attempt<TotalLaw> {
        let too_wide = || OutOfReach("the total that it adds up takes too many values for what is done with it".into());
        let (graph, at) = (Graph::new(grammar, &[root]), root as usize);
        let moments =
            moments(&graph, |leaf: &Leaf| (leaf.bets(leaf.law.mean), leaf.law.variance * leaf.scale.to_f64().powi(2)));
        let (mean, variance) = (moments.means[at], moments.variances[at]);
        let step = Lattice::common_step(&graph, None).filter(|_| (mean + variance).is_finite()).ok_or_else(too_wide)?;
        self.stages[id].budget.require(grammar.mistakes().next().is_none())?;
        let effort = self.effort;
        let lattice_to = |horizon: Ratio| {
            let limit = horizon.div(step)?.ceil().max(1);
            let lattice =
                (limit <= MOST_PLACES).then_some(Lattice { step, limit: limit as usize, rounding: Rounding::None })?;
            (lattice.cost(&graph, &[]).multiplications <= MOST_MULTIPLICATIONS * effort).then_some(lattice)
        };
        let whole = if let Largest::Exactly(most) = largest_wins(&graph).0[at] {
            most.add(step).and_then(lattice_to)
        } else {
            None
        };
        let mut chosen = whole.map(|lattice| (lattice, true));
        if chosen.is_none() && pays_in_pieces(self.slot, &Vec::from_iter(&self.slot.stages[id].finish), [var].into()) {
            let cap = self.slot.max_win.filter(|_| self.goal != Goal::Choices);
            let past_cap =
                cap.into_iter().flat_map(|cap| [1, 2, 4].map(|times| (cap.mul(Ratio::whole(times)), Some(cap))));
            for (horizon, cap) in past_cap.chain((0..18).map(|power| (step.mul(Ratio::whole(1 << power)), None))) {
                if let Some((horizon, lattice)) = horizon.zip(horizon.and_then(lattice_to))
                    && self.is_straight_from((id, var), vars, horizon, cap)
                {
                    chosen = Some((lattice, cap.is_some()));
                    break;
                }
            }
        }
        let (lattice, is_whole) = chosen.ok_or_else(too_wide)?;
        let law = Distributions::new(&graph, lattice, &[root]).of(&[(root, 1.0)]).ok_or_else(too_wide)?;
        let (mut atoms, size) = (law.atoms.clone(), step.to_f64());
        if let Some((limit, chance)) = law.tail {
            let (mean, horizon) = (mean / size, limit as f64);
            let below = |power: i32| {
                law.atoms.iter().map(|&(place, chance)| chance * (place as f64 - horizon).powi(power)).sum::<f64>()
            };
            let excess = [mean - horizon - below(1), variance / size / size + (mean - horizon).powi(2) - below(2)];
            atoms.extend(stand_ins(excess.map(|sum| sum / chance)).map(|(more, share)| (limit + more, share * chance)));
            self.rounds.has_stand_ins = true;
        }
        let in_bets = |(place, chance): (u64, f64)| Some((step.mul(Ratio::whole(place as i64))?, chance));
        Ok((
            atoms.into_iter().filter(|atom| atom.1 > 0.0).map(in_bets).collect::<Option<_>>().ok_or_else(too_fine)?,
            is_whole,
        ))
    }

    /// Says whether `finish` makes the same comparisons with the same results for every total from `horizon` on, and
    /// whether every pay that still grows then reaches the `cap`, if one is given.
    ///
    /// Each comparison is between straight lines, so one that is the same at both ends is the same between them.
    fn is_straight_from(
        &mut self,
        (id, var): (StageId, usize),
        vars: &Vars,
        horizon: Ratio,
        cap: Option<Ratio>,
    ) -> bool {
        let mut probe = |total: Option<Ratio>| {
            let (stage, mut vars) = (&self.slot.stages[id], vars.clone());
            vars[var] = total?.into();
            let (at, state) = (At { stage: id, spin: 0, empty: 0 }, RuleState::new(vars, BoardView::default()));
            self.comparisons.replace(Some(Vec::new()));
            let built = self.apart(|this| this.run_to_end(at, &stage.finish, &this.liveness.stage(id).finish, state));
            let (comparisons, (_, rounds)) = (self.comparisons.take(), built.ok()?);
            let pays =
                rounds.grammar.leaves.iter().flat_map(|leaf| leaf.atoms().iter().map(|atom| leaf.bets(atom.0 as f64)));
            // The best decision may change from one total to another.
            (rounds.decisions.is_empty() && rounds.grammar.mistakes().next().is_none())
                .then(|| (comparisons, rounds.grammar.nodes.len(), pays.collect::<Vec<f64>>()))
        };
        let (Some(near), Some(far)) = (probe(Some(horizon)), probe(horizon.add(FAR))) else { return false };
        let is_settled = |(near, far): (&f64, &f64)| {
            near == far || near < far && *near >= cap.map_or(f64::MIN_POSITIVE, Ratio::to_f64)
        };
        (&near.0, near.1, near.2.len()) == (&far.0, far.1, far.2.len()) && near.2.iter().zip(&far.2).all(is_settled)
    }
}

/// Returns three whole numbers from 0 with their chances, which have this mean and this mean square.
///
/// The numbers 0 and `x = mean square / mean` would do, and `x` is shared between the whole numbers beside it.
fn stand_ins([mean, square]: [f64; 2]) -> [(u64, f64); 3] {
    // The moments of a tail that is all but impossible are lost in rounding, and are kept within sense.
    let mean = mean.clamp(0.0, 1e6);
    let x = if mean > 0.0 { (square / mean).clamp(mean.max(1.0), 1e9) } else { 1.0 };
    let [lower, upper] =
        [(x.floor(), 1.0 - x.fract()), (x.floor() + 1.0, x.fract())].map(|(at, part)| (at as u64, mean * part / at));
    [(0, (1.0 - lower.1 - upper.1).max(0.0)), lower, upper]
}

#[cfg(test)]
mod tests {
    #[test]
    fn stand_ins_have_the_moments_of_what_they_stand_for() {
        for law in [&[(0.0, 1.0)][..], &[(3.0, 1.0)], &[(0.0, 0.2), (1.0, 0.7), (40.0, 0.1)], &[(7.0, 0.5), (8.0, 0.5)]]
        {
            let moment = |power| law.iter().map(|(at, chance): &(f64, f64)| chance * at.powi(power)).sum::<f64>();
            let found = super::stand_ins([moment(1), moment(2)]);
            for power in 0..3 {
                let own: f64 = found.iter().map(|&(at, chance)| chance * (at as f64).powi(power)).sum();
                assert!((own - moment(power)).abs() < 1e-12, "{found:?} for {law:?}");
            }
        }
    }
}
