//! The designs that a model's marks allow, as points whose coordinates are the things that can be tuned.

use super::layout::{Layout, count_of};
use super::pays::{PayOrder, is_round};
use parsheet_load::{Difference, Model, NumberKind, Tunables, changed_stops, stacks_of};
use parsheet_model::{Ratio, Symbol};

/// The symbols of each tunable strip and the value of each tunable number, in the order of the model's marks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Design {
    pub strips: Vec<Vec<Symbol>>,
    pub numbers: Vec<Ratio>,
}

/// One coordinate of a design. Its *position* is counted in steps, each of which is the least that it can change by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tunable {
    Number(usize),
    /// The stops of a symbol on a strip. On a weighted strip, a stop of the mean weight counts as one.
    Count(usize, Symbol),
    /// The stops of a symbol on a strip that lie right below another of it.
    Stacking(usize, Symbol),
}

/// Some tunables by their indices, each with the steps that it moves by.
pub(super) type Steps = smallvec::SmallVec<[(usize, i64); 4]>;

pub(super) struct Space<'a> {
    pub model: &'a Model,
    pub marks: Tunables,
    pub original: Design,
    pub tunables: Vec<Tunable>,
    pub ordinary: Vec<Symbol>,
    pub pay_order: PayOrder,
    /// Whether the original is only a first draft, which there is no reason to stay near.
    pub is_draft: bool,
    first_positions: Vec<f64>,
}

impl Tunable {
    pub fn strip(self) -> Option<usize> {
        if let Tunable::Count(strip, _) | Tunable::Stacking(strip, _) = self { Some(strip) } else { None }
    }
}

impl<'a> Space<'a> {
    pub fn new(model: &'a Model, marks: Tunables, is_draft: bool) -> Space<'a> {
        let strips: Vec<Vec<Symbol>> = marks.strips.iter().map(|strip| strip.stops()).collect();
        let mut tunables: Vec<Tunable> = (0..marks.numbers.len()).map(Tunable::Number).collect();
        for (index, strip) in marks.strips.iter().enumerate() {
            let mut movable = strip.movable.clone();
            movable.sort_unstable();
            movable.dedup();
            movable.retain(|&symbol| {
                *strip.rules.counts[usize::from(symbol)].end() > 0 || strips[index].contains(&symbol)
            });
            tunables.extend(movable.iter().map(|&symbol| Tunable::Count(index, symbol)));
            let may_stack = |symbol: &&Symbol| {
                strip.rules.stacks[usize::from(**symbol)].contains(&1)
                    && strip.rules.stacks[usize::from(**symbol)].contains(&2)
            };
            tunables.extend(movable.iter().filter(may_stack).map(|&symbol| Tunable::Stacking(index, symbol)));
        }
        let original = Design { strips, numbers: marks.numbers.iter().map(|number| number.value).collect() };
        let (ordinary, pay_order) =
            (model.slot().map(parsheet_load::ordinary_symbols).unwrap_or_default(), PayOrder::new(model, &marks));
        let space =
            Space { model, marks, original, tunables, ordinary, pay_order, is_draft, first_positions: Vec::new() };
        Space { first_positions: space.positions(&space.original), ..space }
    }

    pub fn positions(&self, design: &Design) -> Vec<f64> {
        let position = |&tunable: &Tunable| match tunable {
            Tunable::Number(index) => {
                design.numbers[index].div(self.marks.numbers[index].step).map_or(0.0, Ratio::to_f64)
            }
            Tunable::Count(strip, symbol) => {
                let own = design.strips[strip].iter().enumerate().filter(|(_, shown)| **shown == symbol);
                own.map(|(stop, _)| self.stop_size(strip, stop)).sum()
            }
            Tunable::Stacking(strip, symbol) => {
                design.strips[strip].windows(2).filter(|pair| *pair == [symbol; 2]).count() as f64
                    + f64::from([design.strips[strip].first(), design.strips[strip].last()] == [Some(&symbol); 2])
            }
        };
        self.tunables.iter().map(position).collect()
    }

    /// Returns a stop's weight over the mean weight of its strip.
    pub fn stop_size(&self, strip: usize, stop: usize) -> f64 {
        let weights = &self.marks.strips[strip].weights;
        if self.is_weighted(strip) {
            (weights[stop] * weights.len() as u64) as f64 / weights.iter().sum::<u64>() as f64
        } else {
            1.0
        }
    }

    pub fn is_weighted(&self, strip: usize) -> bool {
        self.marks.strips[strip].is_weighted
    }

    pub fn index_of(&self, tunable: Tunable) -> Option<usize> {
        self.tunables.iter().position(|&known| known == tunable)
    }

    /// Returns the steps that a tunable must move by at once, which is the height of stacks that have only one.
    pub fn unit(&self, index: usize) -> i64 {
        let Tunable::Count(strip, symbol) = self.tunables[index] else { return 1 };
        let heights = &self.marks.strips[strip].rules.stacks[usize::from(symbol)];
        if heights.start() == heights.end() { *heights.start() as i64 } else { 1 }
    }

    /// Returns the steps that the marks let a tunable go down and up from a design. A limit that is broken already may
    /// stay broken.
    pub fn room(&self, design: &Design, index: usize) -> (f64, f64) {
        let (down, up) = match self.tunables[index] {
            Tunable::Number(at) => {
                let (number, (least, most)) = (&self.marks.numbers[at], self.pay_order.limits[at]);
                let (step, value) = (number.step.to_f64(), design.numbers[at].to_f64());
                let (least, most) = (
                    least.max(number.at_least.to_f64()),
                    most.min(number.at_most.map_or(f64::INFINITY, Ratio::to_f64)),
                );
                ((least / step - 1e-9).ceil() - value / step, (most / step + 1e-9).floor() - value / step)
            }
            Tunable::Count(strip, symbol) => {
                let (rules, count) = (&self.marks.strips[strip].rules, count_of(&design.strips[strip], symbol) as f64);
                let (range, lowest) = (&rules.counts[usize::from(symbol)], *rules.stacks[usize::from(symbol)].start());
                (
                    (if *range.start() == 0 { 0 } else { lowest.max(*range.start()) }) as f64 - count,
                    *range.end() as f64 - count,
                )
            }
            Tunable::Stacking(strip, symbol) => {
                let (stops, tallest) =
                    (&design.strips[strip], *self.marks.strips[strip].rules.stacks[usize::from(symbol)].end());
                let (count, stacks) =
                    (count_of(stops, symbol), stacks_of(stops).iter().filter(|stack| stack.0 == symbol).count());
                (stacks as f64 - count as f64, stacks as f64 - count.div_ceil(tallest) as f64)
            }
        };
        (down.min(0.0), up.max(0.0))
    }

    /// Returns the stops by which a strip may get shorter and longer.
    pub fn room_of_length(&self, design: &Design, strip: usize) -> (f64, f64) {
        let (length, stops) = (&self.marks.strips[strip].length, design.strips[strip].len() as f64);
        // A strip that is too long or too short is brought within its range.
        (*length.start() as f64 - stops, *length.end() as f64 - stops)
    }

    /// Returns the steps that count as a change of 100% in a tunable that is at this position.
    pub fn size(&self, index: usize, position: f64) -> f64 {
        match self.tunables[index] {
            Tunable::Number(at) => {
                let number = &self.marks.numbers[at];
                let width = number
                    .at_most
                    .filter(|_| number.kind == NumberKind::Parameter)
                    .map_or(0.0, |most| most.to_f64() - number.at_least.to_f64());
                position.abs().max(1.0).max(0.25 * width / number.step.to_f64())
            }
            Tunable::Count(..) => position + 1.0,
            Tunable::Stacking(..) => position + 4.0,
        }
    }

    /// Returns how much a designer would mind a tunable being at this position. An exchanged stop costs about 1, as does
    /// a tenth of a number. The cost rises ever faster, so that a large change is spread over many tunables.
    pub fn cost(&self, index: usize, position: f64) -> f64 {
        let first = self.first_positions[index];
        let (steps, share) = ((position - first).abs(), (position - first).abs() / self.size(index, first));
        let (straight, rising) = match self.tunables[index] {
            Tunable::Number(at) if self.marks.numbers[at].kind == NumberKind::Price => {
                (30.0 * share, 30.0 * share * share)
            }
            Tunable::Number(_) => (8.0 * share, if position < first { 24.0 } else { 6.0 } * share * share),
            Tunable::Count(..) => (0.4 * steps, 2.0 * steps * share),
            Tunable::Stacking(..) => (1.5 * steps, 2.0 * steps * share),
        };
        rising + straight * if self.is_draft { 0.2 } else { 1.0 }
    }

    pub fn steps_to_original(&self, index: usize, position: f64) -> f64 {
        self.first_positions[index] - position
    }

    /// Returns the value of a number after so many steps. One that is off its grid comes on to it with the first.
    pub fn number_after(&self, design: &Design, at: usize, steps: i64) -> Option<Ratio> {
        let (step, value) = (self.marks.numbers[at].step, design.numbers[at]);
        let on_grid = if steps > 0 { value.div(step)?.floor() } else { value.div(step)?.ceil() };
        if steps == 0 { Some(value) } else { step.mul(Ratio::whole(on_grid.checked_add(steps)?)) }
    }

    /// Says whether a number would be a pay that isn't round at this value.
    pub fn is_odd_pay(&self, at: usize, value: Ratio) -> bool {
        matches!(self.marks.numbers[at].kind, NumberKind::Pay(..))
            && value != self.original.numbers[at]
            && !is_round(value)
    }

    /// Takes these steps, as far as the strips' rules on stacks and spacing allow. It doesn't look at any other limit.
    pub fn moved(&self, design: &Design, steps: &[(usize, i64)]) -> Design {
        let mut moved = design.clone();
        for &(index, steps) in steps {
            if let Tunable::Number(at) = self.tunables[index] {
                moved.numbers[at] = self.number_after(&moved, at, steps).unwrap_or(moved.numbers[at]);
            }
        }
        for (strip, stops) in moved.strips.iter_mut().enumerate() {
            let own =
                || steps.iter().filter(|(index, steps)| self.tunables[*index].strip() == Some(strip) && *steps != 0);
            if own().next().is_none() {
                continue;
            }
            let (mut counts, mut stacking) = (vec![0; self.marks.strips[strip].rules.counts.len()], Vec::new());
            for &(index, steps) in own() {
                match self.tunables[index] {
                    Tunable::Count(_, symbol) => counts[usize::from(symbol)] += steps,
                    Tunable::Stacking(_, symbol) => stacking.push((symbol, steps)),
                    Tunable::Number(_) => {}
                }
            }
            *stops = Layout::new(&self.marks.strips[strip], &self.original.strips[strip], &self.ordinary)
                .changed(stops, &counts, &stacking);
        }
        moved
    }

    /// Says whether a design keeps the marks, or at least breaks none that `earlier` kept.
    pub fn allows(&self, earlier: &Design, design: &Design) -> bool {
        let of_number = |at: usize| {
            let (down, up) = self.room(earlier, at);
            let steps =
                (design.numbers[at].to_f64() - earlier.numbers[at].to_f64()) / self.marks.numbers[at].step.to_f64();
            (down - 1e-6..=up + 1e-6).contains(&steps)
        };
        (0..design.numbers.len()).all(of_number)
            && self.pay_order.holds(&design.numbers)
            && (0..design.strips.len()).all(|strip| self.allows_strip(earlier, design, strip))
    }

    pub fn allows_strip(&self, earlier: &Design, design: &Design, index: usize) -> bool {
        let (strip, [was, now]) = (&self.marks.strips[index], [earlier, design].map(|design| &design.strips[index]));
        let outside = |stops: &[Symbol]| {
            strip.length.start().saturating_sub(stops.len()) + stops.len().saturating_sub(*strip.length.end())
        };
        if was == now {
            return true;
        }
        let mut before = strip.rules.breaches(was);
        let is_known =
            |breach| before.iter().position(|&known| known == breach).map(|at| before.swap_remove(at)).is_some();
        outside(now) <= outside(was) && strip.rules.breaches(now).into_iter().all(is_known)
    }

    /// States in words the limit that keeps a tunable from going further down or up.
    pub fn limit_in_words(&self, design: &Design, index: usize, is_up: bool) -> Option<String> {
        let names = self.model.slot().map_or(&[][..], |slot| &slot.symbols);
        match self.tunables[index] {
            Tunable::Number(at) => {
                let (number, next) =
                    (&self.marks.numbers[at], self.number_after(design, at, if is_up { 1 } else { -1 })?);
                match number.at_most.filter(|&most| next > most) {
                    Some(most) if is_up => Some(format!("the {} is at most {most}", number.name)),
                    _ if !is_up && next < number.at_least => {
                        Some(format!("the {} is at least {}", number.name, number.at_least))
                    }
                    _ => Some(format!("the {} stays in order with the others", number.name)),
                }
            }
            Tunable::Count(strip, symbol) => {
                let strip = &self.marks.strips[strip];
                Some(format!(
                    "on {}, {}",
                    strip.name,
                    strip.rules.describe(parsheet_load::Breach::Count(symbol), names)
                ))
            }
            Tunable::Stacking(..) => None,
        }
    }

    /// Lists the changed numbers, and then the changed counts and stops. The strips and pays of a draft are left out.
    pub fn changes(&self, design: &Design) -> Vec<Difference> {
        let names = self.model.slot().map_or(&[][..], |slot| &slot.symbols);
        let change = |key: String, before: &dyn ToString, after: &dyn ToString| Difference {
            key,
            before: Some(before.to_string()),
            after: Some(after.to_string()),
        };
        let numbers = self.marks.numbers.iter().zip(&design.numbers);
        let numbers = numbers.filter(|(number, now)| {
            number.value != **now && !(self.is_draft && matches!(number.kind, NumberKind::Pay(..)))
        });
        let mut changes: Vec<Difference> =
            numbers.map(|(number, now)| change(number.name.clone(), &number.value, now)).collect();
        let strips =
            || self.marks.strips.iter().zip(self.original.strips.iter().zip(&design.strips)).filter(|_| !self.is_draft);
        for (strip, (was, now)) in strips() {
            let counts =
                names.iter().zip(0..).map(|(name, symbol)| (name, [was, now].map(|stops| count_of(stops, symbol))));
            let changed: Vec<_> = counts.filter(|(_, [was, now])| was != now).collect();
            let listed = |side: usize| {
                changed.iter().map(|(name, counts)| format!("{} {name}", counts[side])).collect::<Vec<_>>().join(", ")
            };
            changes.extend(
                (!changed.is_empty()).then(|| change(format!("counts on {}", strip.name), &listed(0), &listed(1))),
            );
        }
        for (strip, (was, now)) in strips() {
            let name = |symbol: Option<&Symbol>| symbol.map(|&symbol| names[usize::from(symbol)].clone());
            let of_stop = |(stop, was, now)| Difference {
                key: format!("stop {} on {}", stop + 1usize, strip.name),
                before: name(was),
                after: name(now),
            };
            changes.extend(changed_stops(was, now).into_iter().map(of_stop));
        }
        changes
    }
}
