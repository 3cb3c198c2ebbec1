//! A document in each of its forms.

mod axis;
pub(crate) mod chart;
pub(crate) mod html;
mod text;
pub(crate) mod xlsx;
