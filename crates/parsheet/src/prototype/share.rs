//! The command `share`, which writes a prototype as one HTML file.

use super::description::describe;
use super::jumps::{find, jumps};
use super::page;
use crate::error::require;
use crate::{Answer, Error, Game, Options};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};
use parsheet_analysis::{Engines, Stream, usage};
use parsheet_handover::{NamedState, play_in_sequence};
use parsheet_load::{Draft, unwritable};
use parsheet_model::Fault;
use serde::Serialize;
use serde_json::{Map, Value, json};
use std::io::Write;
use std::path::Path;

/// By default the modes share so many rounds and so many bytes of steps, which a phone unpacks in a moment.
const USUAL_ROUNDS: u64 = 20_000;
const USUAL_BYTES: usize = 40 << 20;
/// Each mode of a large family still gets so many rounds.
const FEWEST_ROUNDS: u64 = 500;
/// No mode's steps may take more bytes than this, or a browser might not hold them.
const MOST_BYTES: usize = 200 << 20;

/// What a file holds of one mode.
#[derive(Serialize)]
struct Held {
    rounds: u64,
    /// What those rounds paid, over what they cost.
    rtp_of_rounds: f64,
    /// The titles of the chosen rounds.
    chosen: Vec<String>,
}

/// Plays a mode's run, and returns it with its rounds as lines of JSON. Without `rounds`, it gets these shares of the usual rounds and bytes.
fn run_of(
    engines: &Engines,
    mode: usize,
    rounds: Option<u64>,
    [of_rounds, of_bytes]: [f64; 2],
) -> Result<(Held, Vec<u8>), Fault> {
    let wanted = rounds.unwrap_or(FEWEST_ROUNDS.max((USUAL_ROUNDS as f64 * of_rounds) as u64));
    let most_bytes = if rounds.is_some() { MOST_BYTES } else { (USUAL_BYTES as f64 * of_bytes) as usize };
    let (_, control) = engines.run(mode, Stream::SingleRounds, &format!("rounds of {}", engines.name(mode)), 0);
    let (mut lines, mut played, mut staked, mut won) = (Vec::new(), 0, 0.0, 0.0);
    play_in_sequence(engines, mode, &NamedState::new(), |mut round| {
        round.choices.clear();
        serde_json::to_writer(&mut lines, &round).expect("a round has only text as keys");
        lines.push(b'\n');
        played += 1;
        staked += engines.cost(mode).to_f64() + round.staked.unwrap_or(0.0);
        won += round.win;
        control.report(played, wanted);
        played < wanted && lines.len() < most_bytes && !control.is_cancelled()
    })?;
    if rounds.is_some() && lines.len() >= most_bytes {
        let message = format!("a page can hold only {played} rounds of mode `{}`", engines.name(mode));
        return Err(usage(message, "ask for fewer, or leave out `--rounds`"));
    }
    Ok((Held { rounds: played, rtp_of_rounds: won / staked, chosen: Vec::new() }, lines))
}

/// Returns the page, in which each module is found by its name and each mode's run is packed.
fn page_of(data: &Value) -> String {
    let as_url = |(name, code): (&str, &str)| {
        let code = BASE64_STANDARD.encode(code.replace("from \"./", "from \"page/"));
        (format!("page/{name}"), Value::from(format!("data:text/javascript;base64,{code}")))
    };
    let modules = json!({"imports": Map::from_iter(page::PLAYER.map(as_url))});
    let data = page::inside_script(data);
    page::html(
        "",
        &format!(
            r#"<script type="application/json" id="data">{data}</script><script type="importmap">{modules}</script><script type="module">import "page/shared.js";</script>"#
        ),
    )
}

impl Game {
    /// Writes one HTML file in which the game can be played offline. Each mode gets a run of real rounds at their true odds,
    /// and a few chosen ones that are marked as such. An interrupted run writes nothing.
    pub fn share(&self, out: impl AsRef<Path>, options: &Options) -> Result<Answer, Error> {
        let out = out.as_ref();
        require(
            !self.path.is_dir(),
            "a folder of outcomes has no rounds to show; share the model that it was exported from",
        )?;
        self.run(options, |engines, modes| {
            self.model.spec.refuse_own_files(&self.path, out)?;
            let (mut draft, game) = (Draft::new(out)?, describe(engines, modes, &self.path)?);
            let (mut runs, mut summary, mut lines) = (Vec::new(), Map::new(), Vec::new());
            // A bought round is long, and few of them are played in a sitting.
            let weight = |mode: usize| if engines.is_bought(mode) { 0.25 } else { 1.0 };
            let weights: f64 = modes.iter().map(|&mode| weight(mode)).sum();
            for &mode in modes.iter().take_while(|_| !engines.settings.control.is_cancelled()) {
                let (mut held, rounds) =
                    run_of(engines, mode, options.rounds, [weight(mode) / weights, 1.0 / modes.len() as f64])?;
                let (mut packer, mut chosen) = (GzEncoder::new(Vec::new(), Compression::new(4)), Map::new());
                let packed =
                    packer.write_all(&rounds).and_then(|()| packer.finish()).map_err(|error| unwritable(out, error))?;
                for jump in jumps(engines, mode) {
                    if let Some(round) = find(engines, mode, &jump.condition)? {
                        chosen.insert(jump.condition, round);
                        held.chosen.push(jump.title);
                    }
                }
                let name = engines.name(mode);
                lines.push(format!(
                    "{}: {} rounds, which happen to return {:.1}%. Chosen rounds: {}.",
                    engines.model.names.mode(name),
                    held.rounds,
                    100.0 * held.rtp_of_rounds,
                    if held.chosen.is_empty() { "none".into() } else { held.chosen.join(", ") }
                ));
                runs.push(
                    json!({"mode": name, "held": held, "rounds": BASE64_STANDARD.encode(packed), "chosen": chosen}),
                );
                summary.insert(name.into(), json!(held));
            }
            let identity = engines.identity();
            if !identity.interrupted {
                let page = page_of(&json!({"identity": identity, "game": game, "runs": runs}));
                draft.append(page.as_bytes()).and_then(|()| draft.publish())?;
                lines.push(format!("\nWrote {}, of {:.1} MB.", out.display(), page.len() as f64 / 1e6));
            }
            let mut result = json!(identity);
            result["modes"] = summary.into();
            Ok(Answer::of_text(&result, lines.join("\n"), true))
        })
    }
}
