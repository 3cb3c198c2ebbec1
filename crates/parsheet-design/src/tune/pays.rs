//! What makes a paytable look made by a person: round pays, in order.

use parsheet_load::{Model, NumberKind, Tunables};
use parsheet_model::{Ratio, Symbol};
use std::collections::BTreeMap;

/// Says whether a pay is one that a designer would write, such as 8, 12, 35, 125 or 0.4, and not 37 or 1,235.
pub(super) fn is_round(pay: Ratio) -> bool {
    let Some(mut digits) = pay.to_decimal().map(|decimal| decimal.mantissa().unsigned_abs()) else { return true };
    while digits >= 10 && digits % 10 == 0 {
        digits /= 10;
    }
    digits <= 12 || [14, 15, 16, 18, 24, 35, 45].contains(&digits) || digits < 200 && digits % 25 == 0
}

/// Returns the number of steps nearest to `position` that makes a round pay, unless that is over an eighth away.
pub(super) fn nearest_round(position: f64, step: Ratio) -> f64 {
    let nearby = (0..=(position / 8.0).min(1e4) as i64)
        .flat_map(|gap| [position.floor() as i64 - gap, position.ceil() as i64 + gap]);
    let round = nearby.filter(|&steps| step.mul(Ratio::whole(steps)).is_some_and(is_round)).take(2);
    round
        .map(|steps| steps as f64)
        .min_by(|one, other| (one - position).abs().total_cmp(&(other - position).abs()))
        .unwrap_or(position.round())
}

/// The order that pays keep within each row and each column of their paytable.
pub(super) struct PayOrder {
    /// Each pair is a lower and a higher pay, as indices of numbers, with the least gap between their values.
    pub pairs: Vec<(usize, usize, f64)>,
    /// For each number, the least and the most that the pays which don't move leave it.
    pub limits: Vec<(f64, f64)>,
}

impl PayOrder {
    pub fn new(model: &Model, marks: &Tunables) -> PayOrder {
        let place = |at: usize| {
            if let NumberKind::Pay(rule, symbol, count) = marks.numbers[at].kind {
                Some((at, rule, symbol, count))
            } else {
                None
            }
        };
        let pays: Vec<(usize, usize, Symbol, u32)> = (0..marks.numbers.len()).filter_map(place).collect();
        let value = |at: usize| marks.numbers[at].value.to_f64();
        let of_row = |rule: usize, symbol: Symbol| {
            pays.iter().filter(|pay| (pay.1, pay.2) == (rule, symbol)).map(|pay| value(pay.0)).sum::<f64>()
        };
        // Of two equal pays, the higher is that of the better symbol, of the one that is listed first, or of the longer run.
        let mut lines = BTreeMap::<_, Vec<(usize, [f64; 3])>>::new();
        for &(at, rule, symbol, count) in &pays {
            lines.entry((rule, false, count)).or_default().push((at, [value(at), of_row(rule, symbol), -(at as f64)]));
            if count > 0 {
                lines.entry((rule, true, symbol.into())).or_default().push((at, [value(at), count.into(), 0.0]));
            }
        }
        let mut pairs = Vec::new();
        for ((_, is_row, _), mut line) in lines {
            line.sort_by(|one, other| one.1.partial_cmp(&other.1).unwrap_or(std::cmp::Ordering::Equal));
            for [low, high] in line.array_windows().map(|[low, high]| [low.0, high.0]) {
                pairs.push((
                    low,
                    high,
                    if is_row { marks.numbers[low].step.to_f64().min(value(high) - value(low)) } else { 0.0 },
                ));
            }
        }
        for (rule, symbols) in &marks.alike {
            let own = || pays.iter().filter(|pay| pay.1 == *rule && symbols.contains(&pay.2));
            for one in own() {
                let equal =
                    own().filter(|other| other.0 != one.0 && other.3 == one.3 && value(other.0) == value(one.0));
                pairs.extend(equal.map(|other| (one.0, other.0, 0.0)));
            }
        }
        let mut limits = vec![(f64::NEG_INFINITY, f64::INFINITY); marks.numbers.len()];
        for &(at, rule, symbol, count) in &pays {
            let rows = model.slot().iter().flat_map(|slot| &slot.win_rules[rule].pays).collect::<Vec<_>>();
            let listed = rows
                .iter()
                .flat_map(|(symbol, steps)| steps.0.iter().map(|&(count, pay)| (*symbol, count, pay.to_f64())));
            // A pay that equals a tunable one of its count is that one, or follows it.
            let is_fixed = |&(_, count, pay): &(Symbol, u32, f64)| {
                pays.iter().all(|known| (known.1, known.3) != (rule, count) || value(known.0) != pay)
            };
            for (.., pay) in listed.filter(|other| other.0 == symbol || other.1 == count).filter(is_fixed) {
                limits[at] = if pay < value(at) {
                    (limits[at].0.max(pay), limits[at].1)
                } else {
                    (limits[at].0, limits[at].1.min(pay))
                };
            }
        }
        PayOrder { pairs, limits }
    }

    pub fn holds(&self, numbers: &[Ratio]) -> bool {
        self.pairs.iter().all(|&(low, high, gap)| numbers[low].to_f64() + gap <= numbers[high].to_f64() * (1.0 + 1e-12))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pay_goes_to_the_nearest_round_one_on_its_grid() {
        let pay = |wanted: f64, step: i64| step as f64 * nearest_round(wanted / step as f64, Ratio::whole(step));
        assert_eq!(
            [pay(1236.0, 5), pay(37.2, 1), pay(7.4, 1), pay(131.0, 5), pay(57.0, 2)],
            [1250.0, 35.0, 7.0, 125.0, 60.0]
        );
        assert!(
            ["0.4", "1.25", "750"].iter().all(|pay| is_round(Ratio::parse(pay).unwrap()))
                && !is_round(Ratio::whole(1235))
        );
    }
}
