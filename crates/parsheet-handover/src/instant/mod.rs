//! Single rounds of an instant game.
//!
//! A round is played from its given choices, and whatever isn't given is drawn (`dealer.rs`). No search is needed for a
//! rare round, since the choices that lead to each outcome can be written down (`cases.rs`).

mod cases;
mod dealer;
mod rounds;

pub(crate) use cases::{Case, Variety};

use crate::frequencies::Frequencies;
use crate::given::Given;
use crate::trace::{Step, Trace};
use dealer::LoggedDealer;
use parsheet_analysis::{Engines, Stream};
use parsheet_model::{Fault, Instant, InstantName};
use parsheet_play::instant::InstantPlayer;
use parsheet_play::simulate::{Control, Run};
use parsheet_play::{Rng, Uniform};

/// One mode of an instant game, ready to be played a round at a time.
pub(crate) struct InstantSetup<'a> {
    pub game: &'a Instant,
    pub mode: usize,
    pub name: &'a str,
    run: Run,
    pub control: Control,
}

impl<'a> InstantSetup<'a> {
    /// Returns `None` for a slot, and for a folder of outcomes, which has no rules to play by.
    pub fn of(engines: &Engines<'a>, mode: usize) -> Option<InstantSetup<'a>> {
        let game = engines.model.instant().filter(|game| game.name != InstantName::Outcomes)?;
        let (run, control) = engines.run(mode, Stream::SingleRounds, &format!("rounds of {}", engines.name(mode)), 0);
        Some(InstantSetup { game, mode, name: engines.name(mode), run, control })
    }

    /// Sets up a mode whose rounds take their draws from elsewhere.
    pub fn plain(game: &'a Instant, mode: usize) -> InstantSetup<'a> {
        InstantSetup { game, mode, name: &game.modes[mode].0, run: Run::new(0, 0, 0), control: Control::default() }
    }

    /// Returns a generator. Generators that differ in their purpose are independent.
    pub fn rng(&self, purpose: u64) -> Rng {
        Rng::new(self.run.seed, self.run.stream, purpose)
    }

    pub fn player(&self) -> InstantPlayer<'a> {
        InstantPlayer::new(self.game, self.mode)
    }

    /// Plays a round with the choices that are given, and draws the others.
    pub fn play(
        &self,
        player: &mut InstantPlayer,
        given: &mut Given,
        random: &mut dyn Uniform,
    ) -> Result<Trace<'a>, Fault> {
        self.play_counting(player, given, random, None)
    }

    /// Does what [`InstantSetup::play`] does, and counts the given draws in `frequencies`.
    pub fn play_counting(
        &self,
        player: &mut InstantPlayer,
        given: &mut Given,
        random: &mut dyn Uniform,
        frequencies: Option<&mut Frequencies>,
    ) -> Result<Trace<'a>, Fault> {
        let mut dealer = LoggedDealer { given, random, frequencies, choices: Default::default(), steps: Vec::new() };
        let ticks = player.play(&mut dealer)?;
        Ok(Trace {
            mode: self.name,
            win: ticks as f64 / player.ticks_per_bet as f64,
            capped: Some(ticks) == player.cap,
            choices: dealer.choices,
            steps: dealer.steps.into_iter().map(Step::Instant).collect(),
            ..Trace::default()
        })
    }
}
