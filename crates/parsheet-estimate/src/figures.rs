//! The figures that follow from the groups of a run. Each is a function of their sums.

use crate::jackknife::{Jackknife, ended};
use crate::sums::{StageSums, Sums};
use crate::{Goal, Group};
use parsheet_model::{Mode, Slot, StageId};
use parsheet_play::simulate::{Details, MISSED_HITS, Quantity};
use parsheet_stats::{Figure, Gaps, LabelFigures, ModeFigures, StageFigures, bands};

const NO_END_BUT_CAP: &str =
    "Without its cap the game can't be played out, so the figures that are taken before the cap are left out.";

/// The means of one mode, as functions of its sums. Amounts are in bets.
struct Means<'a> {
    slot: &'a Slot,
    /// For each stage, those whose pays its correction is shared among. There are none if the goal isn't the RTP.
    corrected: Vec<Vec<StageId>>,
}

impl Means<'_> {
    fn bets(&self, ticks: f64) -> f64 {
        ticks / self.slot.ticks as f64
    }

    /// Returns what a stage pays in a round, with its part of the corrections.
    fn of_stage(&self, sums: &Sums, id: StageId) -> f64 {
        let part = |(stage, among): (&StageSums, &Vec<StageId>)| {
            let all: f64 = among.iter().map(|&other| sums.stages[other].paid).sum();
            if among.contains(&id) && all > 0.0 { stage.correction * sums.stages[id].paid / all } else { 0.0 }
        };
        (self.bets(sums.stages[id].paid) + sums.stages.iter().zip(&self.corrected).map(part).sum::<f64>()) / sums.rounds
    }

    fn of_stages(&self, sums: &Sums, stages: &[StageId]) -> f64 {
        stages.iter().map(|&id| self.of_stage(sums, id)).sum()
    }

    fn added_by_rounding(&self, sums: &Sums) -> f64 {
        if sums.rounded == 0.0 { 0.0 } else { self.bets(sums.rounded) / ended(sums) }
    }

    /// Returns what a round of all these stages is paid.
    fn of_round(&self, sums: &Sums, stages: &[StageId]) -> f64 {
        self.of_stages(sums, stages) + self.added_by_rounding(sums)
    }

    fn past_cap(&self, sums: &Sums, stages: &[StageId]) -> f64 {
        self.bets(stages.iter().map(|&id| sums.stages[id].paid_past_cap).sum()) / sums.rounds
    }

    /// Returns the deviation and the skewness of a round's win.
    fn shape(&self, sums: &Sums) -> [f64; 2] {
        let won: f64 = sums.bands.iter().map(|band| band[1]).sum();
        let [mean, second, third] = [won, sums.squares, sums.cubes].map(|sum| sum / ended(sums));
        let variance = (second - mean * mean).max(0.0);
        // A variance that is only rounding has no skewness.
        let spread = if variance > 1e-10 * second { variance.powf(1.5) } else { f64::NAN };
        [self.bets(variance.sqrt()), (third - 3.0 * mean * variance - mean.powi(3)) / spread]
    }
}

/// Returns the figures of a mode, and the RTP of the stages that the goal names. Without two groups, there are none.
pub fn figures(slot: &Slot, mode: &Mode, goal: &Goal, groups: &[Group]) -> (ModeFigures, Option<Figure>) {
    let (cost, groups) = (mode.cost.to_f64(), groups.iter().filter(|group| group.rounds > 0).collect::<Vec<_>>());
    let mut figures = ModeFigures {
        cost: Some(cost),
        rounds: Some(groups.iter().map(|group| group.rounds).sum()),
        ..ModeFigures::default()
    };
    if groups.iter().filter(|group| ended(&group.sums) > 0.0).count() < 2 {
        return (figures, None);
    }
    let (run, stages) = (Jackknife::new(&groups), slot.stages_of(mode));
    let is_unknown =
        |&id: &StageId| matches!(goal, Goal::Rtp(unknown) if unknown[id]) && run.whole.stages[id].paid > 0.0;
    let unknown: Vec<StageId> = stages.iter().copied().filter(is_unknown).collect();
    // A stage that leads to no pay passes its correction on to all that pay.
    let corrected = |id: StageId| {
        Some(slot.stages_from([id]).into_iter().filter(is_unknown).collect::<Vec<_>>())
            .filter(|led_to| !led_to.is_empty())
    };
    let means =
        Means { slot, corrected: (0..slot.stages.len()).map(|id| corrected(id).unwrap_or(unknown.clone())).collect() };
    let largest = groups.iter().map(|group| group.largest.0).fold(0.0, f64::max);
    let (top, paid) = (means.bets(largest).max(1.0), |sums: &Sums, stages: &[StageId]| {
        stages.iter().map(|&id| sums.stages[id].paid).sum()
    });
    let rtp_of = |stages: &[StageId]| {
        run.rare(|sums| paid(sums, stages), 1.0 / cost, |sums| means.of_stages(sums, stages) / cost)
    };
    figures.rtp_added_by_rounding = slot.round_win.map(|_| run.figure(|sums| means.added_by_rounding(sums) / cost));
    figures.rtp = Some(run.rare(|sums| paid(sums, &stages), 1.0 / cost, |sums| means.of_round(sums, &stages) / cost));
    figures.hit_rate = Some(run.share(|sums| ended(sums) - sums.bands[0][0]));
    figures.std_dev = Some(run.rare(|sums| sums.squares, 0.0, |sums| means.shape(sums)[0] / cost));
    figures.skewness = Some(run.rare(|sums| sums.cubes, 0.0, |sums| means.shape(sums)[1]))
        .filter(|skewness| skewness.value.is_finite());
    figures.cap_probability = slot.max_win.map(|_| run.share(|sums| sums.capped));
    figures.max_win = Some(Figure::simulated(means.bets(largest), 0.0));
    figures.max_win_probability = Some(odds_of_largest(&groups, largest));
    figures.mean_stake =
        slot.has_stakes(mode).then(|| run.per_round(|sums| means.bets(sums.staked), 1.0).plus(&Figure::exact(cost)));
    let band = |at: usize| {
        // The bands share out the RTP, which is known better than their own sum.
        let rtp = |sums: &Sums| {
            means.of_round(sums, &stages) / cost * sums.bands[at][1]
                / sums.bands.iter().map(|band| band[1]).sum::<f64>().max(f64::MIN_POSITIVE)
        };
        (
            run.share(|sums| sums.bands[at][0]),
            Some(run.rare(|sums| sums.bands[at][1], bands::start((at + 1).min(bands::COUNT - 1)).min(top) / cost, rtp)),
        )
    };
    figures.bands = bands::named(
        (0..=bands::index((largest as u64).max(u64::from(largest > 0.0)), slot.ticks as u64)).map(band).collect(),
    );
    for &id in &stages {
        let (visits, first) = (|sums: &Sums| sums.stages[id].visits, |sums: &Sums| sums.stages[id].first_visits);
        let (visits, trigger_probability) = (Some(run.per_round(visits, 1.0)), Some(run.per_round(first, 1.0)));
        figures.stages.insert(
            slot.stages[id].name.clone(),
            StageFigures { rtp: Some(rtp_of(&[id])), visits, trigger_probability, ..StageFigures::default() },
        );
    }
    for label in slot.labels_of(mode).into_iter().map(usize::from) {
        let name = &slot.labels[label];
        if run.whole.labels[label][0] == 0.0 {
            figures.notes.push(format!(
                "No round paid `{name}`, so the RTP leaves that out. `simulate --focus {name}` estimates it."
            ));
        }
        let rtp = run.per_round(
            |sums| means.bets(sums.labels[label][1]) / cost,
            slot.max_win.map_or(top, |cap| cap.to_f64()) / cost,
        );
        figures.labels.insert(
            name.clone(),
            LabelFigures { rtp: Some(rtp), hits: Some(run.per_round(|sums| sums.labels[label][0], 1.0)) },
        );
    }
    if groups.iter().any(|group| group.stops_at_cap) {
        figures.notes.extend(matches!(goal, Goal::Rtp(_)).then(|| NO_END_BUT_CAP.into()));
    } else {
        before_cap(mode, &means, &run, &mut figures);
        figures.fill(&tables(slot, mode, &groups, run.whole.rounds / figures.rounds.unwrap_or(1) as f64));
    }
    (figures, Some(rtp_of(&unknown)))
}

/// Fills in the RTP without the cap, and the mean win of each stage that no other leads into the middle of.
fn before_cap(mode: &Mode, means: &Means, run: &Jackknife, figures: &mut ModeFigures) {
    let (slot, cost, stages) = (means.slot, mode.cost.to_f64(), means.slot.stages_of(mode));
    let removed = |stages: &[StageId]| run.per_round(|sums| means.past_cap(sums, stages) * sums.rounds, 0.0);
    figures.rtp_uncapped = Some(
        run.figure(|sums| means.of_round(sums, &stages) + means.past_cap(sums, &stages))
            .with_least_error(removed(&stages).error())
            .scaled(1.0 / cost),
    );
    if let Some(cap) = slot.max_win {
        let never_seen = if run.whole.capped == 0.0 { cap.to_f64() * run.one_round } else { 0.0 };
        figures.rtp_removed_by_cap = Some(removed(&stages).with_least_error(never_seen).scaled(1.0 / cost));
    }
    for &id in stages.iter().filter(|&&id| run.whole.stages[id].visits > 0.0) {
        let played = slot.stages_from([id]);
        let others =
            stages.iter().filter(|other| !played.contains(other)).flat_map(|&other| slot.stages[other].calls());
        let mut entered = others.map(|call| call.stage).chain(mode.entries.possible().map(|(entry, _)| entry.stage));
        if entered.all(|stage| stage == id || !played.contains(&stage)) {
            let visits = |sums: &Sums| (sums.stages[id].visits + sums.stages[id].visits_past_cap) / sums.rounds;
            let paid = |sums: &Sums| played.iter().map(|&id| sums.stages[id].paid).sum();
            let mean = run.rare(paid, 1.0 / visits(&run.whole), |sums| {
                (means.of_stages(sums, &played) + means.past_cap(sums, &played)) / visits(sums)
            });
            figures.stages[&slot.stages[id].name].mean_win =
                Some(mean.with_least_error(removed(&played).error() / visits(&run.whole)));
        }
    }
}

/// Returns the tables of the stages, from the groups that gathered them. `counting` is the share of rounds that count.
fn tables(slot: &Slot, mode: &Mode, groups: &[&Group], counting: f64) -> ModeFigures {
    let watching = || groups.iter().filter(|group| !group.tables.is_empty());
    let sums = watching().flat_map(|group| &group.tables).map(|(&key @ (_, quantity), &sums)| {
        let is_per_round = quantity.per().is_none() && quantity != Quantity::Visits;
        (key, if is_per_round { sums.scaled(1.0 / counting) } else { sums })
    });
    let mut figures = Details::of_sums(watching().map(|group| group.rounds).sum(), sums).figures(slot, mode);
    for wins in figures.stages.values_mut().flat_map(|stage| stage.wins.values_mut()) {
        wins.spins = wins.spins.take().map(|spins| spins.scaled(1.0 / counting));
    }
    figures
}

/// Returns the share of the paths that won the largest win. Its error comes from how far each group is from that share.
fn odds_of_largest(groups: &[&Group], largest: f64) -> Figure {
    let weight = |group: &&Group| if group.largest.0 == largest { group.largest.1 } else { 0.0 };
    let [sum, squares] = [1, 2].map(|power| groups.iter().map(|group| weight(group).powi(power)).sum::<f64>());
    let all: f64 = groups.iter().map(|group| ended(&group.sums)).sum();
    let gaps: f64 = groups.iter().map(|group| (weight(group) - sum / all * ended(&group.sums)).powi(2)).sum();
    let error = (gaps * (1.0 + MISSED_HITS * squares / (sum * sum))).sqrt();
    Figure::simulated(sum / all, (error / all).max(1e-12 * sum / all))
}
