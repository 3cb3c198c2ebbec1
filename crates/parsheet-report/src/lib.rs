//! Turns the result of a command into what people read: terminal text, an HTML page, a workbook and charts.
//!
//! - `pages` turns a result into a [`Document`] of tables and charts.
//! - `audit` adds the sheets of live formulas to a PAR sheet's document.
//! - `render` turns a document into each output, with `number` formatting the figures.
//! - `files` writes the outputs to a folder.
//!
//! So every output shows the same figures, and only the renderers need to escape a user's text. Start reading at
//! `document.rs`, and then `pages/sheet.rs`, which lays out the PAR sheet.

mod audit;
mod document;
mod files;
mod number;
pub mod pages;
mod render;

pub use document::Document;
pub use files::{slug, write_sheet};
pub use render::csv::strips_as_csv;
