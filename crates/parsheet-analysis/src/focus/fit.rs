//! Fitting a tilt for each site to the choices of the rounds that came nearest to the event.

use super::tilt::{ChoiceCounts, SiteCounts, Tilt, Tilts};

/// Every site keeps this much of its true odds and its family's, which bounds what one choice can do to a weight.
const DEFENSIVE: f64 = 0.2;
/// Of the spins that are taken from a pool, this share is picked with the true odds.
const NATURAL: f64 = 0.3;
/// This share of a pool's spins is picked evenly among the classes.
const EVEN: f64 = 0.1;
/// A situation gets favours of its own only if the weights of its spins add up to this much.
const FEWEST_SPINS: f64 = 150.0;

/// A class that no pool has had is taken to be this rare.
const RAREST: f64 = 2e-6;

/// Adds the counts of `part` to `all`.
pub(super) fn add(all: &mut ChoiceCounts, part: ChoiceCounts) {
    for (situation, classes) in part.classes {
        let sums = all.classes.entry(situation).or_insert_with(|| vec![(0.0, 0.0); classes.len()]);
        sums.iter_mut().zip(classes).for_each(|(sum, more)| *sum = (sum.0 + more.0, sum.1 + more.1));
    }
    for (site, chosen) in part.sites {
        let Some(sums) = all.sites.get_mut(&site) else {
            all.sites.insert(site, chosen);
            continue;
        };
        sums.entries.iter_mut().zip(chosen.entries).for_each(|(sum, more)| *sum = (sum.0 + more.0, sum.1 + more.1));
        sums.squares += chosen.squares;
    }
}

/// Moves the tilts towards the counted choices. Families are fitted first, since a site without a tilt starts from its
/// family's.
pub(super) fn refit(Tilts { sites: tilts, favours, .. }: &mut Tilts, choices: &ChoiceCounts) {
    // A situation that few of those rounds were in keeps the favours that it had, or those of a smaller win.
    let is_known = |classes: &[(f64, f64)]| classes.iter().map(|class| class.1).sum::<f64>() >= FEWEST_SPINS;
    let known = choices.classes.iter().filter(|(_, classes)| is_known(classes));
    favours.extend(known.map(|(&situation, classes)| (situation, favour(classes))));
    for has_family in [false, true] {
        for (site, chosen) in choices.sites.iter().filter(|(site, _)| site.family().is_some() == has_family) {
            let tilt = fit(chosen, tilts.get(site), site.family().and_then(|family| tilts.get(&family)));
            tilts.extend(tilt.map(|tilt| (*site, tilt)));
        }
    }
}

/// Returns the factor by which each class of a pool is favoured. The class's share among the spins that were kept is
/// mixed with an even share and with its natural share, and the result is divided by the natural share.
fn favour(classes: &[(f64, f64)]) -> Vec<f64> {
    let (offered, kept) = classes.iter().fold((0.0, 0.0), |sums, class| (sums.0 + class.0, sums.1 + class.1));
    let kinds = classes.iter().filter(|class| class.0 + class.1 > 0.0).count() as f64;
    let favour = |&(on_offer, weights): &(f64, f64)| {
        let natural = (on_offer / offered).max(RAREST);
        ((1.0 - NATURAL - EVEN) * weights / kept + EVEN / kinds) / natural + NATURAL
    };
    classes.iter().map(favour).collect()
}

/// Moves a site's odds towards its shares among the counted choices, by as much of the difference as is more than
/// noise.
///
/// With effective sample size `n`, the evidence is the G statistic `2n × sum of share × ln(share / prior)`. By noise
/// alone its mean would be `d`, the number of possible entries less 1. Unless it exceeds `d + 2 sqrt(d)`, the result is
/// `None`. Otherwise the odds move by the fraction `min(1 - d / evidence, n / (n + 2 min(d, 10)))` from the prior
/// towards the shares, with [`DEFENSIVE`] of the true and the family's odds mixed into those.
fn fit(SiteCounts { entries, squares }: &SiteCounts, before: Option<&Tilt>, family: Option<&Tilt>) -> Option<Tilt> {
    let (offered, total) = entries.iter().fold((0.0, 0.0), |sums, entry| (sums.0 + entry.0, sums.1 + entry.1));
    let natural: Vec<f64> = entries.iter().map(|entry| entry.0 / offered).collect();
    let sample_size = total * total / squares;
    let tilted = |tilt: Option<&Tilt>, entry: usize| tilt.map_or(natural[entry], |tilt| tilt.chances[entry]);
    let rows = (0..entries.len()).map(|entry| (tilted(before.or(family), entry), entries[entry].1 / total));
    let term = |(prior, share): (f64, f64)| 2.0 * sample_size * share * (share / prior).ln();
    let evidence: f64 = rows.clone().filter(|row| row.1 > 0.0).map(term).sum();
    let noise = natural.iter().filter(|&&chance| chance > 0.0).count() as f64 - 1.0;
    let trust = (1.0 - noise / evidence).min(sample_size / (sample_size + 2.0 * noise.min(10.0)));
    let chances = rows.enumerate().map(|(entry, (prior, share))| {
        let safe = (natural[entry] + tilted(family, entry)) / 2.0;
        (1.0 - trust) * prior + trust * ((1.0 - DEFENSIVE) * share + DEFENSIVE * safe)
    });
    (evidence > noise + 2.0 * noise.sqrt()).then(|| Tilt::new(chances.collect(), &natural))
}
