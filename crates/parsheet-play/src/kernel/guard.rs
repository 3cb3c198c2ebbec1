//! Telling from the symbol counts alone that no condition can hold.

use super::{Counts, LANES};
use parsheet_model::{Comparison, Expr, Formula, Ratio};

/// By symbol: a count. Unless one of them is reached, none of the conditions holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Guard(pub Counts);

impl Guard {
    pub const NEVER: Guard = Guard([u8::MAX; LANES]);
    pub const ALWAYS: Guard = Guard([0; LANES]);

    /// `None` if some condition can't be told from counts. A missing condition always holds.
    pub fn of<'a>(conditions: impl IntoIterator<Item = Option<&'a Formula>>) -> Option<Guard> {
        Guard::any(conditions.into_iter().map(|condition| Guard::of_test(&condition?.expr)))
    }

    fn any(guards: impl IntoIterator<Item = Option<Guard>>) -> Option<Guard> {
        guards.into_iter().try_fold(Guard::NEVER, |so_far, next| {
            let next = next?;
            Some(Guard(std::array::from_fn(|symbol| so_far.0[symbol].min(next.0[symbol]))))
        })
    }

    fn at_least(symbol: u8, count: i64) -> Option<Guard> {
        let mut guard = Guard::NEVER;
        *guard.0.get_mut(usize::from(symbol))? = count.clamp(0, u8::MAX.into()) as u8;
        (count > 0).then_some(guard)
    }

    /// Skipping a test must not skip a fault that testing it would raise, so only what can't fail is passed over.
    fn of_test(test: &Expr) -> Option<Guard> {
        match test {
            Expr::Or(tests) => Guard::any(tests.iter().map(Guard::of_test)),
            Expr::And(tests) => {
                let safe = tests.iter().take_while(|test| cannot_fail(test));
                safe.filter_map(Guard::of_test).max_by_key(|guard| guard.0.iter().copied().min())
            }
            Expr::Shows(symbol, _) if cannot_fail(test) => Guard::at_least(*symbol, 1),
            Expr::Compare(comparison, sides) if cannot_fail(test) => match (comparison, &**sides) {
                (Comparison::AtLeast | Comparison::Equal, [sum, Expr::Number(least)])
                | (Comparison::AtMost | Comparison::Equal, [Expr::Number(least), sum]) => {
                    Guard::of_sum(sum, least.ceil())
                }
                (Comparison::Greater, [sum, Expr::Number(below)]) | (Comparison::Less, [Expr::Number(below), sum]) => {
                    Guard::of_sum(sum, below.floor().saturating_add(1))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// If `a + b` is at least `least`, one of them is at least half of it.
    fn of_sum(sum: &Expr, least: i64) -> Option<Guard> {
        match sum {
            Expr::Count(symbol) | Expr::CountOnReel(symbol, _) => Guard::at_least(*symbol, least),
            // A term of `reels(S)`.
            Expr::Min(terms) => match &terms[..] {
                [Expr::Number(Ratio::ONE), count @ Expr::CountOnReel(..)] => Guard::of_sum(count, least),
                _ => None,
            },
            Expr::Arithmetic(parsheet_model::Arithmetic::Add, terms) => {
                Guard::any(terms.iter().map(|term| Guard::of_sum(term, least - least / 2)))
            }
            _ => None,
        }
    }
}

fn cannot_fail(test: &Expr) -> bool {
    test.parts().all(|part| match part {
        Expr::CountOnReel(..) | Expr::Shows(..) => part.operands().iter().all(|place| place.as_number().is_some()),
        Expr::Arithmetic(operation, _) => *operation != parsheet_model::Arithmetic::Divide,
        Expr::Nth(_) | Expr::Pays(..) => false,
        _ => true,
    })
}
