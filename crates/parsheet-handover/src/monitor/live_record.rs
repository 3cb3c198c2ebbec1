//! What was staked and won in live play, from totals or from a log.

use crate::log::Csv;
use parsheet_analysis::{Engines, usage};
use parsheet_model::{Diagnostic, Fault, did_you_mean};
use parsheet_stats::bands;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// A log's stakes are pooled into this many groups at most, since each group takes a convolution of its own.
const MOST_STAKES: usize = 24;

/// The live play that is to be tested.
#[derive(Clone, Debug)]
pub enum LiveRecord {
    /// The totals of rounds that all had one stake.
    Totals { rounds: u64, staked: f64, won: f64 },
    /// A CSV file whose rows are spins, rounds or totals of rounds.
    Log(PathBuf),
}

/// The rounds of one mode at about one stake.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StakeGroup {
    pub rounds: u64,
    pub staked: f64,
    /// The sum of the squared stakes.
    pub squares: f64,
    /// The sum of each win over its stake.
    pub returned: f64,
}

/// Live play, summed up for the tests.
#[derive(Default)]
pub(super) struct LiveTotals {
    /// The groups, keyed by their mode and the bits of their stake.
    pub groups: BTreeMap<(usize, u64), StakeGroup>,
    pub won: f64,
    /// For each mode, the number of rounds in each win band, and the largest win in bets. Rows that total several
    /// rounds are not counted.
    pub bands: BTreeMap<usize, ([u64; bands::COUNT], f64)>,
    /// Whether stakes were pooled, so that a group may have more than one.
    pub is_pooled: bool,
    /// Whether some row has more than one round.
    pub has_totals: bool,
}

impl StakeGroup {
    fn add(&mut self, other: StakeGroup) {
        (self.rounds, self.staked) = (self.rounds.saturating_add(other.rounds), self.staked + other.staked);
        (self.squares, self.returned) = (self.squares + other.squares, self.returned + other.returned);
    }
}

impl LiveTotals {
    fn add(&mut self, mode: usize, cost: f64, rounds: u64, staked: f64, won: f64) {
        let stake = staked / rounds as f64;
        let group = self.groups.entry((mode, stake.to_bits())).or_default();
        group.add(StakeGroup { rounds, staked, squares: stake * staked, returned: won / stake });
        (self.won, self.has_totals) = (self.won + won, self.has_totals || rounds > 1);
        if rounds == 1 {
            let ((counts, most), bets) = (self.bands.entry(mode).or_default(), won / stake * cost);
            counts[bands::index((bets * 1e6).round() as u64, 1_000_000)] += 1;
            *most = most.max(bets);
        }
        if self.groups.len() > 100_000 {
            self.pool(10_000);
        }
    }

    /// Joins the stakes of a mode that share their leading bits, until there are few enough.
    fn pool(&mut self, most: usize) {
        for dropped in 32..=63 {
            if self.groups.len() > most {
                let mut pooled = BTreeMap::<_, StakeGroup>::new();
                self.groups.iter().for_each(|(&(mode, bits), group)| {
                    pooled.entry((mode, bits >> dropped << dropped)).or_default().add(*group)
                });
                (self.groups, self.is_pooled) = (pooled, true);
            }
        }
    }
}

/// Reads and sums up the live play. `usual` is the mode of any round that names none.
pub(super) fn read_record(engines: &Engines, live: &LiveRecord, usual: usize) -> Result<LiveTotals, Fault> {
    let (mut record, modes) = (LiveTotals::default(), engines.model.modes());
    let mut csv = match *live {
        LiveRecord::Totals { rounds, staked, won } => {
            record.add(usual, modes[usual].2.to_f64(), rounds, staked, won);
            return Ok(record);
        }
        LiveRecord::Log(ref path) => Csv::open(path)?,
    };
    let stake = csv.need(&["stake", "bet", "staked", "wager", "turnover"])?;
    let (win, mode, count) =
        (csv.need(&["win", "won", "payout", "paid"])?, csv.column(&["mode"]), csv.column(&["rounds"]));
    if let Some(column) = csv.column(&["spins", "games", "plays", "count"])
        && count.is_none()
    {
        return Err(csv.mistake(
            &format!("`{}` may count a row's paid rounds, or something in one round", csv.header[column]),
            "name it `rounds` if each row is a total, and else leave it out",
        ));
    }
    let id = if count.is_none() { csv.column(&["round", "roundid"]) } else { None };
    let add_row = |csv: &Csv, open: Option<(usize, u64, f64, f64)>| {
        if let Some((mode, rounds, staked, won)) = open {
            return Ok((mode, rounds, staked, won + csv.amount(win)?));
        }
        let named = |name: &str| {
            let names = modes.iter().map(|mode| mode.0);
            let unknown =
                || csv.mistake(&format!("the model has no mode `{name}`"), &did_you_mean(name, names.clone()));
            names.clone().position(|known| known == name).ok_or_else(unknown)
        };
        let mode = mode.map_or(Ok(usual), |column| named(csv.text(column)))?;
        let (staked, rounds) = (csv.amount(stake)?, count.map_or(Ok(1.0), |column| csv.amount(column))?);
        if staked < 1e-12 {
            return Err(csv.mistake(
                "the stake is 0",
                "give free spins the `round` of the spin that started them, or add their wins to its row",
            ));
        } else if rounds < 1.0 || rounds.fract() > 0.0 {
            return Err(csv.mistake(&format!("{rounds} is no count of rounds"), "it is a whole number from 1"));
        }
        Ok((mode, rounds as u64, staked, csv.amount(win)?))
    };
    csv.read_rounds(id, add_row, |(mode, rounds, staked, won)| {
        record.add(mode, modes[mode].2.to_f64(), rounds, staked, won);
        Ok(!engines.settings.control.is_cancelled())
    })?;
    record.pool(MOST_STAKES);
    match record.groups.values().map(|group| group.rounds as f64).sum::<f64>() {
        0.0 => Err(usage("the log has no rounds", "it needs a header, and a row for each round")),
        ..=1e15 => Ok(record),
        _ => Err(Diagnostic::error(None, "the log has more than 1e15 rounds").into()),
    }
}
