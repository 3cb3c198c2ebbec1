//! A mode's headline figures, before and after the cap.

use super::bands::{self, ROUNDING};
use super::{Solution, plan};
use crate::grammar::{CUT, Leaf, Node, NodeId, label_of_stakes};
use crate::solve::{Accounts, Distributions, Largest, moments, trigger_rates};
use parsheet_model::{Mode, Ratio, limits};
use parsheet_stats::{Distribution, Figure, LabelFigures, ModeFigures, StageFigures};

/// Masses far below this are dropped from the series.
const UNDERFLOW: f64 = 1e-130;

/// Makes an exact figure of a solver's result, unless that is NaN or infinite.
pub(super) fn known(value: f64) -> Option<Figure> {
    value.is_finite().then(|| Figure::exact(value))
}

/// Makes a figure that lies between the results of two passes, give or take `slack`.
fn spanning(one: f64, other: f64, slack: f64) -> Option<Figure> {
    (one + other).is_finite().then(|| Figure::between((one.min(other) - slack).max(0.0), one.max(other) + slack))
}

impl Solution<'_> {
    pub(super) fn of_mode(&self, mode: &Mode, root: NodeId) -> ModeFigures {
        let (slot, at, cost) = (self.slot, root as usize, mode.cost.to_f64());
        let starts = self.graph.starts(root);
        let cut = starts[CUT as usize];
        let mut uncapped = known(self.moments.means[at] / cost);
        if let Some((figure, mean)) = uncapped.as_mut().zip(self.fractions[at].as_ref()) {
            let rtp = mean / mode.cost.to_big();
            *figure = Figure { fraction: Some(rtp.to_string()), ..Figure::exact(rtp.to_f64().value()) };
        }
        let mut figures = ModeFigures {
            cost: Some(cost),
            rtp_uncapped: uncapped,
            hit_rate: spanning(self.hit_rates[at], self.hit_rates[at], cut),
            ..ModeFigures::default()
        };
        let accounts = match plan::cap_matters(slot, self.largest[at]) {
            Some(cap) => self.after_cap(root, cap, cost, cut, &mut figures),
            None => {
                figures.rtp = figures.rtp_uncapped.clone();
                figures.std_dev = known(self.moments.variances[at].sqrt() / cost);
                (figures.max_win, figures.max_win_probability) = match self.largest[at] {
                    Largest::Exactly(most) => {
                        (known(most.to_f64()), spanning(self.largest_chances[at], self.largest_chances[at], 1e-300))
                    }
                    Largest::Unbounded => (Some(Figure::exact(f64::INFINITY)), None),
                    Largest::AtLeast(_) => (None, None),
                };
                let never = slot.max_win.map(|_| Figure::exact(0.0));
                (figures.cap_probability, figures.rtp_removed_by_cap) = (never.clone(), never);
                let accounts = Accounts::uncapped(slot, self.graph, &starts);
                Some([accounts.clone(), accounts])
            }
        };
        self.add_accounts(mode, accounts, cut, &mut figures);
        let mean = figures.rtp.as_ref().map(|rtp| rtp.scaled(cost));
        figures.bands =
            bands::of(&self.passes, &[(root, 1.0)], self.hit_rates[at], mean.as_ref().map(|mean| (mean, cost)), cut);
        figures.distribution =
            self.passes.exact.as_ref().and_then(|pass| pass.of(&[(root, 1.0)])).map(|mut distribution| {
                // At the cap, the tail is a win like any other.
                distribution.atoms.extend(distribution.tail.take_if(|_| self.passes.exact_reaches_cap));
                distribution
            });
        if plan::cap_matters(slot, self.largest[at]).is_none() {
            let variance = self.moments.variances[at];
            figures.skewness = if variance > 1e-20 { known(self.third_moments[at] / variance.powf(1.5)) } else { None };
        } else if cut < 1e-20 {
            figures.skewness = figures.distribution.as_ref().and_then(Distribution::skewness).map(Figure::exact);
        }
        self.add_triggers(mode, root, &starts, &mut figures);
        let reached = self.graph.reached(root);
        let mistake = self.graph.grammar.mistakes().find(|&(node, _)| reached[node as usize]);
        if self.rounds.stops_at_cap || mistake.is_some() {
            (figures.rtp_uncapped, figures.rtp_removed_by_cap) = (None, None);
        } else {
            self.add_tables(mode, &starts, &mut figures);
        }
        figures.notes = self.notes(&reached, &figures);
        if let Some((_, fault)) = mistake {
            let note = "Without its cap the game would come to a mistake, so it has no figures before the cap";
            figures.notes.push(format!("{note}: {}.", fault.message));
        }
        figures
    }

    fn add_accounts(&self, mode: &Mode, accounts: Option<[Accounts; 2]>, cut: f64, figures: &mut ModeFigures) {
        let (slot, cost) = (self.slot, mode.cost.to_f64());
        // What was cut can't pay more than the cap, nor happen more often than a round has spins.
        let (money, times) = (cut * slot.max_win.map_or(0.0, Ratio::to_f64), cut * f64::from(limits::SPINS));
        let both =
            |of: &dyn Fn(&Accounts) -> (f64, f64)| match accounts.as_ref().map(|[one, other]| (of(one), of(other))) {
                Some((one, other)) => {
                    (spanning(one.0 / cost, other.0 / cost, money / cost), spanning(one.1, other.1, times))
                }
                None => (None, None),
            };
        for stage in slot.stages_of(mode) {
            let (rtp, visits) = both(&|accounts| accounts.stages[stage]);
            figures
                .stages
                .insert(slot.stages[stage].name.clone(), StageFigures { rtp, visits, ..StageFigures::default() });
        }
        for label in slot.labels_of(mode).into_iter().map(usize::from) {
            let (rtp, hits) = both(&|accounts| accounts.labels[label]);
            figures.labels.insert(slot.labels[label].clone(), LabelFigures { rtp, hits });
        }
        if slot.has_stakes(mode) {
            // Nothing limits what a remainder that was cut may stake.
            let staked = both(&|accounts| accounts.labels[usize::from(label_of_stakes(slot))]).1.filter(|_| cut == 0.0);
            figures.mean_stake = staked.map(|staked| staked.plus(&Figure::exact(cost)));
        }
        if figures.rtp.is_none() {
            let parts: Option<Vec<&Figure>> = figures.stages.values().map(|stage| stage.rtp.as_ref()).collect();
            figures.rtp = parts.map(Figure::sum);
        }
        if let Some((uncapped, capped)) = figures.rtp_uncapped.as_ref().zip(figures.rtp.as_ref())
            && slot.max_win.is_some()
            && figures.rtp_removed_by_cap.is_none()
        {
            figures.rtp_removed_by_cap = spanning(
                (uncapped.value - capped.value).max(0.0),
                (uncapped.value - capped.value).max(0.0),
                capped.bound() + ROUNDING * uncapped.value,
            );
        }
    }

    /// Fills in the chance that a round visits each stage.
    ///
    /// If no round visits a stage twice, that is its expected visits. Otherwise it is the chance before the cap, less
    /// at most the chance of the cap or the visits that the cap removes, whichever is smaller.
    fn add_triggers(&self, mode: &Mode, root: NodeId, starts: &[f64], figures: &mut ModeFigures) {
        // The cap can only take a visit from a round that reaches it.
        let capped = figures.cap_probability.as_ref().map(|chance| chance.value + chance.error());
        let capped = capped.unwrap_or(if self.slot.max_win.is_some() { f64::NAN } else { 0.0 });
        for id in self.slot.stages_of(mode) {
            let chance = trigger_rates(self.graph, self.slot, id)[root as usize];
            let entries = self.graph.nodes().filter(|(_, node)| matches!(**node, Node::Visit(stage, _) if stage == id));
            let visits: f64 = entries.map(|(node, _)| starts[node as usize]).sum();
            let stage = &mut figures.stages[&self.slot.stages[id].name];
            stage.trigger_probability = match (visits - chance).abs() <= ROUNDING * chance {
                true => stage.visits.clone(),
                false => {
                    let lost =
                        stage.visits.as_ref().map_or(f64::NAN, |kept| (visits - kept.value).max(0.0) + kept.error());
                    spanning(chance - capped.min(lost), chance, starts[CUT as usize])
                }
            };
        }
    }

    /// Fills in what the distribution gives, and returns bounds on the accounts.
    fn after_cap(
        &self,
        root: NodeId,
        cap: Ratio,
        cost: f64,
        cut: f64,
        figures: &mut ModeFigures,
    ) -> Option<[Accounts; 2]> {
        let (slot, passes, limit) = (self.slot, &self.passes, cap.to_f64());
        let is_reached = self.largest[root as usize].reaches(cap);
        figures.max_win = is_reached.then(|| Figure::exact(limit));
        let mut reaching = |low: &Distribution, high: &Distribution| {
            let [low, high] = [low, high].map(|distribution| distribution.tail.map_or(0.0, |(_, chance)| chance));
            figures.cap_probability = spanning(low, high, cut + UNDERFLOW);
            figures.max_win_probability = if is_reached { figures.cap_probability.clone() } else { None };
        };
        if let Some(pass) = passes.exact.as_ref()
            && passes.exact_reaches_cap
        {
            if let Some(distribution) = pass.of(&[(root, 1.0)]) {
                reaching(&distribution, &distribution);
                let wins = distribution.clipped().map(|(steps, chance)| (distribution.bets(steps), chance));
                let mean: f64 = wins.clone().map(|(win, chance)| chance * win).sum();
                let variance: f64 = wins.map(|(win, chance)| chance * (win - mean).powi(2)).sum();
                figures.rtp = spanning(mean / cost, mean / cost, cut * limit / cost);
                figures.std_dev =
                    deviation(variance - 3.0 * cut * limit * limit, variance + 3.0 * cut * limit * limit, cost);
            }
            let accounts = Accounts::capped(slot, self.graph, pass, root);
            return Some([accounts.clone(), accounts]);
        }
        let rounded = if passes.rounded_reach_cap { passes.rounded.as_ref()? } else { return None };
        let accounts = rounded.each_ref().map(|pass| Accounts::capped(slot, self.graph, pass, root));
        if let [Some(low), Some(high)] = rounded.each_ref().map(|pass| pass.of(&[(root, 1.0)])) {
            reaching(&low, &high);
            let [most, least] =
                accounts.each_ref().map(|accounts| accounts.stages.iter().map(|stage| stage.0).sum::<f64>());
            let [down, up] =
                [(&rounded[0], &low), (&rounded[1], &high)].map(|(pass, wins)| self.mean_square(root, pass, wins));
            // The squares that the cap removes grow with every pay, so they too lie between the two passes.
            let (lowest, highest) = (down.0.max(up.1), up.0.min(down.1));
            let slack =
                3.0 * cut * limit * limit + ROUNDING * (self.moments.variances[root as usize] + highest).max(highest);
            figures.std_dev = deviation(lowest - most * most - slack, highest - least * least + slack, cost);
        }
        Some(accounts)
    }

    /// Returns two estimates of the mean square after the cap. The first is that of the rounded pays. The second is the
    /// true mean square before the cap, less what the cap removes from that of the rounded pays.
    fn mean_square(&self, root: NodeId, pass: &Distributions, wins: &Distribution) -> (f64, f64) {
        let (at, step) = (root as usize, pass.lattice.step.to_f64());
        let capped: f64 = wins.clipped().map(|(steps, chance)| chance * wins.bets(steps).powi(2)).sum();
        let rounded = moments(self.graph, |leaf: &Leaf| {
            let atoms = pass.lattice.places(leaf).map(|(place, chance)| (place as f64 * step, chance));
            let mean: f64 = atoms.clone().map(|(bets, chance)| chance * bets).sum();
            (mean, atoms.map(|(bets, chance)| chance * (bets - mean).powi(2)).sum())
        });
        let square = |of: &crate::solve::Moments| of.variances[at] + of.means[at].powi(2);
        (capped, square(&self.moments) - (square(&rounded) - capped))
    }

    fn notes(&self, reached: &[bool], figures: &ModeFigures) -> Vec<String> {
        let mut notes = Vec::new();
        let name = |stage: usize| &self.slot.stages[stage].name;
        for (_, node) in self.graph.nodes().filter(|&(id, _)| reached[id as usize]) {
            match *node {
                Node::Unknown(stage) => notes.push(format!("Stage `{}` is out of exact reach: {}.", name(stage), self.rounds.out_of_reach[&stage].0)),
                Node::Pay(leaf) if self.graph.grammar.leaves[leaf].law.atoms.is_none() => notes.push(format!(
                    "Stage `{}` can pay in too many ways for an exact distribution, so only its {} derived, before any cap.",
                    name(self.graph.grammar.leaves[leaf].stage),
                    if self.graph.grammar.leaves[leaf].law.variance.is_nan() { "mean is" } else { "mean and variance are" }
                )),
                Node::Cut => notes.push("Retriggers without limit are followed until what is left is too unlikely to matter under the cap.".into()),
                _ => {}
            }
        }
        notes.sort();
        notes.dedup();
        // The note on retriggers says nothing of why figures are missing or bounded, as the others do.
        let is_explained = notes.len() > usize::from(reached[CUT as usize]);
        if let Some([down, _]) = &self.passes.rounded
            && !is_explained
            && figures.bands.iter().map(|band| &band.probability).chain(&figures.rtp).any(|figure| figure.error() > 0.0)
        {
            notes.push(format!("The pays are too finely divided for the whole distribution, so it is bounded by rounding them down and up to {} bets.", down.lattice.step));
        } else if notes.is_empty() && (figures.rtp.is_none() || figures.std_dev.is_none()) {
            notes.push("The round has too many states, or is too near to never ending, to be solved whole.".into());
        }
        notes
    }
}

/// Turns bounds on a variance into a standard deviation per unit of cost.
fn deviation(least_variance: f64, most_variance: f64, cost: f64) -> Option<Figure> {
    spanning(least_variance.max(0.0).sqrt() / cost, most_variance.sqrt() / cost, 0.0)
}
