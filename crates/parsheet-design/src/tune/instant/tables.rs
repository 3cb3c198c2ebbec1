//! The numbers of one table of pays, for each form in which a model writes those.

use super::aims::Aims;
use super::round_pays::RoundPays;
use super::tiers::Tiers;
use parsheet_load::{PayForm, PayTable};
use parsheet_model::{Draw, DrawOdds, Measure, Ratio, StepLadder};

/// A table is made for one draw, and from what is wanted of it.
pub(super) struct DrawTuner<'a> {
    pub draw: &'a Draw,
    pub table: &'a PayTable,
    pub aims: &'a Aims,
    pub rtp: f64,
    pub round: RoundPays,
}

impl DrawTuner<'_> {
    /// Returns the table's new numbers, or `None` if it is to stay as it is.
    pub fn numbers(&self) -> Option<Vec<Ratio>> {
        let chances: Vec<f64> = self.draw.odds.chances().iter().map(|chance| chance.to_f64().value()).collect();
        let present = self.draw.pays.iter().map(|pay| self.aims.paid(pay.to_f64())).zip(chances.iter().copied());
        let is_written = !self.table.numbers.is_empty();
        let miss = if is_written { self.aims.miss(&present.collect::<Vec<_>>()) } else { f64::INFINITY };
        if miss == 0.0 {
            return None;
        }
        let (mut numbers, new_miss) = match &self.draw.odds {
            DrawOdds::Counted(counts) if self.table.form == PayForm::Counts => self.counts(counts)?,
            DrawOdds::Counted(_) if !is_written => self.new_wheel(&chances)?,
            _ => self.pays(&chances, &self.tiers(&chances, is_written), is_written)?,
        };
        if self.table.form == PayForm::FromEdge {
            numbers.truncate(numbers.len().div_ceil(2));
        }
        (new_miss < miss).then_some(numbers)
    }

    /// Lists the outcomes of each tier, from the lowest pay up. An outcome that can't happen is in none.
    fn tiers(&self, chances: &[f64], is_written: bool) -> Vec<Vec<usize>> {
        let (last, pays) = (chances.len() - 1, &self.draw.pays);
        let is_mirrored = |right: Ratio| {
            self.table.form == PayForm::FromEdge || Some(right) == Ratio::new(1, 2) && pays.iter().eq(pays.iter().rev())
        };
        let rank = |&outcome: &usize| {
            let place = match self.draw.odds {
                DrawOdds::Plinko { right, .. } if is_mirrored(right) => (2 * outcome).abs_diff(last) as f64,
                DrawOdds::Plinko { .. } => -chances[outcome],
                DrawOdds::Keno { .. } => outcome as f64,
                _ => 0.0,
            };
            (if is_written { pays[outcome].to_f64() } else { 0.0 }, place)
        };
        let mut outcomes: Vec<usize> = (0..=last).filter(|&outcome| chances[outcome] > 0.0).collect();
        outcomes.sort_by(|one, other| rank(one).partial_cmp(&rank(other)).unwrap_or(std::cmp::Ordering::Equal));
        outcomes.chunk_by(|one, other| rank(one) == rank(other)).map(Vec::from).collect()
    }

    /// Returns the pay of each outcome, and how far those miss.
    fn pays(&self, chances: &[f64], tiers: &[Vec<usize>], is_written: bool) -> Option<(Vec<Ratio>, f64)> {
        let of_tiers = tiers.iter().map(|tier| tier.iter().map(|&outcome| chances[outcome]).sum()).collect();
        let usual = if matches!(self.draw.odds, DrawOdds::Plinko { .. }) { (0.4, true) } else { (1.2, false) };
        let present: Vec<f64> = tiers.iter().map(|tier| self.draw.pays[tier[0]].to_f64()).collect();
        let present = (is_written && present.iter().any(|&pay| pay > 0.0)).then_some(&present[..]);
        let (steps, miss) =
            Tiers { chances: of_tiers, aims: self.aims, rtp: self.rtp, round: self.round, usual }.solve(present)?;
        let mut pays = vec![Ratio::ZERO; chances.len()];
        for (tier, &steps) in tiers.iter().zip(&steps) {
            let pay = self.round.exactly(steps)?;
            tier.iter().for_each(|&outcome| pays[outcome] = pay);
        }
        Some((pays, miss))
    }

    /// Lays out a wheel. Its top prize has one segment, and each lower pay twice as many as the one above. The winning
    /// segments are spread evenly round it.
    fn new_wheel(&self, chances: &[f64]) -> Option<(Vec<Ratio>, f64)> {
        let (segments, (least, most)) = (chances.len(), self.aims.limits(&Measure::HitRate).unwrap_or((0.0, 1.0)));
        let mut options: Vec<usize> = (1..=segments).collect();
        let wanted = if most < 1.0 && least > 0.0 { least.midpoint(most) } else { 0.4f64.clamp(least.min(most), most) };
        options.sort_by_key(|&paying| (paying * 1000).abs_diff((wanted * segments as f64 * 1000.0) as usize));
        let mut best: Option<(Vec<Ratio>, f64)> = None;
        for paying in options.into_iter().take(12) {
            let mut winners: Vec<usize> = (0..paying).map(|at| at * segments / paying).collect();
            let losers: Vec<usize> = (0..segments).filter(|segment| !winners.contains(segment)).collect();
            // Taken in the order of their reversed bits, the segments of each tier lie far apart.
            winners.sort_by_key(|&segment| (segment * paying).div_ceil(segments).reverse_bits());
            let mut tiers: Vec<Vec<usize>> = Vec::new();
            while !winners.is_empty() {
                let size = if winners.len() < 2 << tiers.len() { winners.len() } else { 1 << tiers.len() };
                tiers.push(winners.drain(..size).collect());
            }
            tiers.extend((!losers.is_empty()).then_some(losers));
            tiers.reverse();
            let found = self.pays(chances, &tiers, false)?;
            best = best.filter(|best| best.1 <= found.1).or(Some(found));
            if best.as_ref().is_some_and(|best| best.1 == 0.0) {
                break;
            }
        }
        best
    }

    /// Keeps the prizes, and finds how many tickets have each. The counts fall as a power of the prize, or are the
    /// present ones tilted by such a power. They are rounded from the top prize down, and the lowest takes up the rest.
    fn counts(&self, counts: &[u64]) -> Option<(Vec<Ratio>, f64)> {
        let (tickets, is_written) = (counts.iter().sum::<u64>() as f64, counts.len() > 1);
        let prizes = if is_written { self.draw.pays[..counts.len() - 1].to_vec() } else { self.new_prizes(tickets)? };
        let paid: Vec<f64> = prizes.iter().map(|prize| self.aims.paid(prize.to_f64())).collect();
        let mut order: Vec<usize> =
            (0..prizes.len()).filter(|&at| paid[at] > 0.0 && (!is_written || counts[at] > 0)).collect();
        order.sort_by(|&one, &other| paid[other].total_cmp(&paid[one]));
        let tilted = |tilt: f64| {
            let weight =
                |at: usize| paid[at].powf(-tilt) * if is_written { counts[at] as f64 } else { paid[at].powf(-1.5) };
            let (mut new, mut fund) =
                (if is_written { counts[..prizes.len()].to_vec() } else { vec![0; prizes.len()] }, self.rtp * tickets);
            for (place, &at) in order.iter().enumerate() {
                let ideal = fund * weight(at) / order[place..].iter().map(|&at| weight(at) * paid[at]).sum::<f64>();
                let unit =
                    if place + 1 == order.len() { 1.0 } else { 10f64.powf(ideal.log10().floor() - 1.0).max(1.0) };
                new[at] = ((ideal / unit).round() * unit).max(1.0) as u64;
                fund -= new[at] as f64 * paid[at];
            }
            let wins: Vec<(f64, f64)> =
                paid.iter().zip(&new).map(|(&pay, &count)| (pay, count as f64 / tickets)).collect();
            (new.iter().sum::<u64>() as f64 <= tickets).then(|| (self.aims.miss(&wins), tilt.abs(), new))
        };
        let tries = (-1000..=1000).filter_map(|notch| tilted(f64::from(notch) / 500.0));
        let (miss, _, new) = tries.min_by(|one, other| one.0.total_cmp(&other.0).then(one.1.total_cmp(&other.1)))?;
        Some((
            prizes.into_iter().zip(new).flat_map(|(prize, count)| [prize, Ratio::whole(count as i64)]).collect(),
            miss,
        ))
    }

    /// Returns the prizes 1, 2, 5, 10 and so on, up to the top prize.
    fn new_prizes(&self, tickets: f64) -> Option<Vec<Ratio>> {
        let (least, most) = self.aims.limits(&Measure::MaxWin).unwrap_or((0.0, f64::INFINITY));
        let most = most.min(self.aims.cap());
        let wanted = if least > 0.0 && most.is_finite() {
            least.midpoint(most)
        } else {
            (tickets / 100.0).max(5.0).clamp(least.min(most), most)
        };
        let top = self.round.exactly(self.round.roundest(wanted, (least, most)))?;
        let usual = (0..12).flat_map(|power| [1, 2, 5].map(|digit| Ratio::whole(digit * 10i64.pow(power))));
        Some(usual.take_while(|prize| prize.to_f64() < 0.7 * top.to_f64()).chain([top]).collect())
    }
}

/// Returns the roundest pay after each of so many `steps` that gives the RTP wanted there. `modes` are those that share
/// the table, and a step at which none cashes out follows the first of them.
pub(super) fn pays_of_steps(
    modes: &[(&StepLadder, &Aims)],
    steps: usize,
    table: &PayTable,
    round: RoundPays,
) -> Option<Vec<Ratio>> {
    let of_step = |(step, chance): (usize, f64)| {
        let (_, aims) = modes.iter().find(|(ladder, _)| ladder.pays.len() == step + 1).unwrap_or(&modes[0]);
        let ((least, most), present) = (
            aims.limits(&Measure::Rtp).unwrap_or((0.0, f64::INFINITY)),
            table.numbers.get(step).and_then(|number| number.1),
        );
        let is_right = |pay: &Ratio| (least..=most).contains(&(pay.to_f64() * chance));
        present
            .filter(is_right)
            .or_else(|| round.exactly(round.roundest(aims.rtp()? / chance, (least / chance, most / chance))))
    };
    modes[0].0.hazard.chances(steps).iter().map(|chance| chance.to_f64().value()).enumerate().map(of_step).collect()
}
