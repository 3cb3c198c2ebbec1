//! Finds a few single moves whose effects add up to what rounding has left of a miss.

use super::effects::Effects;
use super::goals::{distance, missed};
use super::linear_plan::PENALTY;
use super::measure::Measurer;
use super::pays::nearest_round;
use super::space::{Design, Steps, Tunable};
use parsheet_model::Symbol;
use smallvec::SmallVec;

/// So many of the best plans of two or more moves are each tried with one more.
const BEAM: usize = 150;
const MOST_MOVES: usize = 700;
/// What a pay that isn't round costs, in exchanged stops.
const ODD_PAY: f64 = 2.0;

struct Move {
    steps: Steps,
    /// On a weighted strip, the stop that is changed: its strip, its place, and the symbols before and after.
    stop: Option<(usize, usize, [Symbol; 2])>,
    effect: Vec<f64>,
    /// What it adds to the design's cost, with an allowance for the error of its effect.
    cost: f64,
}

/// Some moves by their indices, with the values that they lead to.
struct Plan {
    moves: SmallVec<[usize; 4]>,
    values: Vec<f64>,
    cost: f64,
    score: f64,
}

pub(super) struct SmallMoves<'s> {
    pub measurer: &'s Measurer<'s>,
    pub effects: &'s Effects,
    pub design: &'s Design,
    pub values: &'s [f64],
    pub locked: &'s [bool],
}

impl SmallMoves<'_> {
    /// Lists the moves of the numbers, and those on one strip or on all.
    fn moves(&self, only_strip: Option<usize>) -> Vec<Move> {
        let (space, goals, design) = (&self.measurer.space, &self.measurer.goals, self.design);
        let (positions, mut moves) = (space.positions(design), Vec::new());
        let rooms: Vec<(f64, f64)> = (0..positions.len())
            .map(|index| if self.locked[index] { (0.0, 0.0) } else { space.room(design, index) })
            .collect();
        let mut add = |steps: &[(usize, i64)], stop: Option<(usize, usize, [Symbol; 2])>| {
            let (mut effect, mut errors, mut cost) = (vec![0.0; goals.len()], vec![0.0; goals.len()], 0.0);
            for &(index, count) in steps {
                let mut moved = count as f64;
                if let Tunable::Number(at) = space.tunables[index] {
                    let Some(value) = space.number_after(design, at, count) else { return };
                    moved = value.to_f64() / space.marks.numbers[at].step.to_f64() - positions[index];
                    cost += ODD_PAY
                        * (f64::from(space.is_odd_pay(at, value))
                            - f64::from(space.is_odd_pay(at, design.numbers[at])));
                    cost += 0.5 * f64::from(design.numbers[at] == space.original.numbers[at]);
                }
                if !(rooms[index].0 - 1e-6..=rooms[index].1 + 1e-6).contains(&moved) {
                    return;
                }
                moved *= stop.map_or(1.0, |(strip, stop, _)| space.stop_size(strip, stop));
                cost += space.cost(index, positions[index] + moved) - space.cost(index, positions[index]);
                for goal in 0..goals.len() {
                    effect[goal] += moved * self.effects.per_step[index][goal];
                    errors[goal] += (moved * self.effects.errors[index][goal]).abs();
                }
            }
            let risk: f64 = goals
                .iter()
                .zip(errors)
                .map(|(goal, error)| goal.weight * (error - goal.half_width() / 2.0).max(0.0))
                .sum();
            if effect.iter().any(|&part| part != 0.0) {
                moves.push(Move { steps: steps.into(), stop, effect, cost: cost + 0.3 * PENALTY * risk });
            }
        };
        for (index, &tunable) in space.tunables.iter().enumerate().filter(|(_, tunable)| {
            tunable.strip().is_none() || only_strip.is_none_or(|only| tunable.strip() == Some(only))
        }) {
            match tunable {
                Tunable::Number(at) => {
                    self.sizes(index, at, positions[index]).into_iter().for_each(|steps| add(&[(index, steps)], None))
                }
                Tunable::Stacking(..) => [1, -1].into_iter().for_each(|steps| add(&[(index, steps)], None)),
                Tunable::Count(strip, to) => {
                    let (unit, (shorter, longer)) = (space.unit(index), space.room_of_length(design, strip));
                    [unit, -unit]
                        .into_iter()
                        .filter(|&steps| (shorter..=longer).contains(&(steps as f64)))
                        .for_each(|steps| add(&[(index, steps)], None));
                    for (other, &tunable) in space.tunables.iter().enumerate().filter(|&(other, _)| other != index) {
                        let (Tunable::Count(own, from), size) = (tunable, unit.max(space.unit(other))) else {
                            continue;
                        };
                        let steps = [(index, size), (other, -size)];
                        if own == strip && space.is_weighted(strip) && size == 1 {
                            let stops =
                                (0..design.strips[strip].len()).filter(|&stop| design.strips[strip][stop] == from);
                            stops.take(12).for_each(|stop| add(&steps, Some((strip, stop, [from, to]))));
                        } else if own == strip && size % unit == 0 && size % space.unit(other) == 0 {
                            add(&steps, None);
                        }
                    }
                }
            }
        }
        moves
    }

    /// Returns the steps worth trying of a number: a few, those to the next round pays, and those that would meet a goal.
    fn sizes(&self, index: usize, at: usize, position: f64) -> Vec<i64> {
        let (space, goals) = (&self.measurer.space, &self.measurer.goals);
        let most = (0.3 * space.size(index, position)).max(3.0);
        let meeting = missed(goals, self.values).into_iter().flat_map(|goal| {
            let (least, highest) = goals[goal].aim;
            let aim = if (highest - least).is_finite() {
                least.midpoint(highest)
            } else {
                self.values[goal].clamp(least, highest)
            };
            let steps = (aim - self.values[goal]) / self.effects.per_step[index][goal];
            [steps.floor(), steps.ceil(), steps / 2.0]
        });
        let round = [0.8, 0.9, 1.1, 1.25]
            .map(|factor| nearest_round(factor * position, space.marks.numbers[at].step) - position);
        let all = [-3.0, -2.0, -1.0, 1.0, 2.0, 3.0]
            .into_iter()
            .chain(round)
            .chain(meeting)
            .filter(|steps| steps.abs() <= most);
        all.map(|steps| steps as i64)
            .filter(|&steps| steps != 0)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// Returns up to `count` designs, best first, of those that `is_new` accepts. With `must_gain`, each is predicted to
    /// miss by less than this one.
    ///
    /// It is a beam search that takes a plan's effect as the sum of its moves' effects. On one strip that is exact, so
    /// plans there may be longer.
    pub fn best(
        &self,
        only_strip: Option<usize>,
        count: usize,
        must_gain: bool,
        is_new: impl Fn(&Design) -> bool,
    ) -> Vec<Design> {
        let (goals, mut moves) = (&self.measurer.goals, self.moves(only_strip));
        let miss_with = |values: &[f64], effect: &[f64]| {
            goals
                .iter()
                .zip(values)
                .zip(effect)
                .map(|((goal, value), more)| goal.weight * distance(goal.aim, value + more))
                .sum::<f64>()
        };
        let alone = |one: &Move| PENALTY * miss_with(self.values, &one.effect) + one.cost;
        moves.sort_by(|one, other| alone(one).total_cmp(&alone(other)));
        moves.truncate(MOST_MOVES);
        let keep_best = |plans: &mut Vec<Plan>, count: usize| {
            plans.sort_by(|one, other| one.score.total_cmp(&other.score));
            plans.dedup_by(|one, other| (one.score - other.score).abs() < 1e-9 && one.moves.len() > 1);
            plans.truncate(count);
        };
        let (mut all, mut starts) =
            (Vec::new(), vec![Plan { moves: SmallVec::new(), values: self.values.into(), cost: 0.0, score: 0.0 }]);
        for length in 1..=if only_strip.is_some() { 4 } else { 3 } {
            let (mut longer, mut worst) = (Vec::new(), f64::INFINITY);
            for start in &starts {
                for (at, next) in moves.iter().enumerate().skip(if length == 2 { start.moves[0] } else { 0 }) {
                    // One that was made once makes no saving a second time.
                    let cost =
                        start.cost + if start.moves.contains(&at) { next.cost.abs() + 0.3 } else { next.cost + 0.1 };
                    let score = PENALTY * miss_with(&start.values, &next.effect) + cost;
                    let is_same_number = |&other: &usize| {
                        next.steps.len() == 1
                            && moves[other].steps.len() == 1
                            && moves[other].steps[0].0 == next.steps[0].0
                    };
                    if score < worst && !start.moves.iter().any(is_same_number) {
                        let values = start.values.iter().zip(&next.effect).map(|(value, more)| value + more).collect();
                        longer.push(Plan {
                            moves: start.moves.iter().copied().chain([at]).collect(),
                            values,
                            cost,
                            score,
                        });
                    }
                }
                if longer.len() > 10 * BEAM && length > 1 {
                    keep_best(&mut longer, BEAM);
                    worst = longer[longer.len() - 1].score;
                }
            }
            keep_best(&mut longer, if length == 1 { MOST_MOVES } else { BEAM });
            all.extend(std::mem::replace(&mut starts, longer).into_iter().filter(|plan| !plan.moves.is_empty()));
        }
        all.extend(starts);
        let none = vec![0.0; goals.len()];
        // Where a miss is all but nothing, meeting the goals still comes before any saving.
        all.retain(|plan| !must_gain || miss_with(&plan.values, &none) < 0.95 * miss_with(self.values, &none));
        keep_best(&mut all, 10 * count + 20);
        let mut found = Vec::new();
        for design in all.iter().filter_map(|plan| self.design_after(plan.moves.iter().map(|&at| &moves[at]))) {
            if design != *self.design && !found.contains(&design) && is_new(&design) {
                found.push(design);
            }
            if found.len() == count {
                break;
            }
        }
        found
    }

    fn design_after<'m>(&self, moves: impl Iterator<Item = &'m Move>) -> Option<Design> {
        let (space, mut design, mut steps) = (&self.measurer.space, self.design.clone(), Steps::new());
        for one in moves {
            match one.stop {
                Some((strip, stop, [from, to])) => {
                    (std::mem::replace(&mut design.strips[strip][stop], to) == from).then_some(())?
                }
                None => steps.extend(one.steps.iter().copied()),
            }
        }
        Some(space.moved(&design, &steps)).filter(|design| space.allows(self.design, design))
    }
}
