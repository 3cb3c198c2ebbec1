//! Results as people read them.
//!
//! `pages` turns a result into a [`Document`] of tables and charts, and `render` turns that into text, a page or a
//! workbook. So every output shows the same figures, and only the renderers need to know how to keep text as text.
//! `audit` adds the workbook's sheets of formulas.

mod audit;
mod document;
mod files;
mod number;
pub mod pages;
mod render;

pub use document::Document;
pub use files::{slug, write_sheet};
pub use render::csv::strips_as_csv;
pub use render::html::mistake_as_html;
