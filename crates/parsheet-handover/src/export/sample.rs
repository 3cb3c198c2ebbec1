//! Choosing a mode's rounds by strata, and writing their books.

use super::events::{Roles, events};
use super::weights::WinStratum;
use crate::choices::{Choices, Pick, ReplayChance};
use crate::mode_setup::ModeSetup;
use crate::nearness::{Aim, Fact, Want};
use crate::tape::Recorder;
use parsheet_analysis::usage;
use parsheet_load::Draft;
use parsheet_model::{Fault, Ratio};
use parsheet_play::Round;
use parsheet_stats::ModeFigures;
use rayon::prelude::*;
use serde::Serialize;

/// About this many natural rounds are played for each row of the table.
const PLAYED_PER_ROW: f64 = 3.0;
/// Anything that would come less often than this among the natural rounds is searched for instead.
const FEWEST_SEEN: f64 = 30.0;
/// For anything rarer than this, any one round will do. Such a round is found far sooner than a typical one.
const NEGLIGIBLE: f64 = 1e-13;
const STARTS: u64 = 4;
const ROUNDS_IN_PART: u64 = 6_000;
const PARTS_AT_ONCE: u64 = 8;
/// This many books are compressed together, as one Zstandard frame.
const ROWS_IN_FRAME: usize = 500;

/// A win in hundredths of the bet, with its weight as sampled.
pub(super) type Row = (u64, f64);

/// One exported round.
#[derive(Serialize)]
struct Book<'a> {
    id: usize,
    #[serde(rename = "payoutMultiplier")]
    payout: u64,
    events: Vec<super::book::Event<'a>>,
    choices: &'a Choices<'a>,
}

/// A range of wins, a label or a stage that is too rare to be left to natural play.
struct Rarity {
    name: String,
    want: Want,
    /// Its chance in a round, or `None` if no simulation has seen it.
    chance: Option<f64>,
}

/// The rows of one mode that have been chosen so far, with the file of their books.
pub(super) struct BookSampler<'a> {
    pub setup: &'a ModeSetup<'a>,
    pub strata: Vec<WinStratum>,
    pub rows: Vec<Row>,
    pub notes: Vec<String>,
    books: Draft,
    roles: Roles,
}

/// Makes the error for a win that is no multiple of 0.1 bets.
pub(super) fn off_grid(bets: f64, slot: &parsheet_model::Slot) -> Fault {
    let credits = slot.bet.div(Ratio::whole(10)).unwrap_or_default();
    let help = format!(
        "make every pay a multiple of {credits} credits and every value a multiple of 0.1 bets, after their multipliers"
    );
    usage(format!("a round can win {bets} bets, and the platform holds only multiples of 0.1"), help)
}

/// Returns the round's win in hundredths of the bet, or an error if it is no multiple of 0.1 bets.
pub(super) fn payout(setup: &ModeSetup, round: &Round) -> Result<u64, Fault> {
    let hundredths =
        setup.slot.to_bets(round.win).and_then(|bets| bets.mul(Ratio::whole(10))?.as_whole()?.checked_mul(10));
    hundredths.map(|hundredths| hundredths as u64).ok_or_else(|| off_grid(setup.bets(round.win), setup.slot))
}

impl<'a> BookSampler<'a> {
    pub fn new(setup: &'a ModeSetup, figures: &ModeFigures, books: Draft) -> BookSampler<'a> {
        let (cost, edge) = (100.0 * setup.mode.cost.to_f64(), |bets: f64| (100.0 * bets).round() as u64);
        let of_band = |(place, band): (usize, &parsheet_stats::Band)| WinStratum {
            from: edge(band.from).max(place.min(1) as u64),
            to: band.to.map_or(u64::MAX, |to| edge(to).max(1)),
            chance: band.probability.value,
            mean: band.rtp.as_ref().map(|rtp| rtp.value * cost),
        };
        let mut strata: Vec<WinStratum> = figures.bands.iter().enumerate().map(of_band).collect();
        // The largest win is a stratum of its own.
        let top =
            setup.slot.max_win.map(|cap| (cap.to_f64(), &figures.cap_probability)).filter(|(_, chance)| {
                chance.as_ref().is_some_and(|chance| chance.value > 0.0 || chance.is_simulated())
            });
        let top = top.or(figures
            .max_win
            .as_ref()
            .filter(|most| !most.is_simulated())
            .map(|most| (most.value, &figures.max_win_probability)));
        if let Some((win, Some(chance))) = top.filter(|top| top.0 > 0.0) {
            strata.retain(|stratum| stratum.from <= edge(win));
            if let Some(last) = strata.last_mut() {
                *last = WinStratum {
                    to: edge(win),
                    chance: (last.chance - chance.value).max(0.0),
                    mean: last.mean.map(|mean| mean - chance.value * 100.0 * win),
                    ..*last
                };
            }
            strata.retain(|stratum| stratum.from < stratum.to);
            strata.push(WinStratum { from: edge(win), to: u64::MAX, chance: chance.value, mean: None });
        }
        BookSampler { setup, strata, rows: Vec::new(), notes: Vec::new(), books, roles: Roles::of(setup.slot) }
    }

    /// Lists whatever would come too seldom in `played` natural rounds, starting with the largest wins.
    fn rarities(&self, figures: &ModeFigures, played: f64) -> Vec<Rarity> {
        let slot = self.setup.slot;
        let is_simulated = figures.bands.iter().any(|band| band.probability.is_simulated());
        let strata = self.strata.iter().rev().enumerate();
        let possible = strata.filter(|(from_top, stratum)| stratum.chance > 0.0 || is_simulated && *from_top == 0);
        let of_strata = possible.map(|(_, stratum)| {
            let (from, to) = (stratum.from as f64 / 100.0, (stratum.to - 1) as f64 / 100.0);
            Rarity {
                name: format!("a win from {from} bets"),
                want: Want { fact: Fact::Win, range: from..=to },
                chance: Some(stratum.chance).filter(|&chance| chance > 0.0),
            }
        });
        let chance = |figure: &Option<parsheet_stats::Figure>| {
            figure
                .as_ref()
                .filter(|figure| figure.value > 0.0 || figure.is_simulated())
                .map(|figure| Some(figure.value).filter(|&chance| chance > 0.0))
        };
        let labels = slot.labels.iter().zip(0..).filter_map(|(name, label)| {
            Some(Rarity {
                name: name.clone(),
                want: Want::some(Fact::Hits(label)),
                chance: chance(&figures.labels.get(name)?.hits)?,
            })
        });
        let stages = slot.stages.iter().enumerate().filter_map(|(id, stage)| {
            Some(Rarity {
                name: format!("stage {}", stage.name),
                want: Want::some(Fact::Visits(id)),
                chance: chance(&figures.stages.get(&stage.name)?.trigger_probability)?,
            })
        });
        of_strata
            .chain(labels)
            .chain(stages)
            .filter(|rarity| rarity.chance.unwrap_or(0.0) * played < FEWEST_SEEN)
            .collect()
    }

    fn is_among(&self, rarities: &[Rarity], round: &Round) -> bool {
        rarities.iter().any(|rarity| match rarity.want.fact {
            Fact::Hits(label) => round.labels[usize::from(label)].1 > 0,
            Fact::Visits(stage) => round.stages[stage].1 > 0,
            _ => rarity.want.range.contains(&self.setup.bets(round.win)),
        })
    }

    /// Chooses `count` rounds, the rare ones first, and writes their books. The flag is `false` if no round was found
    /// for something whose chance is known and not negligible.
    pub fn sample(mut self, figures: &ModeFigures, count: usize) -> Result<(BookSampler<'a>, bool), Fault> {
        let (setup, is_bought) = (self.setup, figures.hit_rate.as_ref().is_some_and(|rate| rate.value > 0.9));
        let played = count as f64 * if is_bought { 1.2 } else { PLAYED_PER_ROW };
        let (mut rarities, mut place, mut is_whole) = (self.rarities(figures, played), 0, true);
        let most_each = count / 4 / rarities.len().max(1);
        while let Some(rarity) = rarities.get(place)
            && !setup.control.is_cancelled()
        {
            setup.control.doing(format!("seeking {}", rarity.name)).report(place as u64, rarities.len() as u64);
            let (aim, is_negligible) =
                (Aim::new(setup, vec![rarity.want.clone()]), rarity.chance.is_some_and(|chance| chance < NEGLIGIBLE));
            let (mut rounds, estimate) = match is_negligible {
                true => (Vec::from_iter(setup.climb(&aim, place as u64, STARTS)?), 0.0),
                false => setup.draw_rare(&aim, 10 + place as u64)?,
            };
            rounds.truncate(most_each.clamp(1, 200));
            if rounds.is_empty() {
                self.notes.push(format!("No round was found with {}, so the table has none.", rarity.name));
                is_whole &= rarity.chance.is_none() || is_negligible;
                rarities.remove(place);
                continue;
            }
            let (weight, mut player, mut chosen) =
                (rarity.chance.unwrap_or(estimate) / rounds.len() as f64, setup.player(), Vec::new());
            for picks in rounds {
                let round = player.play(&mut ReplayChance(picks.iter()), &mut ())?;
                // A round that is of an earlier kind too has been counted there.
                chosen.extend(
                    (!self.is_among(&rarities[..place], round)).then_some(((payout(setup, round)?, weight), picks)),
                );
            }
            if rarity.chance.is_none() {
                self.notes.push(format!(
                    "No simulated round had {}; its odds of 1 in {:.1e} are the search's own rough estimate.",
                    rarity.name,
                    1.0 / estimate
                ));
                self.strata
                    .iter_mut()
                    .filter(|stratum| rarity.want.fact == Fact::Win && stratum.to == u64::MAX)
                    .for_each(|top| top.chance = estimate);
            }
            self.write(chosen)?;
            place += 1;
        }
        self.sample_naturally(&rarities, played, count)?;
        Ok((self, is_whole))
    }

    /// Fills the remaining rows with natural rounds that have none of the rarities.
    ///
    /// A round is kept with chance `min(1, level / sqrt(chance of its stratum))`, and is weighted by 1 over that. So
    /// each stratum gets rows by the root of its chance, as far as the played rounds have them. Bisection finds the
    /// `level` at which `played` rounds are expected to fill the table.
    fn sample_naturally(&mut self, rarities: &[Rarity], played: f64, count: usize) -> Result<(), Fault> {
        let (setup, wanted, first) = (self.setup, count.saturating_sub(self.rows.len()) as f64, self.rows.len());
        let kept = |level: f64, chance: f64| (level / chance.sqrt().max(f64::MIN_POSITIVE)).min(1.0);
        let rows_at = |level: f64| {
            self.strata.iter().map(|stratum| played * stratum.chance * kept(level, stratum.chance)).sum::<f64>()
        };
        let level = (0..60)
            .fold((0.0, 1.0), |(low, high): (f64, f64), _| {
                if rows_at(low.midpoint(high)) < wanted {
                    (low.midpoint(high), high)
                } else {
                    (low, low.midpoint(high))
                }
            })
            .1;
        let in_part = ROUNDS_IN_PART.min((played as u64).div_ceil(PARTS_AT_ONCE));
        let (mut parts, mut rounds) = (0, 0.0);
        while self.rows.len() < count && !setup.control.is_cancelled() {
            let part = |part: u64| {
                let (mut recorder, mut chosen) = (Recorder::new(setup, setup.rng(5, part)), Vec::new());
                for _ in 0..in_part {
                    recorder.record(|| ())?;
                    let payout = payout(setup, recorder.round())?;
                    let stratum = self.strata.iter().find(|stratum| payout < stratum.to);
                    let share = stratum.map_or(1.0, |stratum| kept(level, stratum.chance));
                    if recorder.rng().unit() < share && !self.is_among(rarities, recorder.round()) {
                        chosen.push(((payout, 1.0 / share), recorder.picks().to_vec()));
                    }
                }
                Ok(chosen)
            };
            let mut chosen =
                (parts..parts + PARTS_AT_ONCE).into_par_iter().map(part).collect::<Result<Vec<_>, Fault>>()?.concat();
            let room = count - self.rows.len();
            (parts, rounds) = (
                parts + PARTS_AT_ONCE,
                rounds + (PARTS_AT_ONCE * in_part) as f64 * (room as f64 / chosen.len() as f64).min(1.0),
            );
            chosen.truncate(room);
            self.write(chosen)?;
            setup.control.report(self.rows.len() as u64, count as u64);
        }
        self.rows[first..].iter_mut().for_each(|row| row.1 /= rounds);
        Ok(())
    }

    fn write(&mut self, chosen: Vec<(Row, Vec<Pick>)>) -> Result<(), Fault> {
        let frame = |(frame, rounds): (usize, &[(Row, Vec<Pick>)])| {
            let (mut player, mut text) = (self.setup.player(), Vec::new());
            for (((payout, _), picks), id) in rounds.iter().zip(self.rows.len() + frame * ROWS_IN_FRAME + 1..) {
                let round = self.setup.trace(&mut player, picks)?;
                let book = Book {
                    id,
                    payout: *payout,
                    events: events(self.setup.slot, &self.roles, &round),
                    choices: &round.choices,
                };
                serde_json::to_writer(&mut text, &book).expect("a book has only numbers and texts");
                text.push(b'\n');
            }
            Ok(ruzstd::encoding::compress_to_vec(&text[..], ruzstd::encoding::CompressionLevel::Fastest))
        };
        let frames: Vec<Vec<u8>> =
            chosen.par_chunks(ROWS_IN_FRAME).enumerate().map(frame).collect::<Result<_, Fault>>()?;
        self.rows.extend(chosen.iter().map(|round| round.0));
        frames.iter().try_for_each(|frame| self.books.append(frame))
    }

    /// Returns the books' file, which is not yet in its place.
    pub fn into_books(self) -> Draft {
        self.books
    }
}
