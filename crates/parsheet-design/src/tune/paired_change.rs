//! Measures on paired rounds what a small change of a design does to the goals.
//!
//! A small change `δ` of weights shows in only a few draws, so its noise is large beside it. The figures are smooth in the
//! weights, so that part is played `k` times as large, in both directions:
//!
//! ```text
//! change = (figure(weights + kδ) − figure(weights − kδ)) / 2k
//! ```

use super::measure::{Figures, Measurer};
use super::space::Design;
use parsheet_analysis::error_of_parts;
use parsheet_load::NumberKind;
use parsheet_model::Ratio;
use parsheet_stats::Figure;

const PARTS: u64 = 32;
/// No weight is played further than this share from its value.
const MOST_MOVED: f64 = 0.3;

impl Measurer<'_> {
    /// Returns pairs of designs, each with the factor by which its difference counts towards the change.
    fn pairs_for(&self, from: &Design, to: &Design) -> Option<Vec<([Design; 2], f64)>> {
        let is_weight = |&at: &usize| {
            matches!(self.space.marks.numbers[at].kind, NumberKind::Weight(_)) && from.numbers[at] != to.numbers[at]
        };
        let weights: Vec<usize> = (0..from.numbers.len()).filter(is_weight).collect();
        let moved = |&at: &usize| (to.numbers[at].to_f64() / from.numbers[at].to_f64() - 1.0).abs();
        let times = (MOST_MOVED / weights.iter().map(moved).fold(0.0, f64::max)) as i64;
        if weights.is_empty() || times < 3 {
            return Some(vec![([from.clone(), to.clone()], 1.0)]);
        }
        let with_weights = |times: i64| {
            let mut design = to.clone();
            for &at in &weights {
                design.numbers[at] =
                    to.numbers[at].sub(from.numbers[at])?.mul(Ratio::whole(times))?.add(from.numbers[at])?;
            }
            Some(design)
        };
        let mut pairs = vec![([with_weights(-times)?, with_weights(times)?], 0.5 / times as f64)];
        pairs
            .extend(Some(with_weights(0)?).filter(|design| design != from).map(|design| ([from.clone(), design], 1.0)));
        Some(pairs)
    }

    /// Returns the change in each of these goals' figures, with its error. `rounds` has those of each mode.
    pub fn paired_change(&self, from: &Design, to: &Design, goals: &[usize], rounds: &[u64]) -> Option<Figures> {
        let mut played = Vec::new();
        for ([before, after], factor) in self.pairs_for(from, to)? {
            played.push((self.paired(&before, goals, rounds, PARTS)?, -factor));
            played.push((self.paired(&after, goals, rounds, PARTS)?, factor));
        }
        let of_goal = |goal: usize| {
            let change = |part: Option<usize>| {
                let terms = played.iter().map(|(figures, factor)| {
                    Some(factor * part.map_or(&figures.whole, |part| &figures.parts[part])[goal].as_ref()?.value)
                });
                terms.sum::<Option<f64>>()
            };
            let parts: Vec<f64> = (0..PARTS as usize).map(|part| change(Some(part))).collect::<Option<_>>()?;
            Some(Figure::simulated(change(None)?, error_of_parts(&parts))).filter(|_| !self.goals[goal].is_rare())
        };
        Some((0..self.goals.len()).map(of_goal).collect())
    }
}
