//! Serves the rounds that the page plays.

use crate::prototype::jumps::find;
use crate::{Error, Game, Options};
use parsheet_handover::{NamedState, Server, play_in_sequence};
use parsheet_play::Rng;
use serde::Deserialize;
use serde_json::{Value, json};

/// Autoplay gets so many rounds at a time, or fewer if they have this many steps.
const BATCH_ROUNDS: usize = 50;
const BATCH_STEPS: usize = 5_000;

#[derive(Deserialize)]
pub struct Request {
    mode: String,
    #[serde(flatten)]
    wanted: Wanted,
}

#[derive(Deserialize)]
#[serde(tag = "wanted", rename_all = "snake_case")]
enum Wanted {
    /// One round, up to the player's first decision. `picks` are those of an instant game, if the player made any.
    Round { state: NamedState, picks: Vec<u32> },
    /// The rest of a round after a decision.
    Decision { round: Value, option: String },
    /// Rounds in sequence, whose decisions the strategy makes.
    Batch { state: NamedState },
    /// A round that meets a condition.
    Found { condition: String },
}

pub fn random() -> Result<u64, Error> {
    getrandom::u64().map_err(|error| Error::new(format!("the system gives no random numbers: {error}")))
}

pub fn serve(game: &Game, options: Options, Request { mode, wanted }: Request) -> Result<Value, Error> {
    let seed = random()?;
    game.run_one(&options.mode(&mode).seed(seed), |engines, index| {
        let play = |line: &dyn Fn(&Server) -> Result<String, parsheet_model::Fault>, option: Option<&str>| {
            let (mut server, mut rng) = (Server::new(engines.model.clone())?, Rng::new(seed, 0, 0));
            server.shows_variables = true;
            Ok(json!(server.play(&line(&server)?, option, Some(&mut |bound| rng.below(bound)))?))
        };
        match wanted {
            Wanted::Round { picks, .. } if !picks.is_empty() => {
                play(&|server| server.line_of_picks(&mode, &picks), None)
            }
            Wanted::Round { state, .. } => {
                play(&|_| Ok(json!({"mode": mode, "state": state, "win": 0}).to_string()), None)
            }
            Wanted::Decision { round, option } => play(&|_| Ok(round.to_string()), Some(&option)),
            Wanted::Batch { state } => {
                let (mut rounds, mut steps) = (Vec::new(), 0);
                play_in_sequence(engines, index, &state, |round| {
                    steps += round.steps.len();
                    rounds.push(json!(round));
                    rounds.len() < BATCH_ROUNDS && steps < BATCH_STEPS
                })?;
                Ok(rounds.into())
            }
            Wanted::Found { condition } => Ok(find(engines, index, &condition)?.into()),
        }
    })
}
