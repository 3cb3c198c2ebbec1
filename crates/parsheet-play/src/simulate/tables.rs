//! The tables that describe the mechanics, from the rounds that were recorded.
//!
//! The spins and visits of one round aren't independent, and their number is itself random. So a mean per spin or per
//! visit is a ratio of two totals, whose error comes from whole rounds, or from whole players where there is state.

use super::Tally;
use super::between_players::error_of_mean;
use super::details::{Details, Quantity};
use super::memory::SlowVariable;
use super::pots::YoungPot;
use super::prizes::{Prizes, usual_multiplier};
use super::rare::{MANY_HITS, MISSED_HITS, MissingPrizes};
use parsheet_model::{Combination, Jackpot, Mode, Ratio, Slot, StageId};
use parsheet_stats::{
    CascadeFigures, CombinationFigures, CountChance, Distribution, Figure, HoldFigures, ModeFigures, StageFigures,
    WIN_LEVELS, WinFigures, WinPercentile, bands,
};

impl Details {
    pub fn figures(&self, slot: &Slot, mode: &Mode) -> ModeFigures {
        let visits: Vec<f64> = (0..slot.stages.len()).map(|stage| self.of(stage, Quantity::Visits).sum).collect();
        let prizes = Prizes::of(slot, mode, &visits, self.rounds.max(1));
        let (mut slow, mut pots) = (None, Vec::new());
        if !self.players.is_empty() {
            let mean = |of: fn(&Details) -> u64| self.players.iter().map(of).sum::<u64>() / self.players.len() as u64;
            let stretches: Vec<_> = self.players.iter().map(|player| &player.stretches[..]).collect();
            slow = SlowVariable::find(slot, mode, &stretches, mean(|player| player.warm_up));
            let wins_of = |jackpot: &Jackpot| self.of(jackpot.stage, Quantity::Visits).rounds;
            // Each player was shifted by up to a whole warm-up, which spreads the ages of the pots over that span.
            let warm_up = mean(|player| player.warm_up);
            pots = YoungPot::all(slot, mode, (warm_up, warm_up), self.rounds.max(1), wins_of);
        }
        let of_stage = |stage: StageId| {
            let tables = StageTables { details: self, slot, mode, stage, prizes: &prizes, slow: slow.as_ref() };
            let mut figures = tables.figures();
            tables.allow_for_young_pots(&pots, &mut figures);
            (slot.stages[stage].name.clone(), figures)
        };
        let stages = (0..slot.stages.len()).filter(|&stage| visits[stage] > 0.0).map(of_stage).collect();
        ModeFigures { stages, notes: slow.iter().map(SlowVariable::note).collect(), ..ModeFigures::default() }
    }

    /// Returns how often something happens in a spin of the stage, or `None` if the stage never spun.
    pub fn per_spin(&self, slot: &Slot, mode: &Mode, stage: StageId, quantity: Quantity) -> Option<Figure> {
        let tables = StageTables { details: self, slot, mode, stage, prizes: &Prizes::default(), slow: None };
        (self.of(stage, Quantity::Spins).sum > 0.0).then(|| tables.rate(quantity))
    }

    /// The rounds, spins or visits that the mean of a quantity is taken over.
    fn divisor(&self, stage: StageId, quantity: Quantity) -> f64 {
        quantity.per().map_or(self.rounds as f64, |per| self.of(stage, per).sum)
    }
}

/// Works out the tables of one stage.
struct StageTables<'a> {
    details: &'a Details,
    slot: &'a Slot,
    mode: &'a Mode,
    stage: StageId,
    prizes: &'a Prizes,
    slow: Option<&'a SlowVariable>,
}

impl StageTables<'_> {
    /// The mean of a quantity, with the error that the sample itself shows.
    ///
    /// The mean is `sum(x) / sum(n)`, for the quantity `x` and its divisor `n` in each round or player. Its error is
    /// that of `sum(x - mean * n)`, divided by `sum(n)`.
    fn as_seen(&self, quantity: Quantity) -> Figure {
        let (details, stage) = (self.details, self.stage);
        let (sums, divisor) = (details.of(stage, quantity), details.divisor(stage, quantity).max(1.0));
        let mean = sums.sum / divisor;
        let error_of_total = if details.players.len() > 1 {
            let surplus = |player: &Details| player.of(stage, quantity).sum - mean * player.divisor(stage, quantity);
            let surpluses: Vec<f64> = details.players.iter().map(surplus).collect();
            error_of_mean(&surpluses) * surpluses.len() as f64
        } else {
            let (squares, rounds) = match quantity.per().map(|per| details.of(stage, per)) {
                Some(per) => (per.squares, per.rounds as f64),
                None => (details.rounds as f64, details.rounds as f64),
            };
            let surpluses = (sums.squares - 2.0 * mean * sums.products + mean * mean * squares).max(0.0);
            (surpluses * rounds / (rounds - 1.0).max(1.0)).sqrt()
        };
        Figure::simulated(mean, error_of_total / divisor)
    }

    /// The mean of a quantity, whose error allows for a few more hits than were seen. A hit adds at least `hit`.
    fn mean(&self, quantity: Quantity, hit: f64) -> Figure {
        let sums = self.details.of(self.stage, quantity);
        let size = (sums.squares / sums.rounds.max(1) as f64).sqrt().max(hit);
        let divisor = self.details.divisor(self.stage, quantity).max(1.0);
        let mean = self.as_seen(quantity).with_further_error(MISSED_HITS.sqrt() * size / divisor);
        self.slow.map_or(mean.clone(), |slow| mean.with_least_error(slow.least_error(mean.value, 1.0)))
    }

    fn rate(&self, quantity: Quantity) -> Figure {
        self.mean(quantity, 1.0)
    }

    fn rtp(&self, quantity: Quantity, hit: f64) -> Figure {
        self.mean(quantity, hit).scaled(1.0 / self.mode.cost.to_f64())
    }

    /// The prizes among those given that this quantity may lack.
    fn missing(&self, quantity: Quantity, is_part: impl Fn(&super::Prize) -> bool) -> MissingPrizes {
        let (sums, prizes) =
            (self.details.of(self.stage, quantity), self.prizes.all.iter().filter(|prize| is_part(prize)));
        MissingPrizes::new(prizes.map(|prize| (prize.bets, prize.chance)), self.details.rounds, sums.squares, sums.most)
    }

    /// The numbers with which a kind of quantity was seen.
    fn counts(&self, kind: fn(u32) -> Quantity) -> Vec<u32> {
        use Quantity::{Band, DropPaid, Drops, Ended, Respins, Started};
        let count = |(quantity, _)| match quantity {
            Drops(count) | DropPaid(count) | Band(count) | Started(count) | Ended(count) | Respins(count)
                if kind(count) == quantity =>
            {
                Some(count)
            }
            _ => None,
        };
        self.details.seen(self.stage).filter_map(count).collect()
    }

    fn up_to_last(&self, kind: fn(u32) -> Quantity) -> impl Iterator<Item = Quantity> {
        (0..self.counts(kind).last().map_or(0, |last| last + 1)).map(kind)
    }

    fn chances(&self, kind: fn(u32) -> Quantity) -> Vec<CountChance> {
        self.counts(kind).into_iter().map(|count| CountChance { count, probability: self.rate(kind(count)) }).collect()
    }

    fn figures(&self) -> StageFigures {
        let visits = self.details.of(self.stage, Quantity::Visits).sum;
        let played = self.slot.stages_from([self.stage]);
        let missing = self.missing(Quantity::VisitWin, |prize| played.contains(&prize.stage));
        let mut figures = StageFigures {
            percentiles: self.percentiles(),
            mean_spins: Some(self.mean_spins()),
            mean_win: Some(missing.widen(self.mean(Quantity::VisitWin, 0.0), 1.0 / visits)),
            bands: bands::named(self.up_to_last(Quantity::Band).map(|band| (self.rate(band), None)).collect()),
            ..StageFigures::default()
        };
        let Some(rules) = self.slot.stages[self.stage].as_spin() else {
            figures.hold_and_win = HoldFigures {
                starting_counts: self.chances(Quantity::Started),
                final_counts: self.chances(Quantity::Ended),
                respins: self.chances(Quantity::Respins),
                full_board: Some(self.rate(Quantity::FullBoard)),
            };
            return figures;
        };
        figures.wins =
            rules.wins.iter().map(|&rule| (self.slot.win_rules[rule].name.clone(), self.wins(rule))).collect();
        if let Some(cascade) = &rules.cascade {
            // A drop that seldom pays is taken to pay at least as much as the drop before it.
            let drop_rtps = self.up_to_last(Quantity::DropPaid).scan(0.0, |hit: &mut f64, drop| {
                let sums = self.details.of(self.stage, drop);
                *hit = hit.max(sums.sum / sums.rounds.max(1) as f64);
                Some(self.rtp(drop, *hit))
            });
            figures.cascade = CascadeFigures {
                chain_lengths: self.chances(Quantity::Drops),
                drop_rtps: drop_rtps.collect(),
                max_drops_reached: Some(self.rate(Quantity::Drops(cascade.max_drops))),
                cut_short: Some(self.rate(Quantity::CutShort)),
                ladder_top_reached: cascade.ladder.top().filter(|&top| top > 0).map(|_| self.rate(Quantity::LadderTop)),
                ..CascadeFigures::default()
            };
        }
        figures
    }

    fn spins_in_round(&self) -> Figure {
        let (sums, rounds) = (self.details.of(self.stage, Quantity::Spins), self.details.rounds as f64);
        let mean = sums.sum / rounds;
        Figure::simulated(mean, ((sums.squares / rounds - mean * mean).max(0.0) / rounds).sqrt())
    }

    fn mean_spins(&self) -> Figure {
        let (stage, seen) = (&self.slot.stages[self.stage], self.as_seen(Quantity::Spins));
        let callers = self.slot.stages_of(self.mode).into_iter().flat_map(|id| self.slot.stages[id].calls());
        let is_always_one_length = stage.as_spin().is_some()
            && stage.rules().all(|rule| rule.add_spins().is_none() && !rule.ends())
            && callers.filter(|call| call.stage == self.stage).all(|call| call.spins.is_none())
            && self.mode.entries.possible().all(|(entry, _)| entry.stage != self.stage || entry.spins.is_none());
        if is_always_one_length { Figure::simulated(seen.value, 0.0) } else { self.rate(Quantity::Spins) }
    }

    fn wins(&self, rule: usize) -> WinFigures {
        let (slot, win_rule) = (self.slot, &self.slot.win_rules[rule]);
        let bets = |pay: Ratio| pay.to_f64() * win_rule.unit.to_f64();
        let of = |quantity| self.details.of(self.stage, quantity).sum;
        // A hit pays what the paytable says, times what multipliers have made of this rule's other hits.
        let listed: f64 =
            slot.combinations(rule).map(|(combination, pay)| of(Quantity::Hits(combination)) * bets(pay)).sum();
        let multiplier = match listed > 0.0 {
            true => of(Quantity::RulePaid(rule)) / listed,
            false => usual_multiplier(slot, self.mode, self.stage),
        };
        let row = |(combination, pay): (Combination, Ratio)| CombinationFigures {
            symbol: slot.combination_name(combination),
            count: combination.count,
            pay: pay.to_f64(),
            hits: self.rate(Quantity::Hits(combination)),
            rtp: self.rtp(Quantity::Paid(combination), bets(pay) * multiplier),
            by_multiplier: Vec::new(),
        };
        let missing =
            self.missing(Quantity::RulePaid(rule), |prize| prize.stage == self.stage && prize.win_rule == Some(rule));
        let least = slot.combinations(rule).map(|(_, pay)| bets(pay) * multiplier).reduce(f64::min).unwrap_or(0.0);
        let one_bet = 1.0 / (self.mode.cost.to_f64() * self.details.rounds as f64);
        WinFigures {
            rtp: Some(missing.widen(self.rtp(Quantity::RulePaid(rule), least), one_bet)),
            line_hit_rate: win_rule
                .lines()
                .map(|lines| self.rate(Quantity::RuleHits(rule)).scaled(1.0 / lines.len() as f64)),
            spins: Some(self.spins_in_round()),
            combinations: slot.combinations(rule).map(row).collect(),
        }
    }

    fn percentiles(&self) -> Vec<WinPercentile> {
        let visits = self.details.of(self.stage, Quantity::Visits);
        let atoms = self.details.seen(self.stage).filter_map(|(quantity, sums)| match quantity {
            Quantity::Won(ticks) => Some((ticks, sums.sum / visits.sum)),
            _ => None,
        });
        let wins = Distribution { step: (1, self.slot.ticks as u64), atoms: atoms.collect(), tail: None };
        // Visits that depend on each other count for fewer. The bands show by how much, if they were seen often enough.
        let by_band = self.up_to_last(Quantity::Band).map(|band| self.as_seen(band)).filter_map(|share| {
            let variance = share.value * (1.0 - share.value);
            (variance * visits.sum >= MANY_HITS).then(|| share.error().powi(2) * visits.sum / variance)
        });
        let dependence = by_band.reduce(f64::max).unwrap_or(visits.squares / visits.sum).max(1.0);
        let percentile = |level: f64| {
            let mut win = wins.sample_quantile(level, (visits.sum / dependence).ceil() as u64)?;
            let ticks = (win.value * self.slot.ticks as f64).round() as u64;
            if Tally::bucket(ticks + 1) != ticks + 1 {
                // Large wins are kept to four digits.
                win = win.with_least_error(1e-3 * win.value);
            }
            if !self.slot.amounts_are_whole {
                win = win.with_least_error(1.0 / self.slot.ticks as f64);
            }
            if let Some(slow) = self.slow {
                win = win.with_least_error(slow.least_error(win.value, 1.0));
            }
            Some(WinPercentile { level, win })
        };
        WIN_LEVELS.into_iter().map_while(percentile).collect()
    }

    /// Joins to the errors of a visit's win what the pots that it can win had yet to grow by.
    fn allow_for_young_pots(&self, pots: &[YoungPot], figures: &mut StageFigures) {
        let played = self.slot.stages_from([self.stage]);
        let rounds_per_visit = self.details.rounds as f64 / self.details.of(self.stage, Quantity::Visits).sum;
        for pot in pots.iter().filter(|pot| played.contains(&pot.jackpot.stage)) {
            let wins = (pot.rate * rounds_per_visit).min(1.0);
            figures.mean_win = figures
                .mean_win
                .as_ref()
                .map(|mean| mean.with_further_error(pot.shortfall * pot.fed * rounds_per_visit));
            pot.widen_bands(&mut figures.bands, wins, 1.0);
            for row in figures.percentiles.iter_mut().filter(|row| row.level > 1.0 - wins) {
                row.win = row.win.with_further_error(pot.shortfall * pot.mean() * -(-row.level).ln_1p());
            }
        }
    }
}
