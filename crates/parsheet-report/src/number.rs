//! Numbers as text. A figure with an error is shown with no more digits than the error justifies.

use parsheet_stats::{Figure, Method};

pub(crate) const LEGEND: &str = "A figure without ± is exact. “± e” is simulated, with its standard error; “[± e]” is bounded, and proven to lie within e. An error is in its figure's unit.";

/// How a number is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Style {
    /// A share as a percentage, with this many decimal places.
    Percent(usize),
    /// A number with this many decimal places.
    Fixed(usize),
    /// A difference of two shares, in percentage points.
    Points,
    /// A chance, or a mean per round, as "1 in N".
    OneIn,
    /// A number to about six significant digits, without trailing zeros.
    Plain,
}

pub(crate) fn method_name(method: Method) -> &'static str {
    match method {
        Method::Exact => "exact",
        Method::Bounded => "bounded",
        _ => "simulated",
    }
}

/// Formats a number with this many decimal places, and with commas between its thousands.
pub(crate) fn grouped(value: f64, places: usize) -> String {
    let text = format!("{:.places$}", value.abs());
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    let sign = if value < 0.0 && text.contains(|digit| ('1'..='9').contains(&digit)) { "−" } else { "" };
    format!("{sign}{}{fraction}", groups.join(","))
}

/// Returns the number of decimal places that shows `digits` significant digits.
fn places_for(value: f64, digits: i32) -> usize {
    if value == 0.0 { 0 } else { (digits - 1 - value.abs().log10().floor() as i32).max(0) as usize }
}

/// Formats a number in [`Style::Plain`], with an exponent if it is very small or very large.
pub(crate) fn plain(value: f64) -> String {
    if value != 0.0 && !(1e-6..1e15).contains(&value.abs()) {
        return format!("{value:.3e}");
    }
    let text = grouped(value, places_for(value, 6).max(2));
    text.trim_end_matches('0').trim_end_matches('.').into()
}

/// Formats a number to four significant digits, but with all of its whole ones.
pub(crate) fn significant(value: f64) -> String {
    let unit = 10f64.powi(places_for(value, 4).min(300) as i32);
    plain((value * unit).round() / unit)
}

/// Formats a small error to one significant digit.
fn small(error: f64) -> String {
    if error < 1e-4 { format!("{error:.0e}") } else { grouped(error, places_for(error, 1)) }
}

/// Returns the text of a figure's value, and that of its error or of a remark such as "seldom seen" if it needs one.
pub(crate) fn show(figure: &Figure, style: Style) -> (String, Option<String>) {
    let (mut value, mut error, is_exact) = (figure.value, figure.error(), figure.method == Method::Exact);
    let mark = |error: String| match figure.method {
        Method::Exact => None,
        Method::Bounded => Some(format!("[± {error}]")),
        _ => Some(format!("± {error}")),
    };
    if figure.is_cut_off {
        return (format!("over {}", show(&Figure::exact(value), style).0), None);
    } else if value.is_infinite() {
        return ("unbounded".into(), None);
    } else if figure.is_simulated() && value == 0.0 && matches!(style, Style::OneIn | Style::Percent(_)) {
        return ("none".into(), Some("seen".into()));
    }
    let (prefix, suffix, most_places) = match style {
        Style::OneIn if value == 1.0 && is_exact => return ("always".into(), None),
        Style::OneIn if value <= error && !figure.is_simulated() => {
            return if is_exact {
                ("never".into(), None)
            } else {
                (format!("under {:.0e}", value + error), Some("[bound]".into()))
            };
        }
        Style::OneIn if figure.is_simulated() && error > 0.9 * value && value < 0.5 => {
            return (format!("1 in {}", grouped(1.0 / value, 0)), Some("seldom seen".into()));
        }
        Style::Percent(_) if !is_exact && !figure.is_simulated() && value.abs() <= error && value + error < 1e-6 => {
            return (format!("under {:.0e}%", 100.0 * (value + error) * 1.5), Some("[bound]".into()));
        }
        Style::OneIn if value <= 1.0 => {
            (value, error) = (1.0 / value, error / value / value);
            ("1 in ", "", places_for(value, 4).min(2))
        }
        Style::OneIn => ("", " each", 3),
        Style::Percent(places) => ("", "%", places),
        Style::Points => (if value >= 0.000_05 { "+" } else { "" }, " pt", 2),
        Style::Fixed(places) => ("", "", places),
        Style::Plain => ("", "", places_for(value, 6).max(2)),
    };
    if matches!(style, Style::Percent(_) | Style::Points) {
        (value, error) = (100.0 * value, 100.0 * error);
    }
    let places = if error > 0.0 { places_for(error, 2).min(most_places) } else { most_places };
    let is_tiny = value != 0.0 && value.abs() < 10f64.powi(-(most_places as i32)) && matches!(style, Style::Percent(_));
    let (digits, error) = if is_tiny || value.abs() >= 1e15 {
        (format!("{value:.*e}", if error > 0.01 * value.abs() { 1 } else { 2 }), format!("{error:.0e}"))
    } else if error == 0.0 {
        (if style == Style::Plain { plain(value) } else { grouped(value, places) }, "0".into())
    } else {
        // An error of 100 or more makes the last whole digits meaningless too, so they are rounded away.
        let unit = 10f64.powi((error.log10().floor() as i32 - 1).max(0));
        let shown = if error < 0.5 * 10f64.powi(-(places as i32)) { small(error) } else { grouped(error, places) };
        let rounded = |number: f64| grouped((number / unit).round() * unit, 0);
        if unit > 1.0 { (rounded(value), rounded(error)) } else { (grouped(value, places), shown) }
    };
    (
        format!("{prefix}{digits}{suffix}"),
        if figure.is_simulated() && figure.error() == 0.0 { Some("seen".into()) } else { mark(error) },
    )
}
