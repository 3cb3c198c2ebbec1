//! Natural rounds one after another, as a player meets them: each starts from the state that the last one left.

use crate::given::Given;
use crate::instant::InstantSetup;
use crate::mode_setup::{ModeSetup, set_up_mode};
use crate::state::{self, NamedState};
use crate::tape::Recorder;
use crate::trace::Trace;
use parsheet_analysis::{Engines, usage};
use parsheet_model::Fault;

/// The purpose of the generators, which sets these rounds apart from those of a search.
const PURPOSE: u64 = 77;

/// Plays rounds from this state by the model's strategy, and hands each to `wants_more` until that returns `false`.
pub fn play_in_sequence(
    engines: &Engines,
    mode: usize,
    state: &NamedState,
    mut wants_more: impl FnMut(Trace) -> bool,
) -> Result<(), Fault> {
    if let Some(setup) = InstantSetup::of(engines, mode) {
        let (mut player, mut rng) = (setup.player(), setup.rng(PURPOSE));
        while wants_more(setup.play(&mut player, &mut Given::default(), &mut rng)?) {}
        return Ok(());
    }
    let mut setup = ModeSetup { shows_variables: true, ..set_up_mode(engines, mode, "played")? };
    state::apply(setup.slot, state, &mut setup.start).map_err(|(cause, help)| usage(cause, help))?;
    for number in 0.. {
        let mut recorder = Recorder::new(&setup, setup.rng(PURPOSE, number));
        recorder.record(|| ())?;
        let mut player = setup.player();
        let (round, carried) = (setup.trace(&mut player, recorder.picks())?, player.carried());
        if !wants_more(round) {
            break;
        }
        setup.start = carried;
    }
    Ok(())
}
