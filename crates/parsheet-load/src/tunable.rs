//! What `tune` may change in a model, by its place in the model's files, and the rules that strips must keep.

use parsheet_model::{Diagnostic, Ratio, Span, Symbol};
use std::ops::RangeInclusive;

#[derive(Clone, Debug, Default)]
pub struct Tunables {
    pub strips: Vec<TunableStrip>,
    pub numbers: Vec<TunableNumber>,
    /// Lists of symbols that pay alike, each with its win rule.
    pub alike: Vec<(usize, Vec<Symbol>)>,
    /// The RTPs of the versions that are to be made as variants.
    pub versions: Vec<Ratio>,
    /// The figures that those must share with the base game, each with its relative tolerance, if the model lists them.
    pub same: Option<Vec<(String, Ratio)>>,
    /// The amount of which every pay of an instant game is to be a multiple, if the model says.
    pub pay_step: Option<Ratio>,
    /// The least that an outcome of an instant game may pay, unless it pays nothing.
    pub least_pay: Option<Ratio>,
}

/// The place of one mode's pays in an instant game.
#[derive(Clone, Debug)]
pub struct PayTable {
    /// The keys that lead to it from the top of the model.
    pub keys: Vec<String>,
    pub span: Span,
    pub form: PayForm,
    /// The place of each of its numbers, with its value unless that comes from a parameter. A table that isn't written yet
    /// has none.
    pub numbers: Vec<(Span, Option<Ratio>)>,
}

/// What the numbers of a [`PayTable`] are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PayForm {
    EachOutcome,
    /// The pays of a symmetric Plinko board, from the edge to the middle.
    FromEdge,
    /// Each prize, followed by the number of tickets or segments that pay it.
    Counts,
    /// The pay after each of so many steps.
    EachStep(usize),
}

/// A reel strip that `tune` may change.
#[derive(Clone, Debug)]
pub struct TunableStrip {
    /// The strip's name in messages, such as "reel 2 of base".
    pub name: String,
    /// The name of its reel set.
    pub set: String,
    pub reel: usize,
    /// The numbers of stops that it may have.
    pub length: RangeInclusive<usize>,
    /// If its length may change and it comes from a file, these are all the strips of that file.
    pub whole_file: Option<Vec<Vec<Symbol>>>,
    /// The words in which the strip is written. Each has its place, its symbol and its number of stops.
    pub words: Vec<(Span, Symbol, usize)>,
    /// The text between two words, which is a space, or a comma in a list.
    pub separator: &'static str,
    /// Whether it came as a table, and so has a cell for each stop.
    pub is_pasted: bool,
    /// The weight of each stop.
    pub weights: Vec<u64>,
    /// Whether those differ.
    pub is_weighted: bool,
    /// The symbols that `tune` may add to the strip or take off it.
    pub movable: Vec<Symbol>,
    pub rules: StripRules,
}

/// The rules that one reel's strip must keep.
#[derive(Clone, Debug, Default)]
pub struct StripRules {
    /// For each symbol, how many stops may show it.
    pub counts: Vec<RangeInclusive<usize>>,
    /// For each symbol, how high a stack of it may be.
    pub stacks: Vec<RangeInclusive<usize>>,
    /// Groups of symbols, each with the fewest stops that must lie between two stacks of its symbols.
    pub apart: Vec<(Vec<Symbol>, usize)>,
}

/// A number in the model that `tune` may change.
#[derive(Clone, Debug)]
pub struct TunableNumber {
    pub name: String,
    pub span: Span,
    pub value: Ratio,
    /// Any value that `tune` gives it is a multiple of this.
    pub step: Ratio,
    pub at_least: Ratio,
    pub at_most: Option<Ratio>,
    pub kind: NumberKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumberKind {
    /// A pay, with its win rule, its symbol and its count, by which the pays are kept in order.
    Pay(usize, Symbol, u32),
    /// A weight, with the place of the table that it is in.
    Weight(Span),
    Parameter,
    Price,
}

/// The reel sets and the paytables that a model gives only by their rules, for `tune` to write.
#[derive(Clone, Debug, Default)]
pub struct Orders {
    pub sets: Vec<SetOrder>,
    pub paytables: Vec<PayOrder>,
    /// The first mode of an instant game that has no pays.
    pub setting: Option<(String, Span)>,
}

#[derive(Clone, Debug)]
pub struct SetOrder {
    pub name: String,
    pub span: Span,
    /// The numbers of stops that each reel may have, and its rules.
    pub reels: Vec<(RangeInclusive<usize>, StripRules)>,
}

#[derive(Clone, Debug)]
pub struct PayOrder {
    /// The name of the win rule.
    pub name: String,
    pub span: Span,
    /// The symbols from the best down. Those in one list have the same pays.
    pub ranks: Vec<Vec<Symbol>>,
    pub counts: Vec<u32>,
    pub step: Ratio,
    /// The largest pay, if that is fixed.
    pub top: Option<Ratio>,
}

impl Orders {
    /// Returns the mistake of asking anything but `tune` of a model that has such an order.
    pub fn refusal(&self) -> Option<Diagnostic> {
        let sets = self.sets.iter().map(|set| (set.span, format!("reel set `{}` has no strips yet", set.name)));
        let rules = self.paytables.iter().map(|rule| (rule.span, format!("win rule `{}` has no pays yet", rule.name)));
        let setting = self.setting.iter().map(|(name, span)| (*span, format!("mode `{name}` has no `pays` yet")));
        let (span, message) = sets.chain(rules).chain(setting).next()?;
        Some(
            Diagnostic::error(span, message)
                .help("`parsheet tune MODEL --out FILE` writes them; then run this command on FILE"),
        )
    }
}

/// A request for the strips that the `strips` command is to build.
#[derive(Clone, Debug)]
pub struct StripRequest {
    pub symbols: Vec<String>,
    /// The rules of each reel. Each range of counts holds a single number.
    pub reels: Vec<StripRules>,
}

/// Returns each run of one symbol as that symbol, its first stop and its length. The strip wraps round.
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
    /// Two stacks are too close. The number is an index into [`StripRules::apart`].
    Apart(usize),
}

impl StripRules {
    /// Lists the rules that a strip breaks. A breach is listed once for each stop by which its rule is missed.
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

    /// States in words the rule that was broken.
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
