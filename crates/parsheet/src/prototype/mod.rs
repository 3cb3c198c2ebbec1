//! The playable prototype of a game, which the workbench shows and `share` writes as one file.
//!
//! The page has no rules. It gets a `description` of what to draw, and the round player's steps for every round. Its
//! code is in this crate's folder `page`.

pub(crate) mod description;
pub(crate) mod jumps;
pub(crate) mod page;
mod share;
