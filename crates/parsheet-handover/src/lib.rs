//! Hands a game over to its server, and checks the server against the model.
//!
//! Most of it deals with single rounds, by the plain rules. A round is fixed by its list of picks (`choices.rs`), from
//! which `trace.rs` plays it again step by step. To find a rare round, `find.rs` changes the random words behind the
//! picks (`tape.rs`), guided by how near each round comes (`nearness.rs`). `rare_rounds.rs` draws many such rounds, with their chance.
//!
//! Such rounds are shown by [`play_rounds`], listed by [`vectors()`] and written as tables by [`export()`]. In the other
//! direction, [`verify()`] replays a server's log, and [`monitor()`] tests the wins of live play.
//!
//! Instant games need no search, and their rounds are in `instant`.
//!
//! Start reading at `mode_setup.rs`, and go on to `trace.rs`.

mod choices;
mod condition;
mod export;
mod find;
mod frequencies;
mod given;
mod instant;
mod log;
mod logged_chance;
mod logged_rounds;
mod mode_setup;
mod monitor;
mod nearness;
mod rare_rounds;
mod replay;
mod resolved;
mod sequence;
mod serve;
mod state;
mod tape;
mod trace;
mod vectors;
mod verify;

pub use export::{Export, ExportTerms, ExportedMode, export};
pub use find::{HowFound, PlayedRounds, RoundRequest, play_rounds};
pub use frequencies::{FrequencyTests, TableTest};
pub use monitor::{LiveRecord, Monitoring, monitor};
pub use resolved::{ResolvedExport, export_json};
pub use sequence::play_in_sequence;
pub use serve::{Pending, ServedRound, Server};
pub use state::NamedState;
pub use trace::{BoardChange, InstantStep, Step, Trace, TraceCell};
pub use vectors::{Vectors, vectors};
pub use verify::{LogTerms, Verification, verify};
