//! Finding every figure in a result, so that none can be left out of a check.

use serde_json::Value;

/// The keys of these maps are names from the model.
const MAPS_BY_NAME: [&str; 13] = [
    "outcomes",
    "modes",
    "simulation",
    "prices",
    "sessions",
    "volatility",
    "stages",
    "labels",
    "wins",
    "jackpots",
    "strategies",
    "waits",
    "strategy_edges",
];

/// A figure in the JSON of a result, with the keys that lead to it.
pub struct JsonFigure<'a> {
    pub path: Vec<String>,
    pub figure: &'a Value,
    /// The object that holds the figure, such as a row of a table.
    pub row: &'a Value,
}

impl JsonFigure<'_> {
    pub fn keys(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }

    pub fn is_simulated(&self) -> bool {
        self.figure["method"] == "simulated"
    }

    pub fn value(&self) -> f64 {
        self.figure["value"].as_f64().unwrap_or(f64::INFINITY)
    }

    pub fn error(&self) -> f64 {
        self.figure["std_error"].as_f64().or(self.figure["error_bound"].as_f64()).unwrap_or(0.0)
    }

    /// Returns a name that is the same for the same figure in any result, even if its table has other rows there.
    pub fn name(&self) -> String {
        let in_table = self.path.len() > 1 && self.path[self.path.len() - 2].parse::<usize>().is_ok();
        let row_keys = ["symbol", "count", "from", "to", "level", "state", "rounds"];
        let of_row: Vec<String> = row_keys.iter().filter_map(|key| self.row.get(key)).map(Value::to_string).collect();
        let mut path = self.path.clone();
        if in_table && !of_row.is_empty() {
            path[self.path.len() - 2] = of_row.join(" ");
        }
        path.join(".")
    }

    /// Returns the figure's keys without the names and numbers among them, as in `modes.stages.rtp`.
    pub fn kind(&self) -> String {
        let (mut kept, mut keys) = (Vec::new(), self.keys().into_iter());
        while let Some(key) = keys.next() {
            if MAPS_BY_NAME.contains(&key) {
                keys.next();
            }
            kept.extend(key.parse::<usize>().is_err().then_some(key));
        }
        kept.join(".")
    }
}

/// Returns the JSON pointer of these keys.
pub(crate) fn pointer(keys: &[&str]) -> String {
    keys.iter().map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1"))).collect()
}

/// Lists the figures of a result in the order of its JSON. A figure is any object whose `method` is a string.
pub fn figures_in(result: &Value) -> Vec<JsonFigure<'_>> {
    let mut all = Vec::new();
    let mut waiting = vec![JsonFigure { path: Vec::new(), figure: result, row: result }];
    while let Some(found) = waiting.pop() {
        let parts: Vec<(String, &Value)> = match found.figure {
            Value::Object(parts) if parts.get("method").is_some_and(Value::is_string) => {
                all.push(found);
                continue;
            }
            Value::Object(parts) => parts.iter().map(|(key, part)| (key.clone(), part)).collect(),
            Value::Array(rows) => rows.iter().enumerate().map(|(at, row)| (at.to_string(), row)).collect(),
            _ => Vec::new(),
        };
        for (key, figure) in parts.into_iter().rev() {
            waiting.push(JsonFigure { path: [&found.path[..], &[key]].concat(), figure, row: found.figure });
        }
    }
    all
}
