//! Building strips from counts, stacks and spacing.

use parsheet_load::{StripRequest, StripRules};
use parsheet_model::Symbol;
use parsheet_play::Rng;
use serde::Serialize;

/// The number of stops that the search may look at for each reel.
const WORK: usize = 100_000_000;

/// The strips that were built, or the reasons why they couldn't be.
#[derive(Clone, Debug, Serialize)]
pub struct BuiltStrips {
    pub format: u32,
    pub seed: u64,
    /// The symbols of each reel's strip. The list is empty if any strip can't be built.
    pub strips: Vec<Vec<String>>,
    /// The reason why each reel that failed has no strip.
    pub obstacles: Vec<String>,
}

/// Builds a strip for each reel that keeps that reel's rules. The same seed gives the same strips.
pub fn build_strips(order: &StripRequest, seed: u64) -> BuiltStrips {
    let (mut strips, mut obstacles) = (Vec::new(), Vec::new());
    for (rules, reel) in order.reels.iter().zip(1..) {
        match build_strip(rules, &order.symbols, &mut Rng::new(seed, 0, reel)) {
            Ok(strip) => {
                strips.push(strip.into_iter().map(|symbol| order.symbols[usize::from(symbol)].clone()).collect())
            }
            Err(why) => obstacles.push(format!("reel {reel}: {why}")),
        }
    }
    strips.retain(|_| obstacles.is_empty());
    BuiltStrips { format: 1, seed, strips, obstacles }
}

/// Builds one strip, with the least count of each symbol that the rules allow, or says why it can't.
pub(crate) fn build_strip(rules: &StripRules, names: &[String], rng: &mut Rng) -> Result<Vec<Symbol>, String> {
    obstacle(rules, names).map_or_else(|| arrange(rules, names, rng), Err)
}

fn shuffle<T>(items: &mut [T], rng: &mut Rng) {
    (1..items.len()).rev().for_each(|last| items.swap(last, rng.below(last as u64 + 1) as usize));
}

fn count(rules: &StripRules, symbol: usize) -> usize {
    *rules.counts[symbol].start()
}

/// The fewest and the most stacks that a symbol can be cut into.
fn stacks(rules: &StripRules, symbol: usize) -> (usize, usize) {
    (count(rules, symbol).div_ceil(*rules.stacks[symbol].end()), count(rules, symbol) / rules.stacks[symbol].start())
}

/// Returns a proof in words that no strip can keep the rules, if counting stacks and stops gives one.
fn obstacle(rules: &StripRules, names: &[String]) -> Option<String> {
    let symbols = || 0..names.len();
    let all_stacks: usize = symbols().map(|symbol| stacks(rules, symbol).1).sum();
    let of_symbol = |symbol: usize| {
        let (name, (fewest, most)) = (&names[symbol], stacks(rules, symbol));
        if fewest > most {
            let rule = rules.describe(parsheet_load::Breach::Stack(symbol as Symbol), names);
            return Some(format!(
                "none exists, since {rule}, and such stacks can't add up to {}",
                count(rules, symbol)
            ));
        }
        let others = all_stacks - most;
        (fewest > others.max(1)).then(|| format!("none exists, since {fewest} stacks of {name} need as many others between them, and there are {others}; allow {name} higher `stacks`"))
    };
    let of_spacing = |(group, gap): &(Vec<Symbol>, usize)| {
        let ours: usize = group.iter().map(|&symbol| stacks(rules, symbol.into()).0).sum();
        let others: usize =
            symbols().filter(|&symbol| !group.contains(&(symbol as Symbol))).map(|symbol| count(rules, symbol)).sum();
        let named: Vec<&str> = group.iter().map(|&symbol| &*names[usize::from(symbol)]).collect();
        (ours > 1 && ours * gap > others).then(|| {
            format!(
                "none exists, since {ours} stacks of {} need {} other stops to lie {gap} apart, and there are {others}",
                named.join(" and "),
                ours * gap
            )
        })
    };
    symbols().find_map(of_symbol).or_else(|| rules.apart.iter().find_map(of_spacing))
}

/// Searches for a strip that keeps the rules.
///
/// Each of ten attempts cuts every symbol into stacks and spreads them evenly round the strip. It then swaps random
/// pairs of stacks, and undoes any swap that raises the number of breaches, until none is left or its work is spent.
fn arrange(rules: &StripRules, names: &[String], rng: &mut Rng) -> Result<Vec<Symbol>, String> {
    let (stops, mut closest) = ((0..names.len()).map(|symbol| count(rules, symbol)).sum::<usize>(), None);
    for attempt in 0..10 {
        let mut placed = Vec::new();
        for symbol in 0..names.len() {
            let (fewest, most) = stacks(rules, symbol);
            let is_spaced = rules.apart.iter().any(|(group, _)| group.contains(&(symbol as Symbol)));
            let pieces = match attempt {
                0 => fewest.midpoint(most),
                1 | 2 if is_spaced || 2 * count(rules, symbol) > stops / attempt => fewest,
                1 | 2 => most,
                _ => fewest + rng.below((most - fewest + 1) as u64) as usize,
            };
            let mut heights: Vec<usize> = (0..pieces).map(|piece| (count(rules, symbol) + piece) / pieces).collect();
            shuffle(&mut heights, rng);
            let first = rng.unit();
            placed.extend(heights.into_iter().enumerate().map(|(piece, height)| {
                ((piece as f64 + first + 0.3 * rng.unit()) / pieces as f64 % 1.0, symbol as Symbol, height)
            }));
        }
        placed.sort_by(|one, other| one.0.total_cmp(&other.0));
        let laid = |placed: &[(f64, Symbol, usize)]| {
            placed.iter().flat_map(|&(_, symbol, height)| std::iter::repeat_n(symbol, height)).collect::<Vec<_>>()
        };
        let mut breaches = rules.breaches(&laid(&placed));
        for _ in 0..(WORK / 10 / stops).min(50_000) {
            if breaches.is_empty() {
                return Ok(laid(&placed));
            }
            let (one, reach) =
                (rng.below(placed.len() as u64) as usize, [4, placed.len() as u64][rng.below(2) as usize]);
            let other = (one + 1 + rng.below(reach) as usize) % placed.len();
            placed.swap(one, other);
            match rules.breaches(&laid(&placed)) {
                now if now.len() <= breaches.len() => breaches = now,
                _ => placed.swap(one, other),
            }
        }
        closest = breaches.first().copied().or(closest);
    }
    let rule = closest.map(|breach| rules.describe(breach, names)).unwrap_or_default();
    Err(format!("none was found, though one may exist; what couldn't be kept is that {rule}"))
}
