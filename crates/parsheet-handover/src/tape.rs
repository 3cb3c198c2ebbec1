//! A round as the random words that it is made of, so that it can be played again with a few of them changed.
//!
//! Each kind of choice in each stage has a row of its own. So a changed stop leaves the later coins as they were.

use crate::choices::{Pick, is_choice};
use crate::mode_setup::ModeSetup;
use parsheet_model::{Diagnostic, Fault, Reel, Weights};
use parsheet_play::{Chance, MOST_REELS, Observer, Player, Rng, Round, Site};

const KINDS: usize = 12;
/// A mode's `given` is tried at most this many times for one round.
const MOST_TRIES: u64 = 20_000_000;

/// The random bits that decide one choice.
#[derive(Clone, Copy)]
struct Word {
    bits: u64,
    /// Whether the word chooses evenly among the possible entries, and not by their weights.
    is_even: bool,
}

/// The random words of one round.
#[derive(Clone, Default)]
pub(super) struct Tape {
    rows: Vec<Vec<Word>>,
    /// For each row, the number of words that came before a mode's `given` was tried. They never change, since the
    /// tries are conditional on them.
    fixed: Vec<usize>,
}

fn row_of(site: Option<Site>) -> usize {
    let (stage, kind) = match site {
        None | Some(Site::Decision) => (0, 0),
        Some(Site::Entry) => (0, 1),
        Some(Site::ReelSet { stage } | Site::Top { stage, .. }) => (stage, 2),
        Some(Site::Height { stage, .. }) => (stage, 3),
        Some(Site::Stop { stage, .. }) => (stage, 4),
        Some(Site::Cell { stage, .. }) => (stage, 5),
        Some(Site::Reveal { stage, .. }) => (stage, 6),
        Some(Site::Value { stage, .. }) => (stage, 7),
        Some(Site::Draw { stage, .. }) => (stage, 8),
        Some(Site::Chance { stage, .. }) => (stage, 9),
        Some(Site::Become { stage, .. }) => (stage, 10),
        Some(Site::Land { stage, .. }) => (stage, 11),
    };
    stage * KINDS + kind
}

/// Maps random bits to a number below `count`. Each number's chance is off an even share by at most `count` in 2^64.
fn below(bits: u64, count: u64) -> u64 {
    ((u128::from(bits) * u128::from(count)) >> 64) as u64
}

impl Tape {
    /// Returns the number of words that may be changed.
    pub fn length(&self) -> usize {
        self.rows.iter().map(Vec::len).sum::<usize>() - self.fixed.iter().sum::<usize>()
    }

    /// Returns a copy in which one to three words have been drawn again, and how many. Each word is as likely to be
    /// chosen as any other.
    ///
    /// With `explores`, half of the redrawn words choose evenly, so that rare entries are as likely as common ones.
    pub fn mutated(&self, explores: bool, rng: &mut Rng) -> (Tape, i32) {
        let (mut tape, changed) = (self.clone(), 1 + rng.below(3) as i32);
        for _ in (0..changed).filter(|_| self.length() > 0) {
            let (place, is_even) = (rng.below(self.length() as u64), explores && rng.below(2) == 0);
            let rows = tape.rows.iter_mut().enumerate();
            let mut words = rows.flat_map(|(row, words)| &mut words[self.fixed.get(row).copied().unwrap_or(0)..]);
            words.nth(place as usize).into_iter().for_each(|word| *word = Word { bits: rng.word(), is_even });
        }
        (tape, changed)
    }
}

/// A player that records rounds on tapes and replays them. It lengthens a tape when a round needs more words.
pub(super) struct Recorder<'a> {
    setup: &'a ModeSetup<'a>,
    player: Player<'a>,
    reader: TapeReader<'a>,
}

/// A source of chance that takes its words from a tape.
struct TapeReader<'a> {
    setup: &'a ModeSetup<'a>,
    tape: Tape,
    /// For each row, the number of words that the round has read.
    read: Vec<usize>,
    picks: Vec<Pick>,
    rng: Rng,
}

impl TapeReader<'_> {
    #[inline]
    fn word(&mut self, site: Option<Site>) -> Word {
        let row = row_of(site);
        let (words, read) = (&mut self.tape.rows[row], &mut self.read[row]);
        if *read == words.len() {
            words.push(Word { bits: self.rng.word(), is_even: false });
        }
        *read += 1;
        words[*read - 1]
    }

    /// Puts stops on the tape that may meet the mode's `given`, which a kernel tells far sooner than a spin does.
    fn preselect_stops(&mut self) {
        let (slot, entries) = (self.setup.slot, &self.setup.mode.entries.entries);
        let entry =
            &entries[self.picks.first().filter(|pick| pick.0 == Some(Site::Entry)).map_or(0, |pick| pick.1 as usize)];
        let Some((kernel, given)) = self.setup.kernels.of(entry.stage).zip(entry.given.as_ref()) else { return };
        let (Some(may_hold), Some(spin)) = (kernel.test_of_stops(given), slot.stages[entry.stage].as_spin()) else {
            return;
        };
        let (reels, row) = (
            &slot.reel_sets[spin.reels.entries[0]].reels,
            row_of(Some(Site::Stop { stage: entry.stage, set: 0, reel: 0 })),
        );
        let (mut words, mut stops) = ([0; MOST_REELS], [0; MOST_REELS]);
        for _ in 0..if self.tape.rows[row].is_empty() { 1000 } else { 0 } {
            for (reel, source) in reels.iter().enumerate() {
                let Reel::Strip(strip) = source else { return };
                words[reel] = self.rng.word();
                stops[reel] = strip.weights.owner(below(words[reel], strip.weights.total())) as u32;
            }
            if may_hold(&stops) {
                self.tape.rows[row].extend(words[..reels.len()].iter().map(|&bits| Word { bits, is_even: false }));
                return;
            }
        }
    }
}

impl Chance for TapeReader<'_> {
    #[inline]
    fn pick(&mut self, site: Site, weights: &Weights) -> usize {
        if !is_choice(site, weights) {
            return 0;
        }
        let word = self.word(Some(site));
        let entry = if word.is_even {
            evenly(word.bits, weights.as_slice())
        } else {
            weights.owner(below(word.bits, weights.total()))
        };
        self.picks.push((Some(site), entry as u64));
        entry
    }

    fn below(&mut self, bound: u64) -> u64 {
        let number = below(self.word(None).bits, bound);
        self.picks.push((None, number));
        number
    }

    fn among(&mut self, weights: &[u64]) -> usize {
        self.pick_among(None, weights)
    }

    fn pick_varying(&mut self, site: Site, weights: &[u64]) -> usize {
        parsheet_play::only_possible(weights).unwrap_or_else(|| self.pick_among(Some(site), weights))
    }

    fn decide(&mut self, options: usize) -> Option<usize> {
        self.setup.tries_every_option.then(|| self.pick_among(Some(Site::Decision), &vec![1; options]))
    }

    fn conditioning(&mut self, on: bool) {
        if on {
            self.tape.fixed.clone_from(&self.read);
            self.preselect_stops();
        }
    }

    fn retries(&self) -> bool {
        false
    }
}

impl TapeReader<'_> {
    fn pick_among(&mut self, site: Option<Site>, weights: &[u64]) -> usize {
        let word = self.word(site);
        let entry = if word.is_even {
            evenly(word.bits, weights)
        } else {
            parsheet_play::owner(weights, below(word.bits, weights.iter().sum()))
        };
        self.picks.push((site, entry as u64));
        entry
    }
}

fn evenly(bits: u64, weights: &[u64]) -> usize {
    let mut possible = (0..weights.len()).filter(|&entry| weights[entry] > 0);
    possible.nth(below(bits, possible.clone().count() as u64) as usize).unwrap_or(0)
}

impl<'a> Recorder<'a> {
    pub fn new(setup: &'a ModeSetup, rng: Rng) -> Recorder<'a> {
        let rows = KINDS * setup.slot.stages.len();
        let tape = Tape { rows: vec![Vec::new(); rows], fixed: Vec::new() };
        let reader = TapeReader { setup, tape, read: vec![0; rows], picks: Vec::new(), rng };
        Recorder { setup, player: setup.player(), reader }
    }

    pub fn rng(&mut self) -> &mut Rng {
        &mut self.reader.rng
    }

    /// Returns the tape of the latest round.
    pub fn tape(&self) -> &Tape {
        &self.reader.tape
    }

    pub fn picks(&self) -> &[Pick] {
        &self.reader.picks
    }

    pub fn round(&self) -> &Round {
        self.player.round()
    }

    /// Plays the tape, and cuts off the words that weren't read. Returns `false` for a try that fails the mode's
    /// `given`, which is no round.
    fn play(&mut self, observer: &mut impl Observer) -> Result<bool, Fault> {
        self.reader.read.fill(0);
        self.reader.picks.clear();
        let is_round = !self.player.play(&mut self.reader, observer)?.void;
        self.reader.tape.rows.iter_mut().zip(&self.reader.read).for_each(|(words, &read)| words.truncate(read));
        Ok(is_round)
    }

    /// Plays this tape. Returns `false` if it fails the mode's `given`.
    pub fn replay(&mut self, tape: Tape, observer: &mut impl Observer) -> Result<bool, Fault> {
        self.reader.tape = tape;
        self.play(observer)
    }

    /// Plays a fresh natural round, trying until the mode's `given` is met. Each try gets its own observer, and the
    /// last of those is returned.
    pub fn record<O: Observer>(&mut self, observer: impl Fn() -> O) -> Result<O, Fault> {
        self.reader.tape.fixed.clear();
        for _ in 0..MOST_TRIES {
            let Tape { rows, fixed } = &mut self.reader.tape;
            rows.iter_mut().enumerate().for_each(|(row, words)| words.truncate(fixed.get(row).copied().unwrap_or(0)));
            let mut observer = observer();
            if self.play(&mut observer)? {
                return Ok(observer);
            } else if self.setup.control.is_cancelled() {
                return Err(Diagnostic::error(None, "interrupted").into());
            }
        }
        Err(Diagnostic::error(
            self.setup.mode.span,
            "this mode's `given` held in none of the millions of spins that were tried",
        )
        .into())
    }
}
