//! The largest and the rarest pay that a game shows.

use super::measured::Measured;
use crate::Engines;
use parsheet_stats::{Figure, ModeFigures};

/// A pay that the game shows.
struct Award {
    name: String,
    bets: f64,
    /// The mean number of times that it is paid in a round.
    hits: Option<Figure>,
}

/// Returns the odds of the largest award if `is_top`, and else of the rarest one. The span reaches down to the odds
/// of any other award that might truly be the one.
pub(super) fn award_odds(engines: &Engines, mode: usize, figures: &ModeFigures, errors: f64, is_top: bool) -> Measured {
    let (awards, which) = (awards_of(engines, mode, figures), if is_top { "top" } else { "rarest" });
    let odds = |award: &Award| award.hits.as_ref().map_or(-1.0, |hits| hits.value);
    let rarer = |one: &&Award, other: &&Award| odds(one).total_cmp(&odds(other));
    let found = match is_top {
        true => awards.iter().min_by(|one, other| other.bets.total_cmp(&one.bets).then(rarer(one, other))),
        false => awards.iter().min_by(rarer),
    };
    let Some(award) = found else { return Measured::of(format!("Odds of the {which} award"), None, errors) };
    let mut measured = Measured::of(format!("Odds of the {which} award, {}", award.name), award.hits.clone(), errors);
    let rivals =
        awards.iter().filter(|rival| !is_top || rival.bets.is_infinite()).filter_map(|rival| rival.hits.as_ref());
    measured.span.0 =
        rivals.fold(measured.span.0, |least, hits| least.min(Measured::of("", Some(hits.clone()), errors).span.0));
    measured
}

/// Lists a slot's paytable entries and labels, or an instant game's distinct wins.
fn awards_of(engines: &Engines, mode: usize, figures: &ModeFigures) -> Vec<Award> {
    let Some(slot) = engines.model.slot_of(mode) else {
        let Some(wins) = &figures.distribution else { return Vec::new() };
        let award = |bets: f64, chance| Award { name: format!("{bets}×"), bets, hits: Some(Figure::exact(chance)) };
        let awards = wins.atoms.iter().map(|&(steps, chance)| award(wins.bets(steps), chance));
        return awards.filter(|award| award.bets > 0.0).collect();
    };
    let mut awards: Vec<Award> = Vec::new();
    for (stage, of_stage) in slot
        .stages_of(&slot.modes[mode])
        .into_iter()
        .map(|id| (&slot.stages[id], &figures.stages[&slot.stages[id].name]))
    {
        let spins =
            of_stage.visits.as_ref().zip(of_stage.mean_spins.as_ref()).map(|(visits, spins)| visits.times(spins));
        for rule in stage
            .as_spin()
            .iter()
            .flat_map(|spin| &spin.wins)
            .copied()
            .filter(|&rule| !slot.win_rules[rule].unit.is_zero())
        {
            let rows = of_stage.wins.get(&slot.win_rules[rule].name).map_or(&[][..], |wins| &wins.combinations);
            for (at, (combination, pay)) in slot.combinations(rule).enumerate() {
                let hits = rows.get(at).zip(spins.as_ref()).map(|(row, spins)| row.hits.times(spins));
                let hits = hits.or_else(|| of_stage.visits.clone().filter(|visits| *visits == Figure::exact(0.0)));
                let name = format!("{} × {}", combination.count, slot.combination_name(combination));
                let bets = pay.to_f64() * slot.win_rules[rule].unit.to_f64();
                match awards.iter_mut().find(|award| award.name == name && award.bets == bets) {
                    Some(award) => {
                        award.hits = award.hits.as_ref().zip(hits.as_ref()).map(|(one, other)| one.plus(other))
                    }
                    None => awards.push(Award { name, bets, hits }),
                }
            }
        }
    }
    let stake = figures.mean_stake.as_ref().map(|stake| stake.value).or(figures.cost).unwrap_or(1.0);
    awards.extend(figures.labels.iter().map(|(name, label)| {
        // A label that was never paid may be the largest award.
        let mean = label.rtp.as_ref().zip(label.hits.as_ref().filter(|hits| hits.value > 0.0));
        let bets = mean.map_or(f64::INFINITY, |(rtp, hits)| rtp.value * stake / hits.value);
        Award { name: name.clone(), bets, hits: label.hits.clone() }
    }));
    awards
}
