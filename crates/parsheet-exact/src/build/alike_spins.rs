//! A long visit whose spins are all alike but for whether they retrigger.
//!
//! Its pays all go to one stage, so their order changes no figure. With `a` for a plain spin and `b` for one that
//! retriggers, the visit is `Σ P(m, k) · aᵐ · bᵏ` over the numbers of each that it can end with. By Horner's rule that takes
//! one convolution for each `m` and each `k`, where the chain takes two for every pair of them.

use super::Builder;
use super::chain::Position;
use crate::effort::Attempt;
use crate::grammar::{NOTHING, NodeId};
use crate::odds::Odds;
use parsheet_model::{Operation, StageId, nested};
use std::collections::BTreeMap;

/// A visit that can't have this many spins is cheap enough as a chain, which keeps the RTP's fraction.
const FEWEST_SPINS: u32 = 25;
const MOST_SPINS: u32 = 1_000;

impl Builder<'_, '_> {
    /// Returns the rest of such a visit under a cap, with `left` spins left of at most `most`.
    pub(super) fn alike_spins(
        &mut self,
        id: StageId,
        position: Position,
        left: u32,
        most: u32,
    ) -> Attempt<Option<NodeId>> {
        let (slot, stage) = (self.slot, &self.slot.stages[id]);
        let uses = slot.uses_of_rules(id, &stage.each_spin);
        let pays_only_itself =
            ![Operation::Play, Operation::Stake, Operation::Choose].into_iter().any(|of| uses.does(of))
                && nested(&stage.each_spin).all(|rule| slot.labels_of_rule(stage, rule).is_empty());
        let is_worthwhile = slot.max_win.is_some() && (FEWEST_SPINS..=MOST_SPINS).contains(&most) && left > 0;
        let Some(context) = position.context.filter(|_| pays_only_itself && is_worthwhile) else { return Ok(None) };
        let step = self.step_from(id, context)?;
        let [one, other] = &step.branches[..] else { return Ok(None) };
        let [plain, retrigger] = if one.added == 0 { [one, other] } else { [other, one] };
        if plain.added > 0 || plain.next != retrigger.next || plain.next.context != Some(context) {
            return Ok(None);
        }
        // The odds of each number of retriggers after so many spins, and of each number of plain spins and of retriggers at
        // the end.
        let (mut going, mut ended) = (BTreeMap::from([(0, Odds::ONE)]), BTreeMap::<u32, Vec<(u32, Odds)>>::new());
        for played in 1..=most {
            self.spend(id, 4 * going.len())?;
            for (retriggers, odds) in std::mem::take(&mut going) {
                for (retriggers, odds) in [(retriggers, odds * plain.odds), (retriggers + 1, odds * retrigger.odds)] {
                    if played == most || played == left.saturating_add(retrigger.added.saturating_mul(retriggers)) {
                        ended.entry(played - retriggers).or_default().push((retriggers, odds));
                    } else {
                        going.entry(retriggers).and_modify(|sum| *sum = *sum + odds).or_insert(odds);
                    }
                }
            }
        }
        let [plain_spin, retriggering_spin] = *self.stages[id].chain.alike.entry(context).or_insert([NOTHING; 2]);
        let [plain_spin, retriggering_spin] =
            [(plain_spin, plain), (retriggering_spin, retrigger)].map(|(known, branch)| {
                if known != NOTHING {
                    return known;
                }
                let node = self.grammar().reserve();
                self.define_spin(node, &step, vec![(Odds::ONE, branch.paid, NOTHING)]);
                node
            });
        self.stages[id].chain.alike.insert(context, [plain_spin, retriggering_spin]);
        let (finish, grammar) = (self.finish(id, plain.next)?, &mut self.rounds.grammar);
        let mut rest: Option<(Odds, NodeId)> = None;
        for plain_spins in (0..=ended.keys().copied().max().unwrap_or(0)).rev() {
            let mut options = Vec::from_iter(rest.map(|(odds, rest)| (odds, grammar.then(plain_spin, rest))));
            for (retriggers, odds) in ended.remove(&plain_spins).unwrap_or_default() {
                options.push((odds, (0..retriggers).fold(NOTHING, |rest, _| grammar.then(retriggering_spin, rest))));
            }
            options.retain(|(odds, _)| odds.value > 0.0);
            rest = (!options.is_empty()).then(|| grammar.mix(options));
        }
        Ok(rest.map(|(_, spins)| grammar.then(spins, finish)))
    }
}
