//! What one step of each tunable does to each goal.
//!
//! Figures are linear in each pay and weight, and in the counts of each reel. So one trial for each tunable prices every
//! small change. A symbol is tried in place of its strip's *filler*, and an exchange is the difference of two such effects:
//!
//! ```text
//! effect(from → to) = effect(filler → to) − effect(filler → from)
//! ```
//!
//! Where a strip's length may change, the filler's own effect is that of one more stop, and is added to all the others.

use super::goals::Source;
use super::layout::count_of;
use super::measure::{Figures, Measurer, PairedFigures};
use super::space::{Design, Space, Steps, Tunable};
use parsheet_analysis::error_of_parts;
use parsheet_load::NumberKind;
use parsheet_model::Symbol;
use rayon::prelude::*;

/// With more tunables on strips than this, an ordinary symbol is first tried on all reels of its set at once.
const MOST_SINGLE_TRIALS: usize = 45;
const PARTS: u64 = 5;
/// An effect that was measured on all reels at once is taken to be off by this share on each.
const OF_GROUP: f64 = 0.3;
/// Any effect is taken to be off by this share once the design has moved.
const DRIFT: f64 = 0.15;
/// After its first trials, a rare figure is tried again on only so many groups of tunables.
const MOST_RARE_TRIALS: usize = 5;

/// Both tables are indexed by tunable and then by goal.
pub(super) struct Effects {
    pub per_step: Vec<Vec<f64>>,
    pub errors: Vec<Vec<f64>>,
    /// The goals whose effects have been measured at least once.
    pub measured: Vec<usize>,
}

impl Space<'_> {
    /// Returns the symbol that a strip's set has most of among those that may move singly, ordinary ones first.
    fn filler(&self, strip: usize) -> Option<Symbol> {
        let (marks, strips) = (&self.marks.strips, &self.original.strips);
        let in_set = |symbol: Symbol| {
            (0..marks.len())
                .filter(|&other| marks[other].set == marks[strip].set)
                .map(|other| count_of(&strips[other], symbol))
                .sum::<usize>()
        };
        let present = marks[strip].movable.iter().copied().filter(|symbol| strips[strip].contains(symbol));
        present.max_by_key(|&symbol| {
            (
                marks[strip].rules.stacks[usize::from(symbol)].contains(&1),
                self.ordinary.contains(&symbol),
                in_set(symbol),
            )
        })
    }

    fn filler_index(&self, index: usize) -> Option<usize> {
        let Tunable::Count(strip, _) = self.tunables[index] else { return None };
        self.index_of(Tunable::Count(strip, self.filler(strip)?))
    }

    fn may_change_length(&self, strip: usize) -> bool {
        let length = &self.marks.strips[strip].length;
        *length != (self.original.strips[strip].len()..=self.original.strips[strip].len())
    }

    /// Returns each tunable alone, or with those of the same symbol on the other reels of its set if that `is_grouped`.
    pub fn groups(&self, is_grouped: impl Fn(Symbol) -> bool) -> Vec<Vec<usize>> {
        let mut groups = indexmap::IndexMap::<_, Vec<usize>>::new();
        for (index, &tunable) in self.tunables.iter().enumerate() {
            let key = match tunable {
                Tunable::Count(strip, symbol) | Tunable::Stacking(strip, symbol) if is_grouped(symbol) => (
                    Some((&self.marks.strips[strip].set, symbol, std::mem::discriminant(&tunable))),
                    usize::from(self.filler_index(index) == Some(index)),
                ),
                _ => (None, index),
            };
            groups.entry(key).or_default().push(index);
        }
        groups.into_values().collect()
    }

    /// Returns the steps that try a group in this direction. A `large` trial stands out from the noise of a sample.
    fn trial(&self, design: &Design, positions: &[f64], group: &[usize], large: bool, direction: i64) -> Steps {
        let mut steps = Steps::new();
        for &index in group {
            let share = |share: f64| (share * self.size(index, positions[index])).round() as i64;
            match self.tunables[index] {
                Tunable::Number(at) => {
                    let (number, others) = (&self.marks.numbers[at], self.marks.numbers.iter().zip(&design.numbers));
                    let of_table = others
                        .filter(|(other, _)| other.kind == number.kind && matches!(other.kind, NumberKind::Weight(_)));
                    let least = 0.005 * of_table.map(|(_, weight)| weight.to_f64()).sum::<f64>() / number.step.to_f64();
                    let size =
                        if large { share(0.25).max(if direction > 0 { least as i64 } else { 0 }) } else { share(0.04) };
                    steps.push((index, direction * size.max(1)));
                }
                Tunable::Count(strip, _) => {
                    let (unit, filler) = (self.unit(index), self.filler_index(index).unwrap_or(index));
                    let most = if filler == index { 20 } else { (positions[filler] as i64 / 2).min(20) };
                    let size = direction * unit * if large { (share(0.15).min(most) / unit).max(1) } else { 1 };
                    steps.extend((filler != index || self.may_change_length(strip)).then_some((index, size)));
                    steps.extend((filler != index).then_some((filler, -size)));
                }
                Tunable::Stacking(..) => steps.push((index, direction * if large { 2 } else { 1 })),
            }
        }
        steps
    }

    /// Says whether a tunable may bear on the largest wins: a top pay, a special or a top symbol, or any other number.
    fn bears_on_tail(&self, index: usize) -> bool {
        let pays = || self.marks.numbers.iter().filter(|number| matches!(number.kind, NumberKind::Pay(..)));
        match self.tunables[index] {
            Tunable::Number(at) => match self.marks.numbers[at].kind {
                NumberKind::Pay(..) => pays().filter(|other| other.value > self.marks.numbers[at].value).count() < 2,
                kind @ NumberKind::Weight(_) => {
                    self.marks.numbers[at + 1..].iter().filter(|other| other.kind == kind).count() < 2
                }
                kind => kind == NumberKind::Parameter,
            },
            Tunable::Count(_, symbol) | Tunable::Stacking(_, symbol) => {
                let rows = self.model.slot().into_iter().flat_map(|slot| &slot.win_rules).flat_map(|rule| &rule.pays);
                let best = rows
                    .filter(|row| self.ordinary.contains(&row.0))
                    .max_by_key(|row| row.1.0.last().map(|step| step.1));
                !self.ordinary.contains(&symbol) || best.is_some_and(|row| row.0 == symbol)
            }
        }
    }
}

impl Effects {
    pub fn new(measurer: &Measurer) -> Effects {
        let none = vec![vec![0.0; measurer.goals.len()]; measurer.space.tunables.len()];
        Effects { per_step: none.clone(), errors: none, measured: Vec::new() }
    }

    /// Measures the effects of all tunables on these goals. `rounds` has the paired rounds of each mode.
    pub fn measure(&mut self, measurer: &Measurer, design: &Design, goals: &[usize], locked: &[bool], rounds: &[u64]) {
        let space = &measurer.space;
        let is_large = space.tunables.len() - space.marks.numbers.len() > MOST_SINGLE_TRIALS;
        for source in [Source::Means, Source::Paired, Source::RoughlyExact] {
            let own: Vec<usize> = goals.iter().copied().filter(|&goal| measurer.goals[goal].source == source).collect();
            let is_noisy = own.iter().any(|&goal| measurer.goals[goal].is_simulated) && source == Source::Paired;
            // A wild or a trigger is worth far more on some reels than on others.
            let mut groups = space.groups(|symbol| {
                is_noisy || source == Source::RoughlyExact || is_large && space.ordinary.contains(&symbol)
            });
            groups.retain(|group| {
                group.iter().any(|&index| {
                    !locked[index] && space.room(design, index) != (0.0, 0.0)
                        || space.filler_index(index) == Some(index)
                })
            });
            if source == Source::RoughlyExact && own.iter().all(|goal| self.measured.contains(goal)) {
                let positions = space.positions(design);
                let of_index = |&index: &usize| {
                    own.iter().map(|&goal| self.per_step[index][goal].abs()).sum::<f64>()
                        * space.size(index, positions[index])
                };
                groups.sort_by(|one, other| {
                    other.iter().map(of_index).sum::<f64>().total_cmp(&one.iter().map(of_index).sum())
                });
                groups.truncate(MOST_RARE_TRIALS);
            } else if source == Source::RoughlyExact {
                groups.retain(|group| space.bears_on_tail(group[0]));
            }
            self.measure_groups(measurer, design, &own, &groups, rounds);
        }
    }

    /// Measures the effects of these groups of tunables on goals that all have the same source.
    pub fn measure_groups(
        &mut self,
        measurer: &Measurer,
        design: &Design,
        goals: &[usize],
        groups: &[Vec<usize>],
        rounds: &[u64],
    ) {
        let Some(source) = goals.first().map(|&goal| measurer.goals[goal].source) else { return };

        let (space, positions) = (&measurer.space, measurer.space.positions(design));
        // What has been seen to do nothing to these goals isn't tried again.
        let may_matter = |&index: &usize| {
            let is_idle = |&goal: &usize| {
                self.measured.contains(&goal) && self.per_step[index][goal] == 0.0 && self.errors[index][goal] == 0.0
            };
            !goals.iter().all(is_idle) || space.filler_index(index) == Some(index)
        };
        let groups: Vec<&Vec<usize>> = groups.iter().filter(|group| group.iter().any(may_matter)).collect();
        let exactly = |whole: Figures| PairedFigures { whole, parts: Vec::new() };
        let figures_of = |design: &Design| match source {
            Source::Means => measurer.means(design, goals).map(exactly),
            Source::RoughlyExact => measurer.roughly_exact(design, goals).map(exactly),
            Source::Paired => measurer.paired(design, goals, rounds, PARTS),
        };
        let Some(before) = figures_of(design) else { return };
        let tried = |group: &&Vec<usize>| {
            let is_at_top =
                group.iter().all(|&index| space.room(design, index).1 < 1.0 && space.room(design, index).0 <= -1.0);
            if is_at_top { [-1, 1] } else { [1, -1] }.into_iter().find_map(|direction| {
                let trial =
                    space.moved(design, &space.trial(design, &positions, group, source != Source::Means, direction));
                let moved = space.positions(&trial);
                let steps: f64 = group.iter().map(|&index| moved[index] - positions[index]).sum();
                (steps.abs() > 1e-9).then(|| Some((steps, figures_of(&trial)?))).flatten()
            })
        };
        let trials: Vec<Option<(f64, PairedFigures)>> = groups.par_iter().map(tried).collect();
        for &goal in goals {
            let change = |before: &Figures, after: &Figures| {
                let [before, after] = [before, after]
                    .map(|figures| figures[goal].as_ref().map(|figure| measurer.goals[goal].value(Some(figure))));
                Some(after? - before?).map(|change| if change.abs() < 1e-11 { 0.0 } else { change })
            };
            for (group, trial) in groups.iter().zip(&trials) {
                let (effect, error) = trial.as_ref().map_or((0.0, 0.0), |(steps, after)| {
                    let effect = change(&before.whole, &after.whole).unwrap_or(0.0) / steps;
                    let parts: Option<Vec<f64>> =
                        before.parts.iter().zip(&after.parts).map(|(before, after)| change(before, after)).collect();
                    let noise = parts
                        .filter(|parts| !parts.is_empty())
                        .map_or(if source == Source::Means { 0.0 } else { DRIFT * effect }, |parts| {
                            error_of_parts(&parts) / steps
                        });
                    // An effect that doesn't stand out from its noise is mostly noise.
                    let kept = if effect == 0.0 { 0.0 } else { effect.powi(3) / (effect * effect + noise * noise) };
                    (kept, noise.hypot(if group.len() > 1 { OF_GROUP * kept } else { 0.0 }))
                });
                group
                    .iter()
                    .for_each(|&index| (self.per_step[index][goal], self.errors[index][goal]) = (effect, error));
            }
            let of_fillers = |index: usize| {
                space
                    .filler_index(index)
                    .filter(|&filler| filler != index)
                    .map(|filler| (index, self.per_step[filler][goal]))
            };
            let added: Vec<(usize, f64)> = groups.iter().copied().flatten().copied().filter_map(of_fillers).collect();
            added.into_iter().for_each(|(index, effect)| self.per_step[index][goal] += effect);
            self.measured.extend((!self.measured.contains(&goal)).then_some(goal));
        }
    }

    /// Returns the values that the goals are expected to have after these changes of position.
    pub fn predicted(&self, values: &[f64], moved: &[f64]) -> Vec<f64> {
        let of_goal = |(goal, value): (usize, &f64)| {
            value + self.per_step.iter().zip(moved).map(|(effects, steps)| effects[goal] * steps).sum::<f64>()
        };
        values.iter().enumerate().map(of_goal).collect()
    }

    /// Corrects a goal's effects after changes of position have done `surprise` more than was predicted, give or take
    /// `noise`. Each effect takes a part in proportion to its variance times its steps, as in a Kalman filter.
    pub fn learn(&mut self, goal: usize, moved: &[f64], surprise: f64, noise: f64) {
        let variances: Vec<f64> = (0..moved.len())
            .map(|index| self.errors[index][goal].powi(2) + (DRIFT * self.per_step[index][goal]).powi(2))
            .collect();
        let expected: f64 = variances.iter().zip(moved).map(|(variance, steps)| variance * steps * steps).sum();
        // A surprise far beyond what the errors allow comes from bending, which no effect can stand for.
        let total = expected + noise * noise + (surprise / 6.0).powi(2);
        for ((effects, variance), steps) in self.per_step.iter_mut().zip(variances).zip(moved).filter(|_| total > 0.0) {
            effects[goal] += surprise * variance * steps / total;
        }
    }
}
