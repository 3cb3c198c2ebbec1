//! A payline as a list of patterns that exclude each other, each with the wins that compete on it.

use parsheet_model::{Combination, Direction, Symbol, WinRule, Winner};

pub(super) const MOST_PATTERNS: usize = 6_000;

/// For each reel in the order that the line is read, a class of symbols that all have the same effect there. A pattern
/// ends at the reel after which no win can grow.
pub(super) type Pattern = Vec<Vec<Symbol>>;

/// A win on a pattern: its entry of the paytable, its length, and the wilds that multiply it.
pub(super) struct Candidate {
    pub entry: usize,
    pub length: usize,
    pub wilds: Vec<usize>,
}

/// Reads a payline by one win rule, from one end.
pub(super) struct LineReader<'a> {
    pub rule: &'a WinRule,
    pub entries: Vec<Combination>,
    /// The number of symbols in the game.
    pub symbols: Symbol,
    pub reels: usize,
    /// Whether the line is read from the left. Combos are found only in that direction, and runs are found in it unless
    /// the rule reads only from the right.
    pub from_left: bool,
}

impl LineReader<'_> {
    /// Returns the symbol's index among the rule's wilds, if it is a wild with a multiplier.
    fn multiplying(&self, symbol: Symbol) -> Option<usize> {
        self.rule.wilds.iter().position(|wild| wild.symbol == symbol && wild.multiplier.is_some())
    }

    /// Returns the length of the run of `symbol`, and of wilds that stand in for it, at the start of the line.
    fn run(&self, line: &[Symbol], symbol: Symbol) -> usize {
        line.iter().take_while(|&&shown| shown == symbol || self.rule.stand_in(shown, symbol).is_some()).count()
    }

    /// Returns the symbols whose runs pay from this end.
    fn runs(&self) -> impl Iterator<Item = Symbol> {
        self.rule
            .pays
            .iter()
            .map(|&(symbol, _)| symbol)
            .filter(|_| !self.from_left || self.rule.direction().is_some_and(Direction::reads_left))
    }

    /// Returns each order of a combo that fits the line so far, with the combo's index.
    fn combos(&self, line: &[Symbol]) -> impl Iterator<Item = (usize, &Vec<Option<Vec<Symbol>>>)> {
        let combos = self.rule.combos().iter().enumerate();
        let orders = combos.flat_map(|(index, combo)| combo.orders.iter().map(move |order| (index, order)));
        let fits = |(shown, listed): (&Symbol, &Option<Vec<_>>)| listed.as_ref().is_none_or(|all| all.contains(shown));
        orders.filter(move |(_, order)| self.from_left && line.iter().zip(*order).all(fits))
    }

    /// Describes all that the line's last symbol does to the wins that are still open, so that symbols with the same
    /// effect can share a pattern. The list is empty if no win is open.
    fn effect(&self, line: &[Symbol]) -> Vec<(usize, bool, Option<usize>)> {
        let (shown, before) = (line[line.len() - 1], &line[..line.len() - 1]);
        // A whole line from the right is compared with the best win from the left, so every symbol must be told apart.
        let is_exact = !self.from_left && self.rule.direction() == Some(Direction::Both);
        let runs = self.runs().filter(|&symbol| self.run(line, symbol) == line.len()).flat_map(|symbol| {
            let is_first_real = shown == symbol && !before.contains(&symbol);
            [(usize::from(symbol), is_first_real, if shown == symbol { None } else { self.multiplying(shown) })]
                .into_iter()
                .chain(is_exact.then_some((usize::from(shown), false, None)))
        });
        let combos = self
            .combos(line)
            .map(|(_, order)| (order.as_ptr() as usize, self.rule.wild(shown).is_some(), self.multiplying(shown)));
        runs.chain(combos).collect()
    }

    /// Lists the patterns that can win, by extending each one a reel at a time with every class of symbols. Returns
    /// `None` if there are more than `MOST_PATTERNS`.
    pub fn patterns(&self) -> Option<Vec<Pattern>> {
        let (mut done, mut open) = (Vec::new(), vec![Pattern::new()]);
        while let Some(pattern) = open.pop() {
            let line = first_symbols(&pattern);
            if line.len() == self.reels || !line.is_empty() && self.effect(&line).is_empty() {
                done.extend((!self.candidates(&line).is_empty()).then_some(pattern));
                (done.len() <= MOST_PATTERNS).then_some(())?;
                continue;
            }
            let mut classes: Vec<(_, Vec<Symbol>)> = Vec::new();
            for symbol in 0..self.symbols {
                let effect = self.effect(&[&line[..], &[symbol]].concat());
                match classes.iter_mut().find(|(known, _)| *known == effect) {
                    Some((_, class)) => class.push(symbol),
                    None => classes.push((effect, vec![symbol])),
                }
            }
            open.extend(classes.into_iter().rev().map(|(_, class)| [&pattern[..], &[class]].concat()));
        }
        Some(done)
    }

    /// Returns the wins on a line, in the order in which they take a tie: the longer first, then the one listed first.
    pub fn candidates(&self, line: &[Symbol]) -> Vec<Candidate> {
        let entry = |winner: Winner, length: usize| {
            self.entries.iter().rposition(|entry| entry.winner == winner && entry.count as usize <= length)
        };
        let runs = self.runs().filter_map(|symbol| {
            let run = Some(&line[..self.run(line, symbol)]).filter(|run| run.contains(&symbol))?;
            let wilds =
                run.iter().filter(|&&shown| shown != symbol).filter_map(|&shown| self.multiplying(shown)).collect();
            Some(Candidate { entry: entry(Winner::Symbol(symbol), run.len())?, length: run.len(), wilds })
        });
        let only_wilds = line.iter().all(|&shown| self.rule.wild(shown).is_some());
        let combos = self.combos(line).filter(|_| line.len() == self.reels).filter_map(|(index, order)| {
            let listed = line.iter().zip(order).filter(|(_, listed)| listed.is_some() && !only_wilds);
            Some(Candidate {
                entry: entry(Winner::Combo(index), line.len())?,
                length: line.len(),
                wilds: listed.filter_map(|(&shown, _)| self.multiplying(shown)).collect(),
            })
        });
        let mut all: Vec<Candidate> = runs.chain(combos).collect();
        all.iter_mut().for_each(|candidate| candidate.wilds.sort_unstable());
        all.sort_by_key(|candidate| std::cmp::Reverse(candidate.length));
        all
    }
}

/// Returns one line that fits the pattern, and so stands for all that do.
pub(super) fn first_symbols(pattern: &Pattern) -> Vec<Symbol> {
    pattern.iter().map(|class| class[0]).collect()
}
