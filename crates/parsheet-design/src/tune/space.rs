//! The designs that a model's marks allow, and the moves between them.

use parsheet_load::{Model, TunableNumber, Tunables, as_yaml};
use parsheet_model::{Ratio, Span, Symbol};
use smallvec::SmallVec;

/// A change of this share in a number weighs as much as a changed stop.
const SHARE_PER_STOP: f64 = 0.1;

/// The symbols of each tunable strip and the value of each tunable number, in the order of the model's marks.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Design {
    pub strips: Vec<Vec<Symbol>>,
    pub numbers: Vec<Ratio>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Move {
    /// A change to the strip with this index. Each entry is a stop, what it shows, and what it is to show.
    Stops(usize, SmallVec<[(usize, Symbol, Symbol); 2]>),
    /// A change to the number with this index, by this many of its steps.
    Number(usize, i64),
}

/// A model, with what it marks as tunable and the design that it starts from.
pub(super) struct DesignSpace<'a> {
    pub model: &'a Model,
    pub marks: Tunables,
    pub original: Design,
}

impl<'a> DesignSpace<'a> {
    pub fn new(model: &'a Model, marks: Tunables) -> DesignSpace<'a> {
        let stops = |words: &[(Span, Symbol, usize)]| {
            words.iter().flat_map(|word| std::iter::repeat_n(word.1, word.2)).collect()
        };
        let strips = marks.strips.iter().map(|strip| stops(&strip.words)).collect();
        let original = Design { strips, numbers: marks.numbers.iter().map(|number| number.value).collect() };
        DesignSpace { model, marks, original }
    }

    fn names(&self) -> &[String] {
        self.model.slot().map_or(&[], |slot| &slot.symbols)
    }

    /// Applies a move, even if the rules forbid it. Returns `None` if its stops don't show what it expects, or if the
    /// arithmetic of a number fails.
    pub fn forced(&self, design: &Design, step: &Move) -> Option<Design> {
        let mut moved = design.clone();
        match *step {
            Move::Stops(strip, ref stops) => {
                for &(stop, from, to) in stops {
                    (std::mem::replace(&mut moved.strips[strip][stop], to) == from).then_some(())?;
                }
            }
            Move::Number(number, steps) => {
                let (step, value) = (self.marks.numbers[number].step, &mut moved.numbers[number]);
                let on_grid = if steps > 0 { value.div(step)?.floor() } else { value.div(step)?.ceil() };
                *value = step.mul(Ratio::whole(on_grid.checked_add(steps)?))?;
            }
        }
        Some(moved)
    }

    /// Applies a move if the rules allow it. The error is the rule that forbids it, or is empty if the move doesn't fit
    /// the design. A rule that is broken already may stay broken.
    pub fn moved(&self, design: &Design, step: &Move) -> Result<Design, String> {
        let moved = self.forced(design, step).ok_or("")?;
        match *step {
            Move::Stops(index, _) => {
                let strip = &self.marks.strips[index];
                let mut before = strip.rules.breaches(&design.strips[index]);
                for breach in strip.rules.breaches(&moved.strips[index]) {
                    let forbidden = || format!("on {}, {}", strip.name, strip.rules.describe(breach, self.names()));
                    before.swap_remove(before.iter().position(|&known| known == breach).ok_or_else(forbidden)?);
                }
            }
            Move::Number(index, steps) => {
                let (number, value) = (&self.marks.numbers[index], moved.numbers[index]);
                if steps < 0 && value < number.at_least {
                    return Err(format!("the {} is at least {}", number.name, number.at_least));
                } else if let Some(most) = number.at_most.filter(|&most| steps > 0 && value > most) {
                    return Err(format!("the {} is at most {most}", number.name));
                } else if !self.is_in_order(number, value, &moved) {
                    return Err(format!("the {} stays in order with the others", number.name));
                }
            }
        }
        Ok(moved)
    }

    /// Whether a pay at `value` keeps its order among the other pays of its symbol, and among those of its count.
    fn is_in_order(&self, number: &TunableNumber, value: Ratio, design: &Design) -> bool {
        let (Some((rule, symbol, count)), Some(slot)) = (number.pay, self.model.slot()) else { return true };
        let numbers = self.marks.numbers.iter().zip(&design.numbers);
        let tuned = numbers.filter_map(|(other, &now)| Some((other.pay?, other.value, now)));
        let listed = slot.win_rules[rule]
            .pays
            .iter()
            .flat_map(|(symbol, steps)| steps.0.iter().map(|&(count, pay)| ((rule, *symbol, count), pay, pay)));
        let fixed = listed.filter(|pay| tuned.clone().all(|other| other.0 != pay.0));
        let mut others =
            tuned.clone().chain(fixed).filter(|(other, ..)| other.0 == rule && (other.1 == symbol || other.2 == count));
        others.all(|(_, was, now)| !(was < number.value && now > value || was > number.value && now < value))
    }

    /// Returns how far a design is from the original, as the sum of three parts:
    ///
    /// - Each changed stop counts 1.
    /// - Each symbol of each strip adds `(change in its count)² / (original count + 1)`, so that taking many of one
    ///   symbol from one reel costs extra.
    /// - Each changed number adds `0.5 + its relative change / SHARE_PER_STOP`.
    pub fn distance(&self, design: &Design) -> f64 {
        let of_strip = |(was, now): (&Vec<Symbol>, &Vec<Symbol>)| {
            let mut counts = [(0i32, 0i32); 256];
            was.iter().zip(now).for_each(|(&was, &now)| {
                counts[usize::from(was)].0 += 1;
                counts[usize::from(now)].1 += 1;
            });
            let shift = |&(was, now): &(i32, i32)| f64::from(now - was).powi(2) / f64::from(was + 1);
            was.iter().zip(now).filter(|(was, now)| was != now).count() as f64
                + counts[..self.names().len()].iter().map(shift).sum::<f64>()
        };
        let of_number = |(number, now): (&TunableNumber, &Ratio)| {
            let share =
                (now.to_f64() - number.value.to_f64()).abs() / number.value.to_f64().abs().max(number.step.to_f64());
            if share > 0.0 { 0.5 + share / SHARE_PER_STOP } else { 0.0 }
        };
        let strips = self.original.strips.iter().zip(&design.strips).filter(|(was, now)| was != now);
        strips.map(of_strip).chain(self.marks.numbers.iter().zip(&design.numbers).map(of_number)).sum()
    }

    /// Returns the designs in which one stop, one number or one whole strip is put back as it was.
    pub fn undoings(&self, design: &Design) -> Vec<Design> {
        let stops = self.changed_stops(design).filter_map(|(strip, stop, was, now)| {
            self.moved(design, &Move::Stops(strip, [(stop, now, was)].into_iter().collect())).ok()
        });
        let numbers = self.marks.numbers.iter().enumerate().filter(|(at, number)| design.numbers[*at] != number.value);
        let numbers = numbers.filter_map(|(at, number)| {
            let mut undone = design.clone();
            undone.numbers[at] = number.value;
            self.is_in_order(number, number.value, &undone).then_some(undone)
        });
        // A symbol that has moved along its strip is two changes, and neither can go alone.
        let strips = self.original.strips.iter().enumerate().filter(|(at, strip)| design.strips[*at] != **strip);
        let strips = strips.map(|(at, strip)| {
            let mut undone = design.clone();
            undone.strips[at].clone_from(strip);
            undone
        });
        stops.chain(numbers).chain(strips).collect()
    }

    /// Lists each changed stop as its strip, its index, its original symbol and its symbol in the design.
    fn changed_stops<'s>(&'s self, design: &'s Design) -> impl Iterator<Item = (usize, usize, Symbol, Symbol)> + 's {
        let strips = self.original.strips.iter().zip(&design.strips).enumerate();
        let stops = strips.flat_map(|(strip, (was, now))| {
            was.iter().zip(now).enumerate().map(move |(stop, (&was, &now))| (strip, stop, was, now))
        });
        stops.filter(|(.., was, now)| was != now)
    }

    pub fn changes(&self, design: &Design) -> Vec<parsheet_load::Difference> {
        let change = |key: String, before: String, after: String| parsheet_load::Difference {
            key,
            before: Some(before),
            after: Some(after),
        };
        let name = |symbol: Symbol| self.names()[usize::from(symbol)].clone();
        let stops = self.changed_stops(design).map(|(strip, stop, was, now)| {
            change(format!("stop {} on {}", stop + 1, self.marks.strips[strip].name), name(was), name(now))
        });
        let numbers = self.marks.numbers.iter().zip(&design.numbers).filter(|(number, now)| number.value != **now);
        stops
            .chain(numbers.map(|(number, now)| change(number.name.clone(), number.value.to_string(), now.to_string())))
            .collect()
    }

    /// Returns the spans of the model's files that must be replaced to give this design, each with its text.
    pub fn edits(&self, design: &Design) -> Vec<(Span, String)> {
        let (spec, mut edits) = (&self.model.spec, Vec::new());
        for (strip, mut stops) in self.marks.strips.iter().zip(design.strips.iter().map(Vec::as_slice)) {
            for &(span, symbol, height) in &strip.words {
                let now = stops.split_off(..height).expect("a strip keeps its length");
                let is_listed = span.file == 0 && strip.separator != " " && !strip.is_pasted;
                let word = |run: &[Symbol]| {
                    let name = &self.names()[usize::from(run[0])];
                    let word = if run.len() > 1 { format!("{name}*{}", run.len()) } else { name.clone() };
                    match span.file {
                        _ if is_listed => as_yaml(&word),
                        1.. if word.contains([',', ';', '"', '\t', '|']) => {
                            format!("\"{}\"", word.replace('"', "\"\""))
                        }
                        _ => word,
                    }
                };
                if now.iter().any(|&shown| shown != symbol) {
                    let text =
                        now.chunk_by(|one, other| one == other).map(word).collect::<Vec<_>>().join(strip.separator);
                    edits.push(if is_listed || span.file > 0 { spec.replacing(span, text) } else { (span, text) });
                }
            }
        }
        for (number, &now) in
            self.marks.numbers.iter().zip(&design.numbers).filter(|(number, now)| number.value != **now)
        {
            let old = &spec.sources.text(number.span.file)[number.span.start as usize..number.span.end as usize];
            let is_percent = old.ends_with('%') && now.to_decimal().is_some();
            let percent = if is_percent { now.mul(Ratio::whole(100)) } else { None };
            // In a table from a file, a fraction is read alike whatever the decimal mark is.
            let is_fraction = now.as_whole().is_none() && (number.span.file > 0 || old.contains(['/', ',']));
            edits.push((
                number.span,
                match percent {
                    _ if is_fraction => format!("{}/{}", now.numerator(), now.denominator()),
                    Some(percent) => format!("{percent}%"),
                    None => now.to_string(),
                },
            ));
        }
        edits
    }
}
