//! Tells from the counts of symbols alone that some rules can't do anything.

use crate::board::place;
use crate::frame::Frame;
use parsheet_model::{Among, Arithmetic, Comparison, Expr, FIRST_SYMBOL_VAR, Reading, Rule, Symbol};

/// Some counts, each with a threshold. Unless one of them reaches its threshold, the rules do nothing.
#[derive(Clone, Default)]
pub(crate) struct Guard(Vec<Threshold>);

#[derive(Clone)]
struct Threshold {
    /// The symbols whose counts are added up.
    symbols: Vec<Symbol>,
    /// Whether they are counted as they landed, and not as the board now stands.
    as_landed: bool,
    least: i64,
}

impl Guard {
    /// Returns `None` if the counts can't rule out one of the rules.
    pub fn of_rules(rules: &[Rule]) -> Option<Guard> {
        let of_rule = |rule: &Rule| match (&rule.when, &rule.chance, &rule.cells) {
            (Some(when), ..) => Guard::of_test(&when.expr),
            (None, None, Some(cells))
                if cells.among == Among::Cells && cells.pick.is_none() && cells.limit.is_none() =>
            {
                let symbols =
                    cells.symbols.as_ref().filter(|symbols| symbols.iter().all(|&symbol| symbol < FIRST_SYMBOL_VAR))?;
                Some(Guard(vec![Threshold { symbols: symbols[..].into(), as_landed: false, least: 1 }]))
            }
            _ => None,
        };
        Guard::any(rules.iter().map(of_rule))
    }

    /// Skipping a test must not skip a mistake in it, so only what can't fail is passed over.
    pub fn of_test(test: &Expr) -> Option<Guard> {
        match test {
            Expr::Or(tests) => Guard::any(tests.iter().map(Guard::of_test)),
            Expr::And(tests) => tests.iter().take_while(|test| cannot_fail(test)).find_map(Guard::of_test),
            Expr::Compare(comparison, sides) => {
                let least = match (comparison, sides[1].as_number()?) {
                    (Comparison::AtLeast | Comparison::Equal, number) => number.ceil(),
                    (Comparison::Greater, number) => number.floor().saturating_add(1),
                    _ => return None,
                };
                let mut counted = Vec::new();
                for part in sides[0].parts() {
                    match *part {
                        Expr::Arithmetic(Arithmetic::Add, _) => {}
                        Expr::Count(symbol) if symbol < FIRST_SYMBOL_VAR => counted.push((symbol, false)),
                        Expr::Reading(Reading::Landed(symbol)) if symbol < FIRST_SYMBOL_VAR => {
                            counted.push((symbol, true))
                        }
                        _ => return None,
                    }
                }
                let (as_landed, symbols) = (counted.first()?.1, counted.iter().map(|count| count.0).collect());
                counted
                    .iter()
                    .all(|count| count.1 == as_landed)
                    .then(|| Guard(vec![Threshold { symbols, as_landed, least }]))
            }
            _ => None,
        }
    }

    /// Returns a guard that lets through whatever one of these does.
    fn any(guards: impl Iterator<Item = Option<Guard>>) -> Option<Guard> {
        let mut all: Vec<Threshold> = Vec::new();
        for next in guards.collect::<Option<Vec<_>>>()?.into_iter().flat_map(|guard| guard.0) {
            match all.iter_mut().find(|known| (&known.symbols, known.as_landed) == (&next.symbols, next.as_landed)) {
                Some(known) => known.least = known.least.min(next.least),
                None => all.push(next),
            }
        }
        Some(Guard(all))
    }

    /// Returns the symbols of the only threshold, whether they are counted as they landed, and how many are needed.
    pub fn only_threshold(&self) -> Option<(&[Symbol], bool, usize)> {
        let [Threshold { symbols, as_landed, least }] = &self.0[..] else { return None };
        Some((symbols, *as_landed, usize::from(u8::try_from(*least).ok()?)))
    }

    #[inline(always)]
    pub fn is_reached(&self, frame: &Frame) -> bool {
        for Threshold { symbols, as_landed, least } in &self.0 {
            let counts = if *as_landed { &frame.spin.landed } else { &frame.board.counts };
            let count = match symbols[..] {
                [only] => counts[place(only)].into(),
                _ => symbols.iter().map(|&symbol| i64::from(counts[place(symbol)])).sum::<i64>(),
            };
            if count >= *least {
                return true;
            }
        }
        false
    }
}

/// Whether evaluating an expression is sure to raise no fault, other than an overflow.
pub(super) fn cannot_fail(expr: &Expr) -> bool {
    expr.parts().all(|part| match part {
        Expr::CountOnReel(..) | Expr::Shows(..) => part.operands().iter().all(|place| place.as_number().is_some()),
        Expr::Arithmetic(operation, _) => *operation != Arithmetic::Divide,
        Expr::Nth(_) | Expr::Pays(..) => false,
        _ => true,
    })
}
