//! Turning the weights that sampling gives into whole numbers, with which the table has the model's figures.

/// The weights add up to just under this. It is the most that a double holds exactly, for servers that read them as
/// doubles.
pub(super) const TOTAL: u64 = 1 << 53;

/// The wins from `from` up to but not including `to`, in hundredths of the bet.
#[derive(Clone, Debug)]
pub(super) struct WinStratum {
    pub from: u64,
    pub to: u64,
    /// The true chance of such a win.
    pub chance: f64,
    /// What such wins add to the mean win, if that is known.
    pub mean: Option<f64>,
}

/// Multiplies each weight by `exp(t × win)` and scales the weights to add up to `chance`. Bisection finds the `t` at
/// which `sum of weight × win = mean`, and `t` is 0 if there is no `mean`.
///
/// Of all the weights that meet both sums, these are the nearest by relative entropy. The largest win gains or loses at
/// most a factor `exp(most)` against the least.
fn tilt(rows: &mut [(u64, f64)], chance: f64, mean: Option<f64>, most: f64) {
    let mut by_win = std::collections::BTreeMap::<u64, f64>::new();
    rows.iter().for_each(|&(win, weight)| *by_win.entry(win).or_default() += weight);
    let (Some((&least, _)), Some((&largest, _))) = (by_win.first_key_value(), by_win.last_key_value()) else { return };
    let factor = |win: u64, t: f64| (t * (win - least) as f64 / (largest - least).max(1) as f64).exp();
    let sums = |t: f64| {
        by_win.iter().fold((0.0, 0.0), |(all, paid), (&win, weight)| {
            (all + weight * factor(win, t), paid + weight * factor(win, t) * win as f64)
        })
    };
    let t = mean.map_or(0.0, |mean| {
        let halve = |(low, high): (f64, f64), _| {
            let (middle, (all, paid)) = (low.midpoint(high), sums(low.midpoint(high)));
            if paid / all * chance < mean { (middle, high) } else { (low, middle) }
        };
        (0..100).fold((-most, most), halve).0
    });
    let scale = chance / sums(t).0;
    rows.iter_mut().for_each(|(win, weight)| *weight *= scale * factor(*win, t));
}

/// Returns a whole weight of at least 1 for each row. A row is a win in hundredths, with its weight as sampled, and
/// `mean` is the true mean win.
///
/// Each stratum is first tilted to its own chance and mean. What is still off in the total mean is then taken up within
/// the strata. The last of it is taken up by the share of rows without a win, or else by a tilt of all rows.
pub(super) fn calibrated(rows: &[(u64, f64)], strata: &[WinStratum], mean: f64) -> Vec<u64> {
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.sort_by_key(|&row| rows[row].0);
    let mut sorted: Vec<(u64, f64)> = order.iter().map(|&row| rows[row]).collect();
    for stratum in strata {
        let [from, to] = [stratum.from, stratum.to].map(|edge| sorted.partition_point(|row| row.0 < edge));
        tilt(&mut sorted[from..to], stratum.chance, stratum.mean, 3.0);
    }
    tilt(&mut sorted, 1.0, None, 0.0);
    // What the strata leave over of the mean is taken up within them, so that their chances stay.
    let paid = |rows: &[(u64, f64)]| rows.iter().map(|&(win, weight)| win as f64 * weight).sum::<f64>();
    for _ in 0..4 {
        let factor = mean / paid(&sorted).max(f64::MIN_POSITIVE);
        for stratum in strata {
            let [from, to] = [stratum.from, stratum.to].map(|edge| sorted.partition_point(|row| row.0 < edge));
            let (chance, part) = (sorted[from..to].iter().map(|row| row.1).sum(), paid(&sorted[from..to]));
            tilt(&mut sorted[from..to], chance, Some(part * factor), 1.0);
        }
    }
    let (zeros, factor) = (sorted.partition_point(|row| row.0 == 0), mean / paid(&sorted).max(f64::MIN_POSITIVE));
    let hit_rate = factor * sorted[zeros..].iter().map(|row| row.1).sum::<f64>();
    if zeros > 0 && hit_rate < 1.0 {
        tilt(&mut sorted[zeros..], hit_rate, None, 0.0);
        tilt(&mut sorted[..zeros], 1.0 - hit_rate, None, 0.0);
    } else {
        tilt(&mut sorted, 1.0, Some(mean), 50.0);
    }
    let mut whole = vec![0; rows.len()];
    order.iter().zip(&sorted).for_each(|(&row, (_, weight))| {
        whole[row] = ((weight * (TOTAL - 2 * rows.len() as u64) as f64).round() as u64).max(1)
    });
    whole
}
