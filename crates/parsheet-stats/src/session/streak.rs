//! The chances of losing streaks, which are runs of rounds that pay nothing.

/// After this many rounds for each round of the streak, the chance of no streak yet falls at a steady rate.
const STEADY_AFTER: u64 = 200;

/// The chance of at least `length` losses in a row within `rounds`.
///
/// The first such run ends at round `n` if there was none by `n − length − 1`, then a win, then `length` losses. So
/// `P(n) = P(n − 1) + (1 − P(n − length − 1)) · hit_rate · (1 − hit_rate)^length`. Once `1 − P` falls at a steady rate,
/// that rate is applied to all the remaining rounds at once. Counting the windows as independent would give far too
/// much, since they overlap.
pub fn streak_probability(hit_rate: f64, rounds: u64, length: u64) -> f64 {
    let run = (length as f64 * (-hit_rate).ln_1p()).exp();
    if length > rounds || run == 0.0 {
        return 0.0;
    } else if rounds <= 2 * length {
        return (run * (1.0 + (rounds - length) as f64 * hit_rate)).min(1.0);
    }
    // A ring buffer holds the latest `length + 1` values of P, each at its round modulo that size.
    let (mut latest, mut chance) = (vec![0.0; length as usize + 1], run);
    latest[length as usize] = run;
    let followed = rounds.min(STEADY_AFTER * (length + 1));
    let mut added = 0.0;
    for round in length + 1..=followed {
        let oldest = &mut latest[(round % (length + 1)) as usize];
        added = (1.0 - *oldest) * hit_rate * run;
        chance += added;
        *oldest = chance;
    }
    if chance >= 1.0 - 1e-12 {
        return chance.min(1.0);
    }
    let rate = added / (1.0 - chance + added);
    chance - (1.0 - chance) * ((rounds - followed) as f64 * (-rate).ln_1p()).exp_m1()
}

/// A median streak is not followed beyond this length, which is a power of two.
pub const LONGEST_MEDIAN_STREAK: u64 = 1 << 16;

/// Returns the median length of a session's longest losing streak. It is at most `rounds`, and at most
/// [`LONGEST_MEDIAN_STREAK`].
pub fn median_longest_streak(hit_rate: f64, rounds: u64) -> u64 {
    let is_likely = |length: u64| streak_probability(hit_rate, rounds, length) > 0.5;
    let mut lengths = (0..=LONGEST_MEDIAN_STREAK.ilog2()).map(|power| 1 << power);
    let Some(mut high) = lengths.find(|&length| !is_likely(length)) else { return LONGEST_MEDIAN_STREAK };
    let mut low = high / 2;
    while high - low > 1 {
        let middle = (low + high) / 2;
        *(if is_likely(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}
