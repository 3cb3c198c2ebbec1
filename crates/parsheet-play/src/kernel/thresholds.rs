//! Tells from the symbol counts alone that none of some conditions can hold.

use super::{Counts, LANES};
use parsheet_model::{Comparison, Expr, Formula, Ratio};

/// A count for each symbol. Unless the board reaches one of them, none of the conditions holds.
///
/// For example, `count(S) >= 3` gives `S` the threshold 3. Reaching a threshold doesn't prove that a condition holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Thresholds(pub Counts);

impl Thresholds {
    /// No board reaches these thresholds.
    pub const NEVER: Thresholds = Thresholds([u8::MAX; LANES]);
    /// Every board reaches these thresholds.
    pub const ALWAYS: Thresholds = Thresholds([0; LANES]);

    /// Returns `None` if the counts can't rule out one of the conditions. A missing condition always holds.
    pub fn of<'a>(conditions: impl IntoIterator<Item = Option<&'a Formula>>) -> Option<Thresholds> {
        Thresholds::any(conditions.into_iter().map(|condition| Thresholds::of_test(&condition?.expr)))
    }

    /// Returns thresholds that are reached whenever any of the given ones are.
    fn any(alternatives: impl IntoIterator<Item = Option<Thresholds>>) -> Option<Thresholds> {
        alternatives.into_iter().try_fold(Thresholds::NEVER, |so_far, next| {
            let next = next?;
            Some(Thresholds(std::array::from_fn(|symbol| so_far.0[symbol].min(next.0[symbol]))))
        })
    }

    fn at_least(symbol: u8, count: i64) -> Option<Thresholds> {
        let mut thresholds = Thresholds::NEVER;
        *thresholds.0.get_mut(usize::from(symbol))? = count.clamp(0, u8::MAX.into()) as u8;
        (count > 0).then_some(thresholds)
    }

    /// Skipping a test must not skip a fault that testing it would raise, so only what can't fail is passed over.
    fn of_test(test: &Expr) -> Option<Thresholds> {
        match test {
            Expr::Or(tests) => Thresholds::any(tests.iter().map(Thresholds::of_test)),
            Expr::And(tests) => {
                let safe = tests.iter().take_while(|test| cannot_fail(test));
                safe.filter_map(Thresholds::of_test).max_by_key(|thresholds| thresholds.0.iter().copied().min())
            }
            Expr::Shows(symbol, _) if cannot_fail(test) => Thresholds::at_least(*symbol, 1),
            Expr::Compare(comparison, sides) if cannot_fail(test) => match (comparison, &**sides) {
                (Comparison::AtLeast | Comparison::Equal, [sum, Expr::Number(least)])
                | (Comparison::AtMost | Comparison::Equal, [Expr::Number(least), sum]) => {
                    Thresholds::of_sum(sum, least.ceil())
                }
                (Comparison::Greater, [sum, Expr::Number(below)]) | (Comparison::Less, [Expr::Number(below), sum]) => {
                    Thresholds::of_sum(sum, below.floor().saturating_add(1))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Returns thresholds for `sum >= least`. If `a + b` is at least `least`, then one of them is at least half of it.
    fn of_sum(sum: &Expr, least: i64) -> Option<Thresholds> {
        match sum {
            Expr::Count(symbol) | Expr::CountOnReel(symbol, _) => Thresholds::at_least(*symbol, least),
            // `reels(S)` is compiled to a sum of such terms.
            Expr::Min(terms) => match &terms[..] {
                [Expr::Number(Ratio::ONE), count @ Expr::CountOnReel(..)] => Thresholds::of_sum(count, least),
                _ => None,
            },
            Expr::Arithmetic(parsheet_model::Arithmetic::Add, terms) => {
                Thresholds::any(terms.iter().map(|term| Thresholds::of_sum(term, least - least / 2)))
            }
            _ => None,
        }
    }
}

/// Whether evaluating the test is sure to raise no fault.
fn cannot_fail(test: &Expr) -> bool {
    test.parts().all(|part| match part {
        Expr::CountOnReel(..) | Expr::Shows(..) => part.operands().iter().all(|place| place.as_number().is_some()),
        Expr::Arithmetic(operation, _) => *operation != parsheet_model::Arithmetic::Divide,
        Expr::Nth(_) | Expr::Pays(..) => false,
        _ => true,
    })
}
