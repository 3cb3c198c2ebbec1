//! The renderers, which turn a document into terminal text, HTML, a workbook, SVG and PNG.

mod axis;
pub(crate) mod chart;
pub(crate) mod csv;
mod formulas;
pub(crate) mod html;
pub(crate) mod png;
mod readouts;
mod sheet_format;
mod text;
pub(crate) mod xlsx;
