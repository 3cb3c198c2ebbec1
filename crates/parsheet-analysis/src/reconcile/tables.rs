//! The tests of the tables that describe a stage's mechanics, against rounds that were played without the cap.
//!
//! The spins and visits of one round aren't independent. So a figure per spin or per visit is tested through its total
//! in a round, whose mean is the figure times the derived spins or visits in a round.

use super::claims::{Claim, Pointer, RunTests};
use super::limits;
use super::rounds::{band_name, bands_of_row};
use parsheet_model::{Slot, StageId};
use parsheet_play::simulate::{Details, Quantity, Tally};
use parsheet_stats::significance::{MeanClaim, Sample};
use parsheet_stats::{CountChance, Distribution, Extent, ModeFigures, StageFigures};

/// One stage's derived figures, with the details of the rounds that they are tested against.
struct StageTables<'a> {
    slot: &'a Slot,
    id: StageId,
    name: &'a str,
    details: &'a Details,
    figures: &'a StageFigures,
    place: Pointer,
    cost: f64,
    /// The mean number of visits in a round, and the limits on that number.
    visits: (f64, Extent),
    /// The mean number of spins in a round, and the limits on that number.
    spins: (f64, Extent),
    win: Extent,
}

pub(super) fn has_derived_tables(exact: &ModeFigures) -> bool {
    let means = exact.stages.values().flat_map(|stage| [&stage.mean_spins, &stage.mean_win]);
    means.flatten().any(|mean| !mean.is_simulated())
}

pub(super) fn test_tables(tests: &mut RunTests, place: &Pointer, slot: &Slot, exact: &ModeFigures, details: &Details) {
    for (id, (stage, extents)) in slot.stages.iter().zip(exact.extents.iter().flat_map(|all| &all.stages)).enumerate() {
        let Some(figures) = exact.stages.get(&stage.name) else { continue };
        let mean_spins = figures.mean_spins.as_ref().filter(|mean| !mean.is_simulated());
        let spins = extents.mean_visits * mean_spins.map_or(f64::NAN, |mean| mean.value);
        let tables = StageTables {
            slot,
            id,
            name: &stage.name,
            details,
            figures,
            place: place.at(&["stages", &stage.name]),
            cost: exact.cost.unwrap_or(1.0),
            visits: (extents.mean_visits, extents.visits),
            // A stage that never spins must have no hits, whatever those are divided by.
            spins: (if spins == 0.0 { 1.0 } else { spins }, extents.spins),
            win: limits::win_before_cap(exact),
        };
        tables.test_visits(tests);
        tables.test_wins(tests);
        tables.test_hold_and_win(tests);
        tables.test_cascade(tests);
    }
}

impl StageTables<'_> {
    fn sample(&self, quantity: Quantity) -> Sample {
        let sums = self.details.of(self.id, quantity);
        // The sums are of doubles, and so they are a little rounded.
        let slack = if sums.sum.fract() == 0.0 { 0.0 } else { 1e-9 * sums.sum };
        Sample { trials: self.details.rounds, sum: (sums.sum - slack, sums.sum + slack), squares: sums.squares }
    }

    /// Counts the visits of several kinds. A round has no more of those than it has visits.
    fn visits_that(&self, is_counted: impl Fn(Quantity) -> bool) -> Sample {
        let counted = self.details.seen(self.id).filter(|&(quantity, _)| is_counted(quantity));
        let sum = counted.map(|(_, sums)| sums.sum).sum::<f64>();
        let squares = self.details.of(self.id, Quantity::Visits).squares.min(sum * self.visits.1.most);
        Sample::new(self.details.rounds, sum, squares)
    }

    fn per_visit(&self, tests: &mut RunTests, claim: Option<Claim>, sample: &Sample) {
        tests.count(claim, self.visits.0, sample, self.visits.1);
    }

    fn per_spin(&self, tests: &mut RunTests, claim: Option<Claim>, quantity: Quantity, most_in_spin: f64) {
        tests.count(claim, self.spins.0, &self.sample(quantity), self.spins.1.times(most_in_spin));
    }

    fn rtp(&self, tests: &mut RunTests, claim: Option<Claim>, quantity: Quantity) {
        // Wins that aren't credited may come to more than the round pays.
        let is_credited = self.slot.stages[self.id].as_spin().is_some_and(|spin| spin.credit_wins);
        tests.mean(claim, self.cost, &self.sample(quantity), if is_credited { self.win } else { Extent::UNKNOWN });
    }

    fn test_visits(&self, tests: &mut RunTests) {
        let (name, place, figures) = (self.name, &self.place, self.figures);
        let claim = place.claim("mean_spins", format!("{name}: spins in a visit"), &figures.mean_spins);
        tests.mean(claim, self.visits.0, &self.sample(Quantity::Spins), self.spins.1);
        let claim = place.claim("mean_win", format!("{name}: mean win of a visit"), &figures.mean_win);
        tests.mean(claim, self.visits.0, &self.sample(Quantity::VisitWin), self.win);
        for (row, band) in figures.bands.iter().enumerate() {
            let (quantity, bands) = (
                format!("{name}: visits with {}", band_name(band.from, band.to)),
                bands_of_row(row, figures.bands.len()),
            );
            let sample =
                self.visits_that(|seen| matches!(seen, Quantity::Band(band) if bands.contains(&(band as usize))));
            self.per_visit(tests, place.row("bands", row).claim("probability", quantity, &band.probability), &sample);
        }
        for (row, percentile) in figures.percentiles.iter().enumerate().filter(|_| self.visits.0 > 0.0) {
            let quantity = format!("{name}: a visit's win at {}%", 100.0 * percentile.level);
            if let Some(claim) = place.row("percentiles", row).claim("win", quantity, &percentile.win) {
                self.test_percentile(tests, claim, percentile.level);
            }
        }
    }

    /// Tests a percentile of a visit's win. Not too many visits may win more than it, and not too many less.
    fn test_percentile(&self, tests: &mut RunTests, claim: Claim, level: f64) {
        let (per_bet, (low, high)) = (self.slot.ticks as f64, claim.ends());
        let rounding = f64::from(!self.slot.amounts_are_whole);
        let winning = |is_counted: &dyn Fn(u64) -> bool| {
            self.visits_that(|seen| matches!(seen, Quantity::Won(bucket) if is_counted(bucket)))
        };
        let sides = [
            (winning(&|bucket| bucket as f64 - rounding > high * per_bet), 1.0 - level),
            (winning(&|bucket| Tally::bucket_top(bucket) as f64 + rounding < low * per_bet), level),
        ];
        let p_value = |(sample, share): &(Sample, f64)| {
            let most = (share + 1e-9) * self.visits.0;
            if sample.mean() > most { MeanClaim::new((most, most), self.visits.1).p_value(sample) } else { 1.0 }
        };
        let visits = self.details.of(self.id, Quantity::Visits).sum;
        let atoms = self.details.seen(self.id).filter_map(|(quantity, sums)| match quantity {
            Quantity::Won(ticks) => Some((ticks, sums.sum / visits)),
            _ => None,
        });
        let seen = Distribution { step: (1, self.slot.ticks as u64), atoms: atoms.collect(), tail: None };
        tests.add(claim, seen.quantile(level).unwrap_or(0.0), sides.iter().map(p_value).fold(1.0, f64::min));
    }

    fn test_wins(&self, tests: &mut RunTests) {
        let stage = &self.slot.stages[self.id];
        for &rule in stage.as_spin().iter().flat_map(|spin| &spin.wins) {
            let win_rule = &self.slot.win_rules[rule];
            let Some(figures) = self.figures.wins.get(&win_rule.name) else { continue };
            let (place, name) = (self.place.at(&["wins", &win_rule.name]), format!("{}, {}", self.name, win_rule.name));
            let most_hits = limits::hits_in_spin(self.slot, stage, rule);
            self.rtp(tests, place.claim("rtp", format!("{name}: RTP"), &figures.rtp), Quantity::RulePaid(rule));
            if let Some(lines) = win_rule.lines() {
                let claim = place.claim("line_hit_rate", format!("{name}: wins of a line"), &figures.line_hit_rate);
                let (unit, sample) = (self.spins.0 * lines.len() as f64, self.sample(Quantity::RuleHits(rule)));
                tests.count(claim, unit, &sample, self.spins.1.times(most_hits));
            }
            for (at, (row, (combination, _))) in
                figures.combinations.iter().zip(self.slot.combinations(rule)).enumerate()
            {
                let (place, of) = (place.row("combinations", at), format!("{} × {}", row.count, row.symbol));
                let hits = place.claim("hits", format!("{name}: hits of {of}"), &row.hits);
                self.per_spin(tests, hits, Quantity::Hits(combination), most_hits);
                self.rtp(
                    tests,
                    place.claim("rtp", format!("{name}: RTP of {of}"), &row.rtp),
                    Quantity::Paid(combination),
                );
            }
        }
    }

    /// Gives a claim for each row of a table of counts, with the row's count.
    fn rows<'r>(
        &self,
        place: Pointer,
        table: &'r str,
        words: &'r str,
        rows: &'r [CountChance],
    ) -> Vec<(Option<Claim>, u32)> {
        let claim = |(at, row): (usize, &CountChance)| {
            let quantity = format!("{}: {} {words}", self.name, row.count);
            (place.row(table, at).claim("probability", quantity, &row.probability), row.count)
        };
        rows.iter().enumerate().map(claim).collect()
    }

    fn test_hold_and_win(&self, tests: &mut RunTests) {
        let (place, hold) = (self.place.at(&["hold_and_win"]), &self.figures.hold_and_win);
        let mut test = |table: &str, words: &str, rows: &[CountChance], kind: fn(u32) -> Quantity| {
            for (claim, count) in self.rows(place.clone(), table, words, rows) {
                self.per_visit(tests, claim, &self.sample(kind(count)));
            }
        };
        test("starting_counts", "held at the start", &hold.starting_counts, Quantity::Started);
        test("final_counts", "held at the end", &hold.final_counts, Quantity::Ended);
        test("respins", "respins", &hold.respins, Quantity::Respins);
        let claim = place.claim("full_board", format!("{}: a full board", self.name), &hold.full_board);
        self.per_visit(tests, claim, &self.sample(Quantity::FullBoard));
    }

    fn test_cascade(&self, tests: &mut RunTests) {
        let Some(rules) = self.slot.stages[self.id].as_spin().and_then(|spin| spin.cascade.as_ref()) else { return };
        let (place, cascade) = (self.place.at(&["cascade"]), &self.figures.cascade);
        for (claim, drops) in self.rows(place.clone(), "chain_lengths", "refills", &cascade.chain_lengths) {
            self.per_spin(tests, claim, Quantity::Drops(drops), 1.0);
        }
        for (drop, rtp) in (0u32..).zip(&cascade.drop_rtps) {
            let quantity = format!("{}: RTP after {drop} refills", self.name);
            self.rtp(tests, place.at(&["drop_rtps"]).claim(&drop.to_string(), quantity, rtp), Quantity::DropPaid(drop));
        }
        for (key, words, figure, quantity) in [
            ("max_drops_reached", "the last refill", &cascade.max_drops_reached, Quantity::Drops(rules.max_drops)),
            ("cut_short", "chains cut short", &cascade.cut_short, Quantity::CutShort),
            ("ladder_top_reached", "the top of the ladder", &cascade.ladder_top_reached, Quantity::LadderTop),
        ] {
            self.per_spin(tests, place.claim(key, format!("{}: {words}", self.name), figure), quantity, 1.0);
        }
    }
}
