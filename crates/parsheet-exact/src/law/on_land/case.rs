//! One way in which the `on_land` rules can go, within which the reels are independent.
//!
//! A reading of one reel splits a case by that reel's columns. A sum over all the reels can't be split so. Each column
//! notes its part of that sum instead, and the case names the total that it stands for. Boards whose parts add up to
//! anything else belong to other cases, and are left out after the sweep.

use super::scope::Query;
use crate::effort::{Attempt, Budget, too_fine};
use crate::law::column::Column;
use crate::odds::{Groups, Interner, Mixture, Odds, add_to};
use parsheet_model::{Ratio, Value};
use std::rc::Rc;

#[derive(Clone)]
pub(crate) struct Case {
    /// The weight of each of its boards, over the chance that `reels` give that board.
    pub odds: Odds,
    pub vars: Vec<Value>,
    pub reels: Vec<Rc<Mixture<Column>>>,
    /// The total that each of the columns' `parts` must come to.
    pub totals: Vec<Ratio>,
    /// For each of those, a limit above which no case has its total, if one is known.
    pub limits: Vec<Option<Ratio>>,
    /// What has been read since the board last changed.
    pub(super) known: Vec<(Query, Ratio)>,
}

impl Case {
    pub fn new(vars: Vec<Value>, reels: Vec<Mixture<Column>>) -> Case {
        let (totals, limits, known) = Default::default();
        Case { odds: Odds::ONE, vars, reels: reels.into_iter().map(Rc::new).collect(), totals, limits, known }
    }

    pub(super) fn times(self, odds: Odds) -> Case {
        Case { odds: self.odds * odds, ..self }
    }

    /// Gives a reel these columns, whose odds need not add up to 1.
    pub(super) fn set_reel(&mut self, reel: usize, mut columns: Mixture<Column>) {
        let all: Odds = columns.values().copied().sum();
        if (all.value - 1.0).abs() > 1e-13 {
            columns.values_mut().for_each(|odds| *odds = *odds / all);
            self.odds = self.odds * all;
        }
        self.reels[reel] = columns.into();
    }

    /// Returns a case for each key that the columns of one reel have.
    pub(super) fn split_reel<Key: std::hash::Hash + Eq>(
        &self,
        reel: usize,
        key: impl Fn(&Column) -> Attempt<Key>,
        budget: &mut Budget,
    ) -> Attempt<Vec<(Case, Key)>> {
        budget.spend(200 + 30 * self.reels[reel].len())?;
        let mut by_key: Groups<Key, Mixture<Column>> = Groups::default();
        for (column, &odds) in self.reels[reel].iter() {
            by_key.entry(key(column)?).or_default().insert(column.clone(), odds);
        }
        let case = |(key, columns)| {
            let mut case = self.clone();
            case.set_reel(reel, columns);
            (case, key)
        };
        Ok(by_key.into_iter().map(case).collect())
    }

    /// Returns a case for each answer that the query can have.
    pub(super) fn split(mut self, query: Query, budget: &mut Budget) -> Attempt<Vec<Case>> {
        let knowing = |(mut case, answer): (Case, Ratio)| {
            case.known.push((query, answer));
            case
        };
        if let Some(reel) = query.reel() {
            let cases = self.split_reel(reel, |column| Ok(query.of(column).ok_or_else(too_fine)?), budget)?;
            return Ok(cases.into_iter().map(knowing).collect());
        }
        for columns in &mut self.reels {
            let mut noted = Mixture::default();
            for (column, &odds) in columns.iter() {
                let parts = [&column.parts[..], &[query.of(column).ok_or_else(too_fine)?]].concat();
                add_to(&mut noted, Column { parts, ..column.clone() }, odds);
            }
            *columns = noted.into();
        }
        self.limits.push(None);
        let answered = |case: Case| (case.totals[case.totals.len() - 1], case);
        Ok(self.by_totals(budget)?.into_iter().map(answered).map(|(answer, case)| knowing((case, answer))).collect())
    }

    /// Returns a case for each way in which the parts that have no total yet can add up.
    pub(super) fn by_totals(self, budget: &mut Budget) -> Attempt<Vec<Case>> {
        let mut sums = Interner::from_iter([vec![Ratio::ZERO; self.limits.len()]]);
        for columns in &self.reels {
            let parts: Interner<&Vec<Ratio>> = columns.keys().map(|column| &column.parts).collect();
            budget.spend(30 * columns.len() + 10 * sums.len() * parts.len())?;
            for (sum, part) in
                std::mem::take(&mut sums).iter().flat_map(|sum| parts.iter().map(move |part| (sum, part)))
            {
                let sum: Option<Vec<Ratio>> = sum.iter().zip(*part).map(|(sum, part)| sum.add(*part)).collect();
                sums.extend(Some(sum.ok_or_else(too_fine)?).filter(|sum| is_within(sum, &self.limits)));
            }
        }
        let own = sums.into_iter().filter(|totals| totals.starts_with(&self.totals));
        Ok(own.map(|totals| Case { totals, ..self.clone() }).collect())
    }
}

/// Says whether no sum is above its limit.
pub(crate) fn is_within(sums: &[Ratio], limits: &[Option<Ratio>]) -> bool {
    sums.iter().zip(limits).all(|(sum, limit)| limit.is_none_or(|limit| *sum <= limit))
}
