//! A document in each of its forms.

mod axis;
pub(crate) mod chart;
pub(crate) mod csv;
mod formulas;
pub(crate) mod html;
pub(crate) mod png;
mod text;
pub(crate) mod xlsx;
