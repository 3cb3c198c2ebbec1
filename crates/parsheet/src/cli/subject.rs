//! The arguments that most commands share: the model, the mode and the rounds.

use super::values::count;
use crate::Options;
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct Subject {
    /// The model: a YAML file
    pub model: PathBuf,
    /// Just this mode [default: every mode]
    #[arg(long)]
    mode: Option<String>,
    /// Rounds to play of each mode that is simulated, as in 1e9
    #[arg(long, value_name = "N", value_parser = count)]
    rounds: Option<u64>,
}

impl Subject {
    pub fn apply(&self, options: Options) -> Options {
        let options = self.rounds.into_iter().fold(options, Options::rounds);
        self.mode.as_deref().into_iter().fold(options, Options::mode)
    }
}
