//! Retriggers without limit, solved without counting the spins left.
//!
//! Call a *unit* one spin together with all the spins that it adds, and all that those add. A visit of `n` spins is
//! `n` units in a row, and a unit is a spin and then `k` units. If `G[s, t]` is the chance that a unit from position
//! `s` ends at `t`, then `G = Σₖ Aₖ Gᵏ`, where `Aₖ` holds the chances of the spins that add `k`. Given `G`, there is a
//! node for each unit and end, and the grammar is finite.

use super::Builder;
use super::chain::{Position, SpinStep};
use crate::effort::{Attempt, OutOfReach};
use crate::grammar::{NOTHING, NodeId};
use crate::odds::{Interner, Odds};
use nalgebra::DMatrix;
use parsheet_model::StageId;
use rustc_hash::FxHashMap;
use std::{collections::BTreeMap, rc::Rc};

const MOST_POSITIONS: usize = 100;
const MOST_TURNS: usize = 20_000;

/// The node for each start, number of units, and end.
#[derive(Default)]
pub(super) struct UnitCache(FxHashMap<(Position, u32, Position), NodeId>);

/// The matrix `G` over `positions`, with those of its powers that have been needed.
struct Passage {
    positions: Interner<Position>,
    powers: FxHashMap<u32, DMatrix<f64>>,
}

impl Passage {
    fn power(&mut self, units: u32) -> &DMatrix<f64> {
        if !self.powers.contains_key(&units) {
            let size = self.positions.len();
            let power = if units == 0 {
                DMatrix::identity(size, size)
            } else {
                product(&self.power(units / 2).clone(), self.power(units - units / 2))
            };
            self.powers.insert(units, power);
        }
        &self.powers[&units]
    }

    /// Lists where so many units can end, with the odds. A sure end has exact odds, which keeps the RTP's fraction.
    fn ends(&mut self, from: Position, units: u32) -> Vec<(Position, Odds)> {
        let row = self.positions.get_index_of(&from).expect("every position is listed");
        let row: Vec<f64> = self.power(units).row(row).iter().copied().collect();
        let ends: Vec<_> = self.positions.iter().copied().zip(row).filter(|&(_, chance)| chance > 0.0).collect();
        ends.iter().map(|&(end, chance)| (end, if ends.len() == 1 { Odds::ONE } else { Odds::float(chance) })).collect()
    }

    fn chance(&mut self, from: Position, units: u32, to: Position) -> Option<Odds> {
        self.ends(from, units).into_iter().find(|&(end, _)| end == to).map(|(_, odds)| odds)
    }
}

/// Multiplies by columns and skips the zeros, which are most entries. It gives the same bits on every CPU, as `gemm`
/// would not.
fn product(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    let mut product = DMatrix::zeros(left.nrows(), right.ncols());
    for (column, factors) in right.column_iter().enumerate() {
        for (inner, &factor) in factors.iter().enumerate().filter(|(_, factor)| **factor > 0.0) {
            product.column_mut(column).axpy(factor, &left.column(inner), 1.0);
        }
    }
    product
}

impl Builder<'_, '_> {
    /// Returns the rest of a visit with `spins` spins left, or `None` if there are too many positions.
    pub(super) fn branching(
        &mut self,
        id: StageId,
        start: Position,
        spins: u32,
        contexts: &[usize],
    ) -> Attempt<Option<NodeId>> {
        let steps: BTreeMap<usize, Rc<SpinStep>> =
            contexts.iter().map(|&context| Ok((context, self.step_from(id, context)?))).collect::<Attempt<_>>()?;
        let nexts = steps.values().flat_map(|step| &step.branches).map(|branch| branch.next);
        let positions: Interner<Position> = [start].into_iter().chain(nexts).collect();
        if positions.len() > MOST_POSITIONS {
            return Ok(None);
        }
        let mut passage = self.passage(id, positions, &steps)?;
        let ends = passage.ends(start, spins);
        // With one end, the grammar holds even for visits that may never end, and the solver finds those out.
        let retriggers = self.slot.stages[id].retrigger().is_some();
        if retriggers && ends.len() != 1 && ends.iter().map(|(_, odds)| odds.value).sum::<f64>() < 1.0 - 1e-9 {
            return match self.slot.max_win {
                None => Err(self.slot.stages[id].endless("its expected length is infinite").into()),
                Some(_) => Err(OutOfReach("only the cap ends its retriggers".into()).into()),
            };
        }
        let mut options = Vec::new();
        let mut waiting = Vec::new();
        for (end, odds) in ends {
            let (units, finish) =
                (self.units(id, &mut passage, (start, spins, end), &mut waiting)?, self.finish(id, end)?);
            options.push((odds, self.grammar().then(units, finish)));
        }
        while let Some((node, context, end)) = waiting.pop() {
            let mut options = Vec::new();
            for branch in &steps[&context].branches {
                if let Some(odds) = passage.chance(branch.next, branch.added, end) {
                    let added = self.units(id, &mut passage, (branch.next, branch.added, end), &mut waiting)?;
                    options.push((branch.odds * odds, branch.paid, added));
                }
            }
            self.define_spin(node, &steps[&context], options);
        }
        Ok(Some(self.grammar().mix(options).1))
    }

    /// Iterates `G = Σₖ Aₖ Gᵏ` from 0, which rises to the least solution.
    fn passage(
        &mut self,
        id: StageId,
        positions: Interner<Position>,
        steps: &BTreeMap<usize, Rc<SpinStep>>,
    ) -> Attempt<Passage> {
        let size = positions.len();
        let mut by_added: BTreeMap<u32, DMatrix<f64>> = BTreeMap::new();
        let mut ended = DMatrix::zeros(size, size);
        for (from, position) in positions.iter().enumerate() {
            ended[(from, from)] = position.context.is_none().into();
            for branch in
                position.context.and_then(|context| steps.get(&context)).iter().flat_map(|step| &step.branches)
            {
                let to = positions.get_index_of(&branch.next).expect("every position is listed");
                by_added.entry(branch.added).or_insert_with(|| DMatrix::zeros(size, size))[(from, to)] +=
                    branch.odds.value;
            }
        }
        // If every spin leads to one position, that is where every unit ends, however long it takes.
        let sure = (0..size)
            .find(|&to| steps.values().flat_map(|step| &step.branches).all(|branch| branch.next == positions[to]));
        let mut passage = Passage { positions, powers: FxHashMap::default() };
        let mut unit = DMatrix::from_fn(size, size, |_, to| (Some(to) == sure).into());
        for _ in 0..MOST_TURNS {
            passage.powers = FxHashMap::from_iter([(1, unit.clone())]);
            if sure.is_some() {
                return Ok(passage);
            }
            let next =
                by_added.iter().fold(ended.clone(), |sum, (&added, spins)| sum + product(spins, passage.power(added)));
            self.spend(id, passage.powers.len() * size.pow(3) / 500)?;
            if next.iter().zip(&unit).all(|(next, before)| next - before <= 1e-16 * next) {
                return Ok(passage);
            }
            unit = next;
        }
        Err(OutOfReach("it is so near to retriggering for ever that its chain doesn't settle".into()).into())
    }

    /// Returns the node of `count` units from one position, given that they end at another.
    ///
    /// It splits them into halves of `a` and `b` units, which meet at `m` with odds in proportion to
    /// `Gᵃ[from, m] · Gᵇ[m, to]`. A single unit is only reserved, and is left in `waiting` to be defined.
    fn units(
        &mut self,
        id: StageId,
        passage: &mut Passage,
        (from, count, to): (Position, u32, Position),
        waiting: &mut Vec<(NodeId, usize, Position)>,
    ) -> Attempt<NodeId> {
        let (Some(context), 1..) = (from.context, count) else { return Ok(NOTHING) };
        let key = (Position { finish: 0, ..from }, count, to);
        if let Some(&node) = self.stages[id].units.0.get(&key) {
            return Ok(node);
        }
        let node = if count == 1 {
            waiting.push((self.grammar().reserve(), context, to));
            waiting[waiting.len() - 1].0
        } else {
            let (first, second) = (count / 2, count - count / 2);
            let mut options = Vec::new();
            for (middle, odds) in passage.ends(from, first) {
                self.spend(id, 20)?;
                if let Some(onwards) = passage.chance(middle, second, to) {
                    let halves = (
                        self.units(id, passage, (from, first, middle), waiting)?,
                        self.units(id, passage, (middle, second, to), waiting)?,
                    );
                    options.push((odds * onwards, self.grammar().then(halves.0, halves.1)));
                }
            }
            self.grammar().mix(options).1
        };
        self.stages[id].units.0.insert(key, node);
        Ok(node)
    }
}
