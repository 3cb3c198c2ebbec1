//! Parses the formulas of rules, and checks their types.

mod functions;
mod parse;
mod symbols;

pub(crate) use parse::{Names, Type, Vars, parse};
