//! The kinds of round that a prototype can jump to, and finding one of each.

use parsheet_analysis::{Engines, usage};
use parsheet_handover::{HowFound, NamedState, RoundRequest, Step, Trace, play_in_sequence, play_rounds};
use parsheet_model::{Fault, InstantKind};
use serde::Serialize;
use serde_json::{Value, json};

/// A big win is so many times the cost of its round.
const BIG_WIN: f64 = 50.0;
const BIG_WIN_OF_BUY: f64 = 5.0;
/// In a game that keeps a state, so many rounds are played in sequence before a round is searched for from a reset.
const ROUNDS_IN_SEQUENCE: u32 = 20_000;

#[derive(Serialize)]
pub struct Jump {
    pub title: String,
    /// The kind of round, in the words of `play --find`.
    pub condition: String,
    #[serde(skip)]
    kind: Kind,
}

enum Kind {
    Stage(String),
    Label(String),
    WinOver(f64),
    Cap,
}

impl Kind {
    fn condition(&self) -> String {
        match self {
            Kind::Stage(name) => format!("visits({name}) >= 1"),
            Kind::Label(name) => format!("hits({name}) >= 1"),
            Kind::WinOver(bets) => format!("win > {bets}"),
            Kind::Cap => "cap".into(),
        }
    }

    fn is_of(&self, round: &Trace) -> bool {
        let mut steps = round.steps.iter();
        match self {
            Kind::Stage(name) => steps.any(|step| matches!(step, Step::Visit { stage, .. } if stage == name)),
            Kind::Label(name) => {
                steps.any(|step| matches!(step, Step::Pay { labels, .. } if labels.contains(&&**name)))
            }
            Kind::WinOver(bets) => round.win > *bets,
            Kind::Cap => round.capped,
        }
    }
}

/// Lists a mode's features and labelled pays, a big win, and its cap.
pub fn jumps(engines: &Engines, mode: usize) -> Vec<Jump> {
    let (model, mut jumps) = (engines.model, Vec::new());
    let mut add = |title: &str, kind: Kind| jumps.push(Jump { title: title.into(), condition: kind.condition(), kind });
    if let Some(slot) = model.slot_of(mode) {
        let own = &slot.modes[mode];
        let is_feature = |&id: &usize| {
            own.entries.entries.iter().all(|entry| entry.stage != id) && slot.stages[id].jackpot.is_none()
        };
        for stage in slot.stages_of(own).into_iter().filter(is_feature).map(|id| &slot.stages[id].name) {
            add(model.names.stage(stage), Kind::Stage(stage.clone()));
        }
        slot.labels.iter().for_each(|label| add(label, Kind::Label(label.clone())));
    }
    let (cost, cap) = (engines.cost(mode).to_f64(), model.slot_of(mode).map_or(model.max_win(), |slot| slot.max_win));
    let big = match model.instant().map(|game| &game.kind) {
        Some(InstantKind::Draws(draws)) => draws[mode].pays.iter().max().map(|top| BIG_WIN.min(top.to_f64() / 2.0)),
        Some(_) => None,
        None => Some(cost * if engines.is_bought(mode) { BIG_WIN_OF_BUY } else { BIG_WIN }),
    };
    match big.filter(|&big| cap.is_none_or(|cap| big < cap.to_f64())) {
        Some(big) => add("Big win", Kind::WinOver(big)),
        None => add("A win", Kind::WinOver(0.0)),
    }
    cap.into_iter().for_each(|_| add("Max win", Kind::Cap));
    jumps
}

/// Returns a round for the jump that has this condition, with whether it had to be searched for. Returns `None` if none
/// was found.
pub fn find(engines: &Engines, mode: usize, condition: &str) -> Result<Option<Value>, Fault> {
    let jump = jumps(engines, mode).into_iter().find(|jump| jump.condition == condition);
    let jump = jump.ok_or_else(|| usage("this mode has no such kind of round", "choose one that the page offers"))?;
    let (mut found, mut played) = (None, 0);
    if engines.carries_state(mode) {
        play_in_sequence(engines, mode, &NamedState::new(), |round| {
            found = jump.kind.is_of(&round).then(|| json!({"round": round, "searched": false}));
            played += 1;
            found.is_none() && played < ROUNDS_IN_SEQUENCE
        })?;
    }
    if found.is_some() {
        return Ok(found);
    }
    let request = RoundRequest { count: 1, condition: Some(jump.condition), stops: Vec::new(), shows_variables: true };
    let found = play_rounds(engines, mode, &request)?;
    Ok(found.rounds.first().map(|round| json!({"round": round, "searched": found.found[0] == HowFound::BySearch})))
}
