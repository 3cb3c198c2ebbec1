//! A run on disk. A checkpoint and a shard are the same kind of file, and later releases must go on reading it.

use crate::engines::usage;
use parsheet_estimate::Group;
use parsheet_load::Draft;
use parsheet_model::Fault;
use parsheet_play::simulate::Tally;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use std::io::Read;
use std::path::Path;
use std::time::Duration;

const FORMAT: u32 = 1;
/// A checkpoint is saved about this often.
pub(super) const SAVE_EVERY: Duration = Duration::from_secs(2);
const MOST_BYTES: u64 = 256 << 20;

/// Everything that decides which rounds are played.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct RunTerms {
    /// The random stream. A change to the draws, the batches or the names of the streams makes a new one.
    pub stream_version: u32,
    /// For a run of `analyze`, the effort of the exact engine, which decides what is sampled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub analyze: Option<f64>,
    pub model_hash: String,
    pub variant: Option<String>,
    /// The model's parameters by name, with their values written as exact fractions.
    pub parameters: Vec<(String, String)>,
    pub strategy: Option<String>,
    pub seed: u64,
    pub modes: Vec<String>,
    pub rounds: u64,
    pub precision: Option<f64>,
    /// The number of this shard, from 1, and the number of shards.
    pub shard: (u32, u32),
}

/// How far one mode has come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct ModeProgress {
    /// The rounds of the whole run, which a precision may raise.
    pub goal: u64,
    pub next_batch: u64,
    pub tally: Option<Tally>,
    /// The groups of an estimate, which stand in place of a tally. The goal is then in batches of each group.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
}

/// The contents of a checkpoint or a shard, with one part for each mode.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SavedRun {
    pub terms: RunTerms,
    pub parts: Vec<ModeProgress>,
}

/// The outer object of the file, which holds the format's version, a checksum and the run.
#[derive(Serialize, Deserialize)]
struct Envelope {
    parsheet_run: u32,
    sha256: String,
    run: Box<RawValue>,
}

fn checksum(run: &RawValue) -> String {
    Sha256::digest(run.get()).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl SavedRun {
    pub fn write(&self, path: &Path) -> Result<(), Fault> {
        let run = serde_json::value::to_raw_value(self).expect("a run has only numbers and texts");
        let envelope = Envelope { parsheet_run: FORMAT, sha256: checksum(&run), run };
        Draft::of(path, &serde_json::to_vec(&envelope).expect("and so has its envelope"))?.publish()
    }

    pub fn read(path: &Path) -> Result<SavedRun, Fault> {
        let refuse = |cause: &str| usage(format!("{} {cause}", path.display()), "it has been left as it is");
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
        read.map_err(|error| refuse(&format!("cannot be read: {error}")))?;
        let envelope: Envelope =
            serde_json::from_slice(&bytes).map_err(|_| refuse("is not a whole checkpoint or shard"))?;
        if envelope.parsheet_run != FORMAT {
            return Err(refuse("was written by a later version of parsheet"));
        }
        let saved = serde_json::from_str::<SavedRun>(envelope.run.get()).ok();
        let is_sound = |saved: &SavedRun| {
            let (shard, shards) = saved.terms.shard;
            checksum(&envelope.run) == envelope.sha256
                && saved.parts.len() == saved.terms.modes.len()
                && (1..=shards).contains(&shard)
        };
        saved.filter(is_sound).ok_or_else(|| refuse("has been damaged or edited"))
    }
}

impl RunTerms {
    /// Describes the first term that differs from `wanted`, if any does.
    pub fn difference(&self, wanted: &RunTerms) -> Option<String> {
        fn shown(value: &impl Serialize) -> String {
            serde_json::to_string(value).unwrap_or_default().replace('"', "").replace("null", "none")
        }
        macro_rules! first_of {
            ($($field:ident: $words:literal),*) => {
                $(if self.$field != wanted.$field {
                    return Some(format!("{} {}, and not {}", $words, shown(&self.$field), shown(&wanted.$field)));
                })*
            };
        }
        if self.analyze.is_some() != wanted.analyze.is_some() {
            return Some(format!("been made by `{}`", if self.analyze.is_some() { "analyze" } else { "simulate" }));
        }
        first_of!(
            stream_version: "stream version", analyze: "effort", model_hash: "another model, of hash", variant: "variant", parameters: "parameters",
            strategy: "strategy", seed: "seed", modes: "modes", rounds: "rounds", precision: "precision", shard: "shard"
        );
        None
    }
}
