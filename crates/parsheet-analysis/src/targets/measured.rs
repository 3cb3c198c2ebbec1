//! A figure as a target is tested against it.

use parsheet_stats::Figure;

/// A named figure, with the least and the most that its true value may be.
pub(super) struct Measured {
    pub name: String,
    pub figure: Option<Figure>,
    pub span: (f64, f64),
}

impl Measured {
    /// A simulated figure counts as known to within so many `errors`.
    pub fn of(name: impl Into<String>, figure: Option<Figure>, errors: f64) -> Measured {
        let span = |figure: &Figure| {
            let error = figure.error() * if figure.is_simulated() { errors } else { 1.0 };
            (if figure.is_cut_off { figure.value } else { figure.value - error }, figure.value + error)
        };
        Measured { name: name.into(), span: figure.as_ref().map_or((f64::NEG_INFINITY, f64::INFINITY), span), figure }
    }
}
