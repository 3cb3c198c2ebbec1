//! From a model's files to a game that the engines can trust.
//!
//! [`Spec`] holds the files as they were read, with their places. [`compile`] checks all of it without further I/O,
//! so that the engines never meet a name that isn't declared or a row that isn't there.

mod compile;
mod diagnostic;
mod expr;
pub mod limits;
mod ratio;
mod read;
mod slot;
mod table;

pub use compile::compile;
pub use diagnostic::{Diagnostic, Fault, Mistakes, Severity, Sources, Span, did_you_mean};
pub use expr::{Arithmetic, Comparison, Expr, Formula, Scope};
pub use ratio::Ratio;
pub use read::Spec;
pub use slot::*;
pub use table::{Steps, Table, Weights};

/// A compiled model.
#[derive(Clone, Debug)]
pub struct Model {
    pub name: String,
    pub game: Game,
    /// Kept so that it can be compiled again with changes, and so that late mistakes can show their place.
    pub spec: Spec,
}

#[derive(Clone, Debug)]
pub enum Game {
    Slot(Box<Slot>),
}

impl Model {
    /// Compiles a model that names no other file.
    pub fn from_text(text: &str) -> Result<Model, Mistakes> {
        compile(&Spec::from_text("model.yaml", text, None)?)
    }

    pub fn slot(&self) -> Option<&Slot> {
        match &self.game {
            Game::Slot(slot) => Some(slot),
        }
    }
}
