//! Plans one change for all goals together, as a linear programme, and rounds it to whole steps.
//!
//! ```text
//! minimize   Σ cost(tunable) + PENALTY · Σ weight(goal) · distance of (value + Σ effect · steps) from the aim
//! such that  each tunable stays in its room, each strip keeps its length, and the pays stay in order
//! ```
//!
//! Each cost is convex, and is given as a few straight pieces.

use super::effects::Effects;
use super::goals::Goal;
use super::measure::Measurer;
use super::pays::nearest_round;
use super::space::{Design, Steps, Tunable};
use microlp::{ComparisonOp, LinearExpr, OptimizationDirection, Problem, Variable};
use parsheet_load::NumberKind;

/// What a miss of 1 costs, in exchanged stops.
pub(super) const PENALTY: f64 = 5_000.0;
/// What an error of 1 in a predicted value costs.
const PER_ERROR: f64 = 100.0;
/// The same where the value is simulated, and so is slow to correct.
const PER_SIMULATED_ERROR: f64 = 0.2 * PENALTY;
/// What it costs to break a limit that rounding has left no way to keep, for each step.
const PER_BREACH: f64 = 1e6;
/// A count moves by no more stops than this at once.
const MOST_STOPS: f64 = 60.0;

/// A goal as the programme has it: its index, its aim, and the cost of missing that by 1.
pub(super) type Aim = (usize, (f64, f64), f64);

pub(super) struct LinearPlan<'p> {
    measurer: &'p Measurer<'p>,
    effects: &'p Effects,
    design: &'p Design,
    values: &'p [f64],
    positions: Vec<f64>,
    /// The steps that each tunable may go down and up. Rounding closes these ranges one by one.
    pub rooms: Vec<(f64, f64)>,
}

impl<'p> LinearPlan<'p> {
    /// Lets each tunable that isn't `locked` move by up to `reach` of its size, or by one step if that is more.
    pub fn new(
        measurer: &'p Measurer,
        effects: &'p Effects,
        (design, values): (&'p Design, &'p [f64]),
        locked: &[bool],
        reach: f64,
    ) -> LinearPlan<'p> {
        let (space, positions) = (&measurer.space, measurer.space.positions(design));
        let room = |index: usize| {
            let ((down, up), unit) = (space.room(design, index), space.unit(index) as f64);
            let most = reach * space.size(index, positions[index]);
            let most = if space.tunables[index].strip().is_some() { most.min(MOST_STOPS) } else { most };
            // Going down by half changes a figure more than going up by half does.
            let [below, above] = [most / (1.0 + reach), most].map(|most| (most / unit).round().max(1.0) * unit);
            match space.tunables[index] {
                _ if locked[index] => (0.0, 0.0),
                Tunable::Number(_) => (down.max(-below), up.min(above)),
                _ => ((down.max(-below) / unit).ceil() * unit, (up.min(above) / unit).floor() * unit),
            }
        };
        LinearPlan { measurer, effects, design, values, rooms: (0..positions.len()).map(room).collect(), positions }
    }

    /// Returns each tunable's steps, which needn't be whole. The costs of the tunables are multiplied by `caution`.
    pub fn solve(&self, aims: &[Aim], caution: f64) -> Option<Vec<f64>> {
        let (space, mut problem) = (&self.measurer.space, Problem::new(OptimizationDirection::Minimize));
        // A tunable's steps are a constant plus the pieces upwards less those downwards.
        let mut terms: Vec<(f64, Vec<(Variable, f64)>)> = Vec::new();
        for (index, &(down, up)) in self.rooms.iter().enumerate() {
            let (start, unit, position) = (0f64.clamp(down, up), space.unit(index) as f64, self.positions[index]);
            let risk: f64 = aims
                .iter()
                .map(|&(goal, ..)| {
                    let Goal { is_simulated, weight, .. } = self.measurer.goals[goal];
                    self.effects.errors[index][goal]
                        * if is_simulated { PER_SIMULATED_ERROR * weight } else { PER_ERROR * weight.min(1.0) }
                })
                .sum();
            let mut pieces = Vec::new();
            for (end, sign) in [(up, 1.0), (down, -1.0)] {
                let (length, back) = (sign * (end - start), sign * space.steps_to_original(index, position + start));
                let mut ends = [length / 8.0, length / 3.0, length * 0.6, back]
                    .map(|at| ((at / unit).round() * unit).clamp(0.0, length))
                    .to_vec();
                ends.extend([0.0, length]);
                ends.sort_by(f64::total_cmp);
                for &[from, to] in ends.array_windows().filter(|[from, to]| to - from > 1e-9) {
                    let [before, after] = [from, to].map(|steps| space.cost(index, position + start + sign * steps));
                    pieces.push((
                        problem.add_var(caution * ((after - before) / (to - from) + risk), (0.0, to - from)),
                        sign,
                    ));
                }
            }
            terms.push((start, pieces));
        }
        let mut require = |parts: &mut dyn Iterator<Item = (usize, f64)>, (least, most): (f64, f64), penalty: f64| {
            let (mut sum, mut constant) = (LinearExpr::empty(), 0.0);
            for (index, factor) in parts.filter(|(_, factor)| factor.abs() > 1e-9) {
                constant += factor * terms[index].0;
                terms[index].1.iter().for_each(|&(piece, sign)| sum.add(piece, sign * factor));
            }
            sum.add(problem.add_var(0.0, (least, most.max(least))), -1.0);
            [1.0, -1.0].into_iter().for_each(|sign| sum.add(problem.add_var(penalty, (0.0, f64::INFINITY)), sign));
            problem.add_constraint(sum, ComparisonOp::Eq, -constant);
        };
        for &(goal, (least, most), penalty) in aims {
            // In percent, the numbers of a row are near 1.
            let mut parts = self.effects.per_step.iter().map(|effects| 100.0 * effects[goal]).enumerate();
            require(
                &mut parts,
                (100.0 * (least - self.values[goal]), 100.0 * (most - self.values[goal])),
                penalty / 100.0,
            );
        }
        for strip in 0..self.design.strips.len() {
            require(
                &mut self.counts_on(strip).map(|index| (index, 1.0)),
                space.room_of_length(self.design, strip),
                PER_BREACH,
            );
        }
        for &(low, high, gap) in &space.pay_order.pairs {
            let ([of_low, of_high], numbers) =
                ([low, high].map(|at| space.marks.numbers[at].step.to_f64()), &self.design.numbers);
            let room = (numbers[high].to_f64() - numbers[low].to_f64() - gap) / of_low;
            require(&mut [(low, 1.0), (high, -of_high / of_low)].into_iter(), (f64::NEG_INFINITY, room), PER_BREACH);
        }
        let solution = problem.solve().ok()?.into_solution().ok()?;
        Some(
            terms
                .iter()
                .map(|(start, pieces)| {
                    start + pieces.iter().map(|&(piece, sign)| sign * solution.var_value(piece)).sum::<f64>()
                })
                .collect(),
        )
    }

    fn counts_on(&self, strip: usize) -> impl Iterator<Item = usize> {
        let all = self.measurer.space.tunables.iter().enumerate();
        all.filter(move |(_, tunable)| matches!(tunable, Tunable::Count(own, _) if *own == strip))
            .map(|(index, _)| index)
    }

    pub fn aims(&self) -> Vec<Aim> {
        self.measurer.goals.iter().enumerate().map(|(at, goal)| (at, goal.aim, PENALTY * goal.weight)).collect()
    }

    /// Returns the nearest steps to these that a tunable can take.
    fn rounded(&self, index: usize, steps: f64) -> f64 {
        let (space, position, (down, up)) = (&self.measurer.space, self.positions[index], self.rooms[index]);
        let Tunable::Number(at) = space.tunables[index] else {
            return (steps / space.unit(index) as f64).round() * space.unit(index) as f64;
        };
        let (number, plain) = (&space.marks.numbers[at], (position + steps).round() - position);
        let fits = |choice: &f64| (down - 1e-6..=up + 1e-6).contains(choice);
        let round = if matches!(number.kind, NumberKind::Pay(..)) {
            // The nearest round pay may lie beyond the room, and then one that falls short serves.
            let round_at = |share: f64| nearest_round(position + share * steps, number.step) - position;
            [1.0, 0.8, 0.6].into_iter().map(round_at).find(fits).unwrap_or(0.0)
        } else {
            plain
        };
        let choices = [round, 0.0].into_iter().filter(fits);
        choices.min_by(|one, other| (one - steps).abs().total_cmp(&(other - steps).abs())).unwrap_or(0.0)
    }

    /// Solves and rounds by turns, so that finer tunables make up for the rounding of coarser ones. Returns the design.
    /// If it `goes_further`, a coarse number that moves at all moves by a whole step, for finer ones to take some back.
    pub fn whole_steps(mut self, goes_further: bool) -> Option<Design> {
        let (space, aims) = (&self.measurer.space, self.aims());
        let turn_of = |index: usize| match space.tunables[index] {
            Tunable::Count(_, symbol) if space.ordinary.contains(&symbol) && space.unit(index) == 1 => 1,
            Tunable::Number(at) if matches!(space.marks.numbers[at].kind, NumberKind::Pay(..)) => 2,
            Tunable::Number(_) if space.size(index, self.positions[index]) > 50.0 => 3,
            _ => 0,
        };
        let turns: Vec<usize> = (0..self.rooms.len()).map(turn_of).collect();
        let mut steps = self.solve(&aims, 1.0)?;
        for (turn, pass) in (0..4).flat_map(|turn| (0..3).map(move |pass| (turn, pass))) {
            let mut whole: Vec<f64> = (0..steps.len()).map(|index| self.rounded(index, steps[index])).collect();
            for index in (0..space.marks.numbers.len()).filter(|&index| goes_further && turns[index] == 0) {
                whole[index] = self.rounded(index, steps[index] + 0.499 * steps[index].signum());
            }
            if (turn, pass) == (1, 2) {
                (0..self.design.strips.len()).for_each(|strip| self.keep_length(strip, &steps, &mut whole, &turns));
            }
            let own = || (0..steps.len()).filter(|&index| turns[index] == turn);
            let is_off = |index: usize| (whole[index] - steps[index]).abs() > 1e-6;
            let must_solve = own().any(is_off);
            for index in own().filter(|&index| pass == 2 || is_off(index)) {
                self.rooms[index] = (whole[index], whole[index]);
            }
            if must_solve {
                steps = self.solve(&aims, 1.0)?;
            }
        }
        Some(self.design_after(&self.rooms.iter().map(|room| room.0).collect::<Vec<_>>()))
    }

    /// Changes the rounding of a strip's ordinary counts until its length is allowed, where that adds the least error.
    fn keep_length(&self, strip: usize, steps: &[f64], whole: &mut [f64], turns: &[usize]) {
        let (shortest, longest) = self.measurer.space.room_of_length(self.design, strip);
        loop {
            let total: f64 = self.counts_on(strip).map(|index| whole[index]).sum();
            let Some(more) = Some((total.clamp(shortest, longest) - total).signum())
                .filter(|_| !(shortest..=longest).contains(&total))
            else {
                return;
            };
            let has_room = |&index: &usize| {
                turns[index] == 1 && (self.rooms[index].0..=self.rooms[index].1).contains(&(whole[index] + more))
            };
            let error = |index: usize| (whole[index] + more - steps[index]).abs();
            let Some(index) =
                self.counts_on(strip).filter(has_room).min_by(|&one, &other| error(one).total_cmp(&error(other)))
            else {
                return;
            };
            whole[index] += more;
        }
    }

    /// Takes these steps, but for those that would break a mark.
    fn design_after(&self, steps: &[f64]) -> Design {
        let space = &self.measurer.space;
        let whole = |(index, &steps): (usize, &f64)| {
            (index, if steps > 0.0 { (steps - 1e-6).ceil() } else { (steps + 1e-6).floor() } as i64)
        };
        let mut design = space.moved(self.design, &steps.iter().enumerate().map(whole).collect::<Steps>());
        for strip in 0..design.strips.len() {
            if !space.allows_strip(self.design, &design, strip) {
                design.strips[strip].clone_from(&self.design.strips[strip]);
            }
        }
        let is_broken = |design: &Design, &(low, high, gap): &(usize, usize, f64)| {
            design.numbers[low].to_f64() + gap > design.numbers[high].to_f64() * (1.0 + 1e-12)
        };
        while let Some(&(low, high, _)) = space.pay_order.pairs.iter().find(|pair| is_broken(&design, pair)) {
            let undone = if design.numbers[low] > self.design.numbers[low] { low } else { high };
            design.numbers[undone] = self.design.numbers[undone];
        }
        design
    }
}
