//! From the choices of the nearest rounds to a tilt for each site.

use super::tilt::{Choices, Chosen, Tilt, Tilts};

/// Every site keeps this much of its true odds and its family's, which bounds what one choice can do to a weight.
const DEFENSIVE: f64 = 0.2;
/// Of the spins that are sifted, these shares are picked naturally, and evenly among the classes.
const NATURAL: f64 = 0.3;
const EVEN: f64 = 0.1;
const FEWEST_SPINS: f64 = 150.0;

/// A class that no pool has had is taken to be this rare.
const RAREST: f64 = 2e-6;

pub(super) fn add(all: &mut Choices, part: Choices) {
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

/// Families come first, since a new site starts from its family's tilt.
pub(super) fn refit(Tilts { sites: tilts, favours, .. }: &mut Tilts, choices: &Choices) {
    // A situation that few of those rounds were in is left to the one before it.
    let is_known = |classes: &[(f64, f64)]| classes.iter().map(|class| class.1).sum::<f64>() >= FEWEST_SPINS;
    favours.extend(
        choices
            .classes
            .iter()
            .filter(|(_, classes)| is_known(classes))
            .map(|(&situation, classes)| (situation, favour(classes))),
    );
    for has_family in [false, true] {
        for (site, chosen) in choices.sites.iter().filter(|(site, _)| site.family().is_some() == has_family) {
            let tilt = fit(chosen, tilts.get(site), site.family().and_then(|family| tilts.get(&family)));
            tilts.extend(tilt.map(|tilt| (*site, tilt)));
        }
    }
}

/// Each class's share among the spins kept, over its natural share.
fn favour(classes: &[(f64, f64)]) -> Vec<f64> {
    let (offered, kept) = classes.iter().fold((0.0, 0.0), |sums, class| (sums.0 + class.0, sums.1 + class.1));
    let kinds = classes.iter().filter(|class| class.0 + class.1 > 0.0).count() as f64;
    let favour = |&(on_offer, weights): &(f64, f64)| {
        let natural = (on_offer / offered).max(RAREST);
        ((1.0 - NATURAL - EVEN) * weights / kept + EVEN / kinds) / natural + NATURAL
    };
    classes.iter().map(favour).collect()
}

/// Moves a site towards its shares among those rounds, by as much of the difference as is more than noise.
fn fit(Chosen { entries, squares }: &Chosen, before: Option<&Tilt>, family: Option<&Tilt>) -> Option<Tilt> {
    let (offered, total) = entries.iter().fold((0.0, 0.0), |sums, entry| (sums.0 + entry.0, sums.1 + entry.1));
    let natural: Vec<f64> = entries.iter().map(|entry| entry.0 / offered).collect();
    let worth = total * total / squares;
    let bent = |tilt: Option<&Tilt>, entry: usize| tilt.map_or(natural[entry], |tilt| tilt.chances[entry]);
    let rows = (0..entries.len()).map(|entry| (bent(before.or(family), entry), entries[entry].1 / total));
    let evidence: f64 =
        rows.clone().filter(|row| row.1 > 0.0).map(|(prior, share)| 2.0 * worth * share * (share / prior).ln()).sum();
    let noise = natural.iter().filter(|&&chance| chance > 0.0).count() as f64 - 1.0;
    let trust = (1.0 - noise / evidence).min(worth / (worth + 2.0 * noise.min(10.0)));
    let chances = rows.enumerate().map(|(entry, (prior, share))| {
        let safe = (natural[entry] + bent(family, entry)) / 2.0;
        (1.0 - trust) * prior + trust * ((1.0 - DEFENSIVE) * share + DEFENSIVE * safe)
    });
    (evidence > noise + 2.0 * noise.sqrt()).then(|| Tilt::new(chances.collect(), &natural))
}
