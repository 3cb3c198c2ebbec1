//! Playing a game's rounds one at a time, as a game server does.

use crate::error::{IntoError, require};
use crate::{Error, Game, Number, Options};
use parsheet_handover::{NamedState, Server};
use parsheet_load::Model;
use serde_json::{Value, json};

/// Plays rounds by the same plain rules that `verify` checks against, with random numbers that the caller supplies.
///
/// It keeps nothing between calls, so one player serves any number of threads and users.
///
/// ```
/// use parsheet::{Game, GameState, Options};
///
/// let game = Game::from_yaml("{format: 1, name: Dice, game: dice, sides: 100, return: 99%, under: 50}")?;
/// let player = game.round_player(&Options::new())?;
/// let round = player.play("base", &GameState::default(), |bound| 17 % bound)?;
/// assert_eq!(round.win(), "1.98".parse()?);
/// assert_eq!(player.replay(&round.to_json())?.win(), round.win());
/// # Ok::<(), parsheet::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RoundPlayer {
    server: Server,
    model: Model,
}

/// What a game keeps between rounds: its `state` and its pots. The default is a reset.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GameState(NamedState);

/// A round that is over, or that waits for a [`Decision`].
#[derive(Clone, Debug)]
pub struct PlayedRound {
    json: Value,
    win: Number,
    decision: Option<Decision>,
}

/// A choice that the player has yet to make.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// The choice's name in the model.
    pub choice: String,
    /// The options by their names. A cell is `reel,row`, and a reel or a win is its number.
    pub options: Vec<String>,
}

impl Game {
    /// Returns a player of this game's rounds, with the variant and the parameters of the options.
    pub fn round_player(&self, options: &Options) -> Result<RoundPlayer, Error> {
        self.run(options, |engines, _| {
            Ok(RoundPlayer { server: Server::new(engines.model.clone())?, model: engines.model.clone() })
        })
    }
}

impl RoundPlayer {
    /// Starts a round of a mode, and plays it to its end or to its first decision.
    ///
    /// `random` is given a bound, and must return each whole number from 0 up to but not including it with the same chance.
    pub fn play(
        &self,
        mode: &str,
        state: &GameState,
        mut random: impl FnMut(u64) -> u64,
    ) -> Result<PlayedRound, Error> {
        require(
            state.0.is_empty() || self.model.slot().is_some_and(|slot| slot.state.len() + slot.jackpots.len() > 0),
            "this game keeps no state between rounds",
        )?;
        self.serve(&json!({"mode": mode, "state": state.0, "win": 0}).to_string(), None, Some(&mut random))
    }

    /// Starts a round of an instant game in which the player has made these picks: their numbers in keno, or the tiles that
    /// they turn in mines or a tower, counted from 1. Tiles after the one that ends the round are left out.
    pub fn play_picks(
        &self,
        mode: &str,
        picks: &[u32],
        mut random: impl FnMut(u64) -> u64,
    ) -> Result<PlayedRound, Error> {
        self.serve(
            &self.server.line_of_picks(mode, picks).map_err(|fault| self.error(*fault))?,
            None,
            Some(&mut random),
        )
    }

    /// Takes one option of the decision that a round waits for, and plays on. `round` is that round's JSON, so it may have
    /// been stored in the meantime.
    pub fn resume(&self, round: &str, option: &str, mut random: impl FnMut(u64) -> u64) -> Result<PlayedRound, Error> {
        self.serve(round, Some(option), Some(&mut random))
    }

    /// Plays a round again from its JSON, or from a line of a log. Nothing is drawn, so too few choices are an error.
    pub fn replay(&self, round: &str) -> Result<PlayedRound, Error> {
        self.serve(round, None, None)
    }

    fn error(&self, mistake: parsheet_model::Diagnostic) -> Error {
        self.model.spec.mistake(mistake).into_error()
    }

    fn serve(
        &self,
        line: &str,
        option: Option<&str>,
        random: Option<&mut dyn FnMut(u64) -> u64>,
    ) -> Result<PlayedRound, Error> {
        let served = self.server.play(line, option, random).map_err(|fault| self.error(*fault))?;
        let (json, win) = (json!(served), Number(served.exact_win));
        Ok(PlayedRound {
            json,
            win,
            decision: served.pending.map(|pending| Decision { choice: pending.choice, options: pending.options }),
        })
    }
}

impl PlayedRound {
    /// Returns what the round is paid, in bets, after the cap and any rounding. It is 0 until the round is over.
    pub fn win(&self) -> Number {
        self.win
    }

    /// Returns the decision that the round waits for, or `None` if it is over.
    pub fn decision(&self) -> Option<&Decision> {
        self.decision.as_ref()
    }

    /// Returns what the next round starts from, or `None` until this one is over.
    pub fn state_after(&self) -> Option<GameState> {
        self.decision
            .is_none()
            .then(|| GameState(serde_json::from_value(self.json["state_after"].clone()).unwrap_or_default()))
    }

    /// Returns the round as one line of JSON, as a vector has it: its `choices`, and its events under `steps`. Once the round
    /// is over, the line can go in a log for [`Game::verify`].
    pub fn to_json(&self) -> String {
        self.json.to_string()
    }
}

impl GameState {
    /// Reads a state from its JSON. A name that is left out starts from its reset.
    pub fn from_json(json: &str) -> Result<GameState, Error> {
        serde_json::from_str(json).map(GameState).map_err(|error| Error::new(format!("this is not a state: {error}")))
    }

    /// Returns each variable and each `pot(Name)` with its value, as a JSON object.
    pub fn to_json(&self) -> String {
        json!(self.0).to_string()
    }
}
