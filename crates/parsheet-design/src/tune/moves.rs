//! The moves from a design, each with what it does to the figures.
//!
//! The figures are taken to be linear in each reel's counts. So one trial for each ordinary symbol on each reel gives
//! the effect of every exchange there:
//!
//! ```text
//! effect(from → to) = (worth(to) - worth(from)) × weight of the changed stops
//! ```

use super::estimate::{GoalValues, MoveEstimate};
use super::search::DesignSearch;
use super::space::{Design, Move};
use parsheet_load::stacks_of;
use parsheet_model::Symbol;
use parsheet_play::Rng;

/// The effect of a special symbol depends on where it lies, so this many of their moves are tried one by one on each
/// strip.
const SPECIAL_MOVES: usize = 16;
/// The numbers of steps by which a number may move, up or down.
const SIZES: [i64; 16] = [1, 2, 3, 4, 6, 9, 13, 20, 30, 50, 80, 130, 200, 400, 1000, 3000];
/// A number moves by at most this share at once, or by two steps if that is more, since its effect is taken to be
/// linear.
const LARGEST_SHARE: f64 = 0.3;

pub(crate) fn shuffle<T>(items: &mut [T], rng: &mut Rng) {
    (1..items.len()).rev().for_each(|last| items.swap(last, rng.below(last as u64 + 1) as usize));
}

fn scaled(effect: &GoalValues, factor: f64) -> GoalValues {
    effect.iter().map(|part| part * factor).collect()
}

impl DesignSearch<'_> {
    /// Adds to a move and its effect what the move costs from this design, and any rule that forbids it.
    pub(super) fn estimate(&self, design: &Design, step: Move, effect: GoalValues, is_measured: bool) -> MoveEstimate {
        let moved = self.space.moved(design, &step);
        let cost = moved.as_ref().map_or(0.0, |moved| self.space.distance(moved) - self.space.distance(design));
        MoveEstimate { step, effect, cost, blocked: moved.err(), is_measured }
    }

    /// Lists the moves from a design: exchanges of ordinary symbols, moves of special symbols, and changes of numbers.
    pub(super) fn estimates(&self, design: &Design, rng: &mut Rng) -> Vec<MoveEstimate> {
        let marks = &self.space.marks;
        let exchanges: Vec<Vec<Move>> = (0..marks.strips.len()).map(|strip| self.probes(design, strip, rng)).collect();
        let special: Vec<Move> =
            (0..marks.strips.len()).flat_map(|strip| self.special_moves(design, strip, rng)).collect();
        let nudges = marks.numbers.iter().zip(&design.numbers).enumerate().map(|(index, (number, value))| {
            let steps = ((0.05 * value.to_f64().abs() / number.step.to_f64()) as i64).max(1);
            Move::Number(index, if number.at_most.is_some_and(|most| *value >= most) { -steps } else { steps })
        });
        let trials: Vec<Move> = exchanges.iter().flatten().chain(&special).cloned().chain(nudges).collect();
        let mut effects = trials.iter().zip(self.effects(design, &trials, self.for_changes));
        let mut found = Vec::new();
        for (strip, probes) in exchanges.iter().enumerate() {
            let of_probe = |(step, effect): (&Move, Option<GoalValues>)| {
                let Move::Stops(_, stops) = step else { return None };
                Some((stops[0].2, scaled(&effect?, 1.0 / marks.strips[strip].weights[stops[0].0] as f64)))
            };
            let worths: Vec<(Symbol, GoalValues)> = effects.by_ref().take(probes.len()).filter_map(of_probe).collect();
            for ((from, less), (to, more)) in worths.iter().flat_map(|from| worths.iter().map(move |to| (from, to))) {
                if let Some(step) = (from != to).then(|| self.exchange(design, strip, *from, *to, rng)).flatten() {
                    let effect = more.iter().zip(less).map(|(more, less)| (more - less) * self.weight(&step)).collect();
                    found.push(self.estimate(design, step, effect, false));
                }
            }
        }
        for (step, effect) in effects.filter_map(|(step, effect)| Some((step, effect?))) {
            let Move::Number(index, tried) = *step else {
                found.push(self.estimate(design, step.clone(), effect, true));
                continue;
            };
            let by = |steps: i64| {
                Some(
                    self.space.forced(design, &Move::Number(index, steps))?.numbers[index].to_f64()
                        - design.numbers[index].to_f64(),
                )
            };
            let most = (LARGEST_SHARE * design.numbers[index].to_f64().abs() / marks.numbers[index].step.to_f64())
                .max(2.0) as i64;
            for steps in SIZES.into_iter().filter(|&size| size <= most).chain([most]).flat_map(|size| [size, -size]) {
                let effect = by(steps).zip(by(tried)).map(|(moved, tried)| scaled(&effect, moved / tried));
                found.extend(effect.map(|effect| self.estimate(design, Move::Number(index, steps), effect, false)));
            }
        }
        found
    }

    /// Returns the total weight of the stops that a move changes, or 1 for a move of a number.
    pub(super) fn weight(&self, step: &Move) -> f64 {
        let Move::Stops(strip, stops) = step else { return 1.0 };
        stops.iter().map(|stop| self.space.marks.strips[*strip].weights[stop.0] as f64).sum()
    }

    /// Returns the ordinary symbols that may be exchanged on this strip.
    fn plain(&self, strip: usize) -> impl Iterator<Item = Symbol> + Clone {
        self.space.marks.strips[strip].movable.iter().copied().filter(|symbol| self.ordinary.contains(symbol))
    }

    /// Returns the trials that turn one randomly chosen stop into each ordinary symbol in turn.
    fn probes(&self, design: &Design, strip: usize, rng: &mut Rng) -> Vec<Move> {
        let (stops, weights) = (&design.strips[strip], &self.space.marks.strips[strip].weights);
        let plain: Vec<usize> = (0..stops.len())
            .filter(|&stop| weights[stop] > 0 && self.plain(strip).any(|symbol| symbol == stops[stop]))
            .collect();
        let Some(&stop) = plain.get(rng.below(plain.len().max(1) as u64) as usize) else { return Vec::new() };
        self.plain(strip).map(|to| Move::Stops(strip, [(stop, stops[stop], to)].into_iter().collect())).collect()
    }

    /// Returns a move that turns `from` into `to` on this strip.
    ///
    /// It prefers a stop that has been changed already, then a stop with no `to` near it, and then a whole stack. If
    /// the rules allow none of those, it returns a move that they forbid.
    pub(super) fn exchange(
        &self,
        design: &Design,
        strip: usize,
        from: Symbol,
        to: Symbol,
        rng: &mut Rng,
    ) -> Option<Move> {
        let (stops, original) = (&design.strips[strip], &self.space.original.strips[strip]);
        let mut places: Vec<usize> = (0..stops.len()).filter(|&stop| stops[stop] == from).collect();
        shuffle(&mut places, rng);
        let is_crowded = |stop: usize| {
            [1, 2, 2 * stops.len() - 1, 2 * stops.len() - 2].iter().any(|step| stops[(stop + step) % stops.len()] == to)
        };
        places.sort_by_key(|&stop| (original[stop] != to, original[stop] == from, is_crowded(stop)));
        let at = |places: &mut dyn Iterator<Item = usize>| {
            Move::Stops(strip, places.map(|stop| (stop % stops.len(), from, to)).collect())
        };
        let stacks = stacks_of(stops).into_iter().filter(|stack| stack.0 == from && stack.2 > 1).take(10);
        let mut ways = places
            .iter()
            .take(40)
            .map(|&stop| at(&mut (stop..=stop)))
            .chain(stacks.map(|(_, first, height)| at(&mut (first..first + height))));
        ways.find(|step| self.space.moved(design, step).is_ok())
            .or_else(|| places.first().map(|&stop| at(&mut (stop..=stop))))
    }

    /// Returns random moves that add a special symbol, remove one, or move one to another stop. Up to two forbidden
    /// moves are included, so that the rules that bind can be reported.
    fn special_moves(&self, design: &Design, strip: usize, rng: &mut Rng) -> Vec<Move> {
        let (stops, movable) = (&design.strips[strip], &self.space.marks.strips[strip].movable);
        let (special, others): (Vec<usize>, Vec<usize>) = (0..stops.len())
            .filter(|&stop| movable.contains(&stops[stop]))
            .partition(|&stop| !self.ordinary.contains(&stops[stop]));
        let symbols: Vec<Symbol> = movable.iter().copied().filter(|symbol| !self.ordinary.contains(symbol)).collect();
        let others = if others.is_empty() { special.clone() } else { others };
        let (mut allowed, mut forbidden) = (Vec::new(), Vec::new());
        for turn in (0..20 * SPECIAL_MOVES).take_while(|_| !others.is_empty() && !symbols.is_empty()) {
            let mut any = |count: usize| rng.below(count.max(1) as u64) as usize;
            let (other, own) = (others[any(others.len())], special.get(any(special.len())).copied());
            let changes = match (turn % 4, own) {
                (0, Some(own)) => vec![(own, stops[own], stops[other])],
                (1 | 2, Some(own)) => vec![(own, stops[own], stops[other]), (other, stops[other], stops[own])],
                _ => vec![(other, stops[other], symbols[any(symbols.len())])],
            };
            let step = Move::Stops(strip, changes.iter().copied().filter(|change| change.1 != change.2).collect());
            let found = if self.space.moved(design, &step).is_ok() { &mut allowed } else { &mut forbidden };
            found.extend((!found.contains(&step) && changes[0].1 != changes[0].2).then_some(step));
        }
        allowed.into_iter().take(SPECIAL_MOVES).chain(forbidden.into_iter().take(2)).collect()
    }
}
