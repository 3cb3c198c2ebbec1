//! A number from a result, with its method and its error.

use serde::Deserialize;

/// A number from a result, with its method and its error.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "WrittenFigure")]
#[non_exhaustive]
pub struct Figure {
    /// The number itself. It is infinite if the quantity is unbounded.
    pub value: f64,
    /// How the value was obtained.
    pub method: Method,
    /// The proven bound of a bounded figure, or the standard error of a simulated one. It is 0 for an exact figure, and
    /// otherwise infinite if `over` is true.
    pub error: f64,
    /// Whether the calculation stopped at a horizon, so that the figure is known only to be over `value`.
    pub over: bool,
}

/// How a figure was obtained.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// The figure involves no sampling, and its relative error is at most 1e-9.
    Exact,
    /// The figure involves no sampling, and has a proven bound on its error.
    Bounded,
    /// The figure rests on sampling, and has a standard error.
    Simulated,
}

/// A figure as the JSON has it, where `null` stands for an infinite number.
#[derive(Deserialize)]
struct WrittenFigure {
    value: Option<f64>,
    method: Method,
    #[serde(alias = "std_error")]
    error_bound: Option<f64>,
    #[serde(default)]
    over: bool,
}

impl From<WrittenFigure> for Figure {
    fn from(WrittenFigure { value, method, error_bound, over }: WrittenFigure) -> Figure {
        let error = if method == Method::Exact { 0.0 } else { error_bound.unwrap_or(f64::INFINITY) };
        Figure { value: value.unwrap_or(f64::INFINITY), method, error, over }
    }
}
