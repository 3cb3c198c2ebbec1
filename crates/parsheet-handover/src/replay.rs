//! Plays a round from its given choices, in a slot or in an instant game.

use crate::choices::Pick;
use crate::frequencies::Frequencies;
use crate::given::Given;
use crate::instant::InstantSetup;
use crate::logged_chance::LoggedChance;
use crate::mode_setup::ModeSetup;
use crate::trace::Trace;
use parsheet_model::Fault;
use parsheet_play::instant::InstantPlayer;
use parsheet_play::{Carried, Player};

/// One mode of either kind of game.
pub(crate) enum Setup<'a> {
    Slot(Box<ModeSetup<'a>>),
    Instant(InstantSetup<'a>),
}

/// A mode with its player.
pub(crate) enum Replayer<'s, 'a> {
    Slot(&'s ModeSetup<'a>, Box<Player<'s>>),
    Instant(&'s InstantSetup<'a>, InstantPlayer<'a>),
}

/// A round that has been played from its given choices.
pub(crate) struct Replayed<'a> {
    /// In bets.
    pub win: f64,
    /// Whether its first spin fails the mode's `given`.
    pub is_void: bool,
    /// What is left of the choices, and what was wrong with them.
    pub given: Given,
    /// What it leaves for the next round.
    pub carried: Carried,
    pub round: Untraced<'a>,
}

/// What is needed to show a round. A slot's steps are written down only when they are asked for.
pub(crate) enum Untraced<'a> {
    Picks(Vec<Pick>),
    Traced(Box<Trace<'a>>),
}

impl<'s, 'a> Replayer<'s, 'a> {
    pub fn new(setup: &'s Setup<'a>) -> Replayer<'s, 'a> {
        match setup {
            Setup::Slot(setup) => Replayer::Slot(setup, setup.player().into()),
            Setup::Instant(setup) => Replayer::Instant(setup, setup.player()),
        }
    }

    /// Makes the next rounds start from this state.
    pub fn start_from(&mut self, start: &Carried) {
        if let Replayer::Slot(_, player) = self {
            player.start_from(start);
        }
    }

    /// Plays a round, and counts its given choices in `frequencies`. What isn't given is drawn, and differs with the number
    /// of the `filling`.
    pub fn replay(
        &mut self,
        mut given: Given,
        first_stop: u64,
        filling: u64,
        frequencies: Option<&mut Frequencies>,
    ) -> Result<Replayed<'a>, Fault> {
        match self {
            Replayer::Slot(setup, player) => {
                let mut rng = setup.rng(4, filling);
                let mut chance = LoggedChance::new(setup, given, first_stop, &mut rng);
                chance.frequencies = frequencies;
                let round = player.play(&mut chance, &mut ())?;
                let (win, is_void, round) = (setup.win(round), round.void, Untraced::Picks(chance.picks));
                Ok(Replayed { win, is_void, given: chance.given, carried: player.carried(), round })
            }
            Replayer::Instant(setup, player) => {
                let round = setup.play_counting(player, &mut given, &mut setup.rng(filling), frequencies)?;
                Ok(Replayed {
                    win: round.win,
                    is_void: false,
                    given,
                    carried: Carried::default(),
                    round: Untraced::Traced(round.into()),
                })
            }
        }
    }

    pub fn trace(&mut self, round: Untraced<'a>) -> Result<Trace<'a>, Fault> {
        match (self, round) {
            (_, Untraced::Traced(round)) => Ok(*round),
            (Replayer::Slot(setup, player), Untraced::Picks(picks)) => setup.trace(player, &picks),
            (Replayer::Instant(..), Untraced::Picks(_)) => unreachable!("only a slot's round has picks"),
        }
    }
}
