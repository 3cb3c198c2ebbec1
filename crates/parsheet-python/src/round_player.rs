//! The round player, with a Python function as its source of random numbers.

use crate::python_error;
use parsheet::{Error, GameState, PlayedRound};
use pyo3::prelude::*;

/// A round's JSON, and its exact win as text.
type Round = (String, String);

#[pyclass(frozen, module = "parsheet._native")]
pub struct RoundPlayer(pub parsheet::RoundPlayer);

fn to_python(played: Result<PlayedRound, Error>) -> PyResult<Round> {
    played.map(|round| (round.to_json(), round.win().to_string())).map_err(python_error)
}

/// Plays with `random` as the source. An exception that it raises ends the round, and is raised again.
fn drawing_from(
    random: &Bound<PyAny>,
    play: impl FnOnce(&mut dyn FnMut(u64) -> u64) -> Result<PlayedRound, Error>,
) -> PyResult<Round> {
    let mut raised = None;
    let played = play(&mut |bound| {
        random.call1((bound,)).and_then(|number| number.extract()).unwrap_or_else(|error| {
            raised = Some(error);
            // The player asks for no more numbers once one is out of range.
            bound
        })
    });
    raised.map_or_else(|| to_python(played), Err)
}

#[pymethods]
impl RoundPlayer {
    fn play(&self, mode: &str, state: &str, random: &Bound<PyAny>) -> PyResult<Round> {
        let state = GameState::from_json(state).map_err(python_error)?;
        drawing_from(random, |random| self.0.play(mode, &state, random))
    }

    fn play_picks(&self, mode: &str, picks: Vec<u32>, random: &Bound<PyAny>) -> PyResult<Round> {
        drawing_from(random, |random| self.0.play_picks(mode, &picks, random))
    }

    fn resume(&self, round: &str, option: &str, random: &Bound<PyAny>) -> PyResult<Round> {
        drawing_from(random, |random| self.0.resume(round, option, random))
    }

    fn replay(&self, round: &str) -> PyResult<Round> {
        to_python(self.0.replay(round))
    }
}
