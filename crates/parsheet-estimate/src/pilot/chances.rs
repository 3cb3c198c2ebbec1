//! The chances that the components of a mixture give to the entries of one table.

use crate::odds::COMPONENTS;
use parsheet_fast::Table;

/// A table with more entries has its natural odds.
pub(super) const MOST_ENTRIES: usize = 2048;

/// A chance for each component.
pub(super) type Chances = [f64; COMPONENTS];
/// Sets of stops that have something in common.
pub(super) type Kinds = Vec<Vec<usize>>;

/// Returns the stops of a strip that show each symbol at least once, and those that show it at least twice.
pub(super) fn kinds_of_stop(table: &Table) -> Kinds {
    let showing = |symbol: u8, times: usize| {
        let shows = |stop: &usize| table.shows[*stop].iter().filter(|&&shown| shown == symbol).count() >= times;
        (0..table.shows.len()).filter(shows).collect::<Vec<_>>()
    };
    let is_strip = table.shows.len() <= MOST_ENTRIES && table.shows.iter().all(|shown| !shown.is_empty());
    let all = (0..if is_strip { 64 } else { 0 }).flat_map(|symbol| [showing(symbol, 1), showing(symbol, 2)]);
    all.filter(|stops| !stops.is_empty() && stops.len() < table.shows.len()).collect()
}

/// Moves one component's chances for a table to what it has been shared, which counts as so many `samples` of each
/// entry.
///
/// Few samples can't tell each stop from the others. So the natural odds are first scaled to fit each kind of stop, as
/// far as that departs from them by more than chance. The samples then count as far as they depart from that.
pub(super) fn refit(table: &Table, kinds: &Kinds, samples: &[f64], component: usize, entries: &mut [Chances]) {
    let total = samples.iter().sum::<f64>();
    if total < 2.0 {
        return;
    }
    let mut smooth: Vec<f64> = (0..samples.len()).map(|entry| table.weights.chance(entry)).collect();
    for stops in kinds.iter().chain(kinds) {
        let all: f64 = smooth.iter().sum();
        let [seen, chance] =
            [(samples, total), (&smooth, all)].map(|(of, all)| stops.iter().map(|&stop| of[stop]).sum::<f64>() / all);
        let departure = total * (seen - chance).powi(2) / (chance * (1.0 - chance));
        let wanted = chance + (seen - chance) * (1.0 - 2.0 / departure).max(0.0) * total / (total + 2.0);
        let factor = wanted / (1.0 - wanted) * (1.0 - chance) / chance;
        stops.iter().filter(|_| factor.is_normal()).for_each(|&stop| smooth[stop] *= factor);
    }
    let all: f64 = smooth.iter().sum();
    let (expected, possible) =
        (|entry: usize| total * smooth[entry] / all, || (0..samples.len()).filter(|&entry| smooth[entry] > 0.0));
    // An entry that is hardly expected counts as if one sample were, or chance alone would make it depart.
    let [departure, by_chance] = [true, false].map(|is_seen| {
        let square = |entry: usize| if is_seen { (samples[entry] - expected(entry)).powi(2) } else { expected(entry) };
        possible().map(|entry| square(entry) / (expected(entry) + 1.0)).sum::<f64>()
    });
    let trust = (1.0 - 0.5 * by_chance / departure).max(0.0);
    possible().for_each(|entry| {
        entries[entry][component] = (trust * samples[entry] + (1.0 - trust) * expected(entry)) / total
    });
}

/// Gives this share of every component but the first to odds that go by the square roots of the natural ones.
pub(super) fn explored(table: &Table, share: f64, mut entries: Vec<Chances>) -> Vec<Chances> {
    let root = |entry: usize| table.weights.chance(entry).sqrt();
    let roots: f64 = (0..entries.len()).map(root).sum();
    for (entry, chances) in entries.iter_mut().enumerate() {
        chances[1..].iter_mut().for_each(|chance| *chance += share * (root(entry) / roots - *chance));
    }
    entries
}
