//! What has changed between two models, and between their figures.

use parsheet_analysis::{Analysis, Identity};
use parsheet_load::{Difference, Model};
use parsheet_stats::Figure;
use serde::Serialize;
use serde_json::Value;

/// The differences between two models, and between their figures.
#[derive(Clone, Debug, Serialize)]
pub struct Diff {
    /// The identity of the later model.
    #[serde(flatten)]
    pub identity: Identity,
    pub changes: Vec<Difference>,
    pub figures: Vec<FigureChange>,
    pub before: Analysis,
    pub after: Analysis,
}

/// A figure that differs between two analyses, or that only one of them has.
#[derive(Clone, Debug, Serialize)]
pub struct FigureChange {
    /// The figure's keys under `modes`. A row of a table is given by its name.
    pub keys: Vec<String>,
    pub before: Option<Figure>,
    pub after: Option<Figure>,
}

/// Reads a figure back from its JSON. Returns `None` for any other value.
fn as_figure(json: &Value) -> Option<Figure> {
    let (value, error) =
        (json["value"].as_f64().unwrap_or(f64::INFINITY), |key: &str| json[key].as_f64().unwrap_or(0.0));
    Some(match json.get("method")?.as_str()? {
        "simulated" => Figure::simulated(value, error("std_error")),
        _ => Figure::within(value, error("error_bound")),
    })
}

/// Collects every figure under `json` by its keys. `keys` holds the path to `json` itself.
fn gather(json: &Value, keys: &mut Vec<String>, found: &mut indexmap::IndexMap<Vec<String>, Figure>) {
    let row_name = |(place, row): (usize, &Value)| {
        let parts = ["symbol", "count", "from", "to", "level", "state"].iter().filter_map(|key| row.get(key));
        let number = |part: &Value| part.as_f64().map_or(part.to_string(), |number| number.to_string());
        let parts: Vec<String> = parts.map(|part| part.as_str().map_or_else(|| number(part), String::from)).collect();
        match &parts[..] {
            [] => place.to_string(),
            [from, to] if row.get("from").is_some() => {
                if to == "null" {
                    format!("{from} or more")
                } else {
                    format!("{from} to {to}")
                }
            }
            _ => parts.join(" "),
        }
    };
    let parts: Vec<(String, &Value)> = match (json, as_figure(json)) {
        (_, Some(figure)) => return drop(found.insert(keys.clone(), figure)),
        (Value::Object(parts), _) => parts.iter().map(|(key, part)| (key.clone(), part)).collect(),
        (Value::Array(rows), _) => rows.iter().enumerate().map(row_name).zip(rows).collect(),
        _ => Vec::new(),
    };
    for (key, part) in parts {
        keys.push(key);
        gather(part, keys, found);
        keys.pop();
    }
}

impl Diff {
    /// Compares two models and their analyses. Simulated figures count as changed only beyond three standard errors,
    /// and derived ones only beyond their error bounds.
    pub fn new([old, new]: [&Model; 2], before: Analysis, after: Analysis) -> Diff {
        let [was, is] = [&before, &after].map(|analysis| {
            let mut found = Default::default();
            gather(&serde_json::to_value(&analysis.modes).unwrap_or_default(), &mut Vec::new(), &mut found);
            found
        });
        let differ = |one: &Figure, other: &Figure| {
            let noise = if one.is_simulated() || other.is_simulated() {
                3.0 * one.error().hypot(other.error())
            } else {
                one.error() + other.error()
            };
            one.value != other.value
                && (one.value - other.value).abs() > noise + 1e-9 * one.value.abs().min(other.value.abs())
        };
        let keys = was.keys().chain(is.keys().filter(|keys| !was.contains_key(*keys)));
        let figures = keys.map(|keys| FigureChange {
            keys: keys.clone(),
            before: was.get(keys).cloned(),
            after: is.get(keys).cloned(),
        });
        let figures = figures.filter(|change| {
            change.before.as_ref().zip(change.after.as_ref()).is_none_or(|(one, other)| differ(one, other))
        });
        Diff {
            identity: after.identity.clone(),
            changes: old.changes_to(new),
            figures: figures.collect(),
            before,
            after,
        }
    }
}
