//! The mean length of a visit whose spins are all alike.
//!
//! Without a limit, each spin adds `a` more on average, and so does each of those, which gives `awarded / (1 − a)`. Under
//! `max_spins`, a table has the mean spins to come after `k` have been played and `n` granted in all:
//!
//! ```text
//! to_come(k, n) = 0 if n = k, and else 1 + Σ over what a spin may add of its chance × to_come(k + 1, min(limit, n + added))
//! ```

use super::rules::Case;
use super::{Audit, Term};
use crate::number::Style;
use parsheet_model::StageId;

/// A higher limit would need too large a table.
const MOST_SPINS: u32 = 250;

impl Audit<'_> {
    /// Returns the mean number of spins in a visit that is awarded so many. `cases` are those of one spin.
    pub fn mean_length(&mut self, id: StageId, cases: &[Case], awarded: &Term) -> Option<Term> {
        let stage = &self.slot.stages[id];
        let added: Term = cases.iter().map(|case| case.chance.clone() * case.added_spins.1.clone()).sum();
        let Some(limit) = stage.max_spins else {
            return (added.value < 1.0).then(|| awarded.clone() / (Term::number(1) - added));
        };
        if added.text == "0" {
            return Some(awarded.min(&self.number(format!("{}, most spins", stage.name), limit.into())));
        }
        (limit <= MOST_SPINS).then_some(())?;
        let from_start: Vec<Term> = self.once(format!("lengths {limit} {}", added.text), |audit| {
            let title = audit.title(format!("Mean spins to come in {}, by the spins granted in all", stage.name));
            audit.lengths.table(
                title,
                ["Spins played".into()].into_iter().chain((0..=limit).map(|granted| granted.to_string())),
            );
            let (top, mut later) = (audit.lengths.row + 1, Vec::<Term>::new());
            for played in (0..=limit).rev() {
                let sheet = &mut audit.lengths;
                (sheet.row, sheet.column) = (top + played, 0);
                sheet.count(played);
                sheet.column += played as u16;
                let to_come = |granted: u32| {
                    let onward = |case: &Case| match &*case.added_spins.1.text {
                        "0" => later[(granted - played - 1) as usize].clone(),
                        _ => {
                            let total = (Term::number(granted) + case.added_spins.1.clone()).min(&Term::number(limit));
                            Term::look_up(&later, total - Term::number(played))
                        }
                    };
                    Term::number(1) + cases.iter().map(|case| case.chance.clone() * onward(case)).sum()
                };
                let row = [Term::number(0)].into_iter().chain((played + 1..=limit).map(to_come));
                later = row.collect::<Vec<_>>().into_iter().map(|term| sheet.formula(term, Style::Fixed(4))).collect();
            }
            audit.lengths.row = top + limit;
            later
        });
        Some(Term::look_up(&from_start, awarded.min(&Term::number(limit)) + Term::number(1)))
    }
}
