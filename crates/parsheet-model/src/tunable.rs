//! What `tune` may change in a model, by its place in the model's files, and the rules that strips must keep.

use crate::{Ratio, Span, Symbol};
use std::ops::RangeInclusive;

#[derive(Clone, Debug, Default)]
pub struct Tunables {
    pub strips: Vec<TunableStrip>,
    pub numbers: Vec<TunableNumber>,
}

#[derive(Clone, Debug)]
pub struct TunableStrip {
    /// As in "reel 2 of base".
    pub name: String,
    /// As it is written: each word's place, symbol and stops.
    pub words: Vec<(Span, Symbol, usize)>,
    /// What parts two words: a space, or a comma in a list.
    pub separator: &'static str,
    /// Whether it came as a table, and so has a cell for each stop.
    pub is_pasted: bool,
    /// By stop.
    pub weights: Vec<u64>,
    /// The symbols that may come and go.
    pub movable: Vec<Symbol>,
    pub rules: StripRules,
}

#[derive(Clone, Debug, Default)]
pub struct StripRules {
    /// By symbol.
    pub counts: Vec<RangeInclusive<usize>>,
    pub stacks: Vec<RangeInclusive<usize>>,
    /// Between two stacks of these symbols lie at least so many other stops.
    pub apart: Vec<(Vec<Symbol>, usize)>,
}

#[derive(Clone, Debug)]
pub struct TunableNumber {
    pub name: String,
    pub span: Span,
    pub value: Ratio,
    /// New values are multiples of this.
    pub step: Ratio,
    pub at_least: Ratio,
    pub at_most: Option<Ratio>,
    /// For a pay: its win rule, its symbol and its count, by which it is kept in order.
    pub pay: Option<(usize, Symbol, u32)>,
}

/// What `strips` is to build.
#[derive(Clone, Debug)]
pub struct StripOrder {
    pub symbols: Vec<String>,
    /// By reel. Each count is a single number.
    pub reels: Vec<StripRules>,
}

/// Each run of one symbol, with its first stop and its length. The strip wraps round.
pub fn stacks_of(strip: &[Symbol]) -> Vec<(Symbol, usize, usize)> {
    let mut stacks: Vec<(Symbol, usize, usize)> = Vec::new();
    for run in strip.chunk_by(|one, other| one == other) {
        stacks.push((run[0], stacks.last().map_or(0, |last| last.1 + last.2), run.len()));
    }
    if let [first, .., last] = &mut stacks[..]
        && first.0 == last.0
    {
        last.2 += first.2;
        stacks.remove(0);
    }
    stacks
}

/// A rule that a strip breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breach {
    Count(Symbol),
    Stack(Symbol),
    /// By its place in `apart`.
    Apart(usize),
}

impl StripRules {
    /// With a breach once for each step by which it is broken.
    pub fn breaches(&self, strip: &[Symbol]) -> Vec<Breach> {
        let outside = |range: &RangeInclusive<usize>, size: usize| {
            range.start().saturating_sub(size) + size.saturating_sub(*range.end())
        };
        let (stacks, mut counts, mut found) = (stacks_of(strip), vec![0; self.counts.len()], Vec::new());
        for &(symbol, _, size) in &stacks {
            counts[usize::from(symbol)] += size;
            found.extend(std::iter::repeat_n(Breach::Stack(symbol), outside(&self.stacks[usize::from(symbol)], size)));
        }
        for ((range, count), symbol) in self.counts.iter().zip(counts).zip(0..) {
            found.extend(std::iter::repeat_n(Breach::Count(symbol), outside(range, count)));
        }
        for (rule, (symbols, gap)) in self.apart.iter().enumerate() {
            let ours: Vec<_> = stacks.iter().filter(|stack| symbols.contains(&stack.0)).collect();
            for (one, next) in ours.iter().zip(ours.iter().cycle().skip(1)).filter(|_| ours.len() > 1) {
                let between = (next.1 + 2 * strip.len() - one.1 - one.2) % strip.len();
                found.extend(std::iter::repeat_n(Breach::Apart(rule), gap.saturating_sub(between)));
            }
        }
        found
    }

    pub fn describe(&self, breach: Breach, names: &[String]) -> String {
        let range = |range: &RangeInclusive<usize>| match (*range.start(), *range.end()) {
            (least, most) if least == most => least.to_string(),
            (least, usize::MAX) => format!("at least {least}"),
            (least, most) => format!("{least} to {most}"),
        };
        match breach {
            Breach::Count(symbol) => {
                format!("the count of {} is {}", names[usize::from(symbol)], range(&self.counts[usize::from(symbol)]))
            }
            Breach::Stack(symbol) => format!(
                "a stack of {} is {} high",
                names[usize::from(symbol)],
                range(&self.stacks[usize::from(symbol)])
            ),
            Breach::Apart(rule) => {
                let symbols: Vec<&str> =
                    self.apart[rule].0.iter().map(|&symbol| &*names[usize::from(symbol)]).collect();
                format!("{} stops lie between any two of {}", self.apart[rule].1, symbols.join(" and "))
            }
        }
    }
}
