//! Lays each kind of table out as rows of cells under a header, in a form that the import reads without doubt.

use crate::read::Node;
use parsheet_model::Ratio;

/// The cells of a sheet. The first row is its header.
pub(super) type Rows = Vec<Vec<String>>;

/// The kinds of table, in the order of their sheets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Parameters,
    Pays,
    InstantPays,
    Strips,
    Weights,
    Lines,
}

impl Kind {
    pub fn title(self) -> &'static str {
        match self {
            Kind::Parameters => "Parameters",
            Kind::Pays | Kind::InstantPays => "Pays",
            Kind::Strips => "Strips",
            Kind::Weights => "Table",
            Kind::Lines => "Lines",
        }
    }

    /// Returns the keys that say how to read such a sheet, whatever is later typed into it. Each starts with a comma.
    pub fn keys(self, rows: &Rows) -> &'static str {
        match self {
            Kind::Strips if rows[0].iter().any(|title| title == "Weight") => ", weights: true",
            Kind::Weights => ", totals: false",
            _ => "",
        }
    }
}

/// Returns the rows of a table, or `None` if a sheet can't hold it.
pub(super) fn of(kind: Kind, table: &Node) -> Option<Rows> {
    match kind {
        Kind::Parameters => {
            let row = |(name, value): &(Node, Node)| Some(vec![text(name)?, text(value)?]);
            headed(["Parameter", "Value"], table.entries()?.iter().map(row))
        }
        Kind::Pays => pays(table),
        Kind::InstantPays => instant_pays(table),
        Kind::Strips => strips(table),
        Kind::Weights => weights(table),
        Kind::Lines => {
            let lines = table.items()?;
            let reels = (1..=lines.first()?.items()?.len()).map(|reel| format!("Reel {reel}"));
            let row = |(line, at): (&Node, u32)| {
                [Some(at.to_string())].into_iter().chain(line.items()?.iter().map(number)).collect()
            };
            headed(["Line".into()].into_iter().chain(reels), lines.iter().zip(1..).map(row))
        }
    }
}

fn text(node: &Node) -> Option<String> {
    node.text().map(String::from)
}

/// Returns a literal number. A cell of a table can't hold an expression.
fn number(node: &Node) -> Option<String> {
    text(node).filter(|text| Ratio::parse(text).is_some())
}

fn headed(
    header: impl IntoIterator<Item = impl Into<String>>,
    rows: impl Iterator<Item = Option<Vec<String>>>,
) -> Option<Rows> {
    [Some(header.into_iter().map(Into::into).collect())].into_iter().chain(rows).collect()
}

/// Gives each count a column, unless a symbol then skips one. In that case each pay has a row.
fn pays(table: &Node) -> Option<Rows> {
    let steps = |(symbol, steps): &(Node, Node)| {
        let step = |(count, pay): &(Node, Node)| count.text()?.parse::<u32>().ok().zip(number(pay));
        text(symbol).zip(steps.entries()?.iter().map(step).collect::<Option<std::collections::BTreeMap<_, _>>>())
    };
    let symbols = table.entries()?.iter().map(steps).collect::<Option<Vec<_>>>()?;
    let counts: std::collections::BTreeSet<u32> = symbols.iter().flat_map(|(_, steps)| steps.keys().copied()).collect();
    let skips = |steps: &std::collections::BTreeMap<u32, String>| {
        let ends = steps.keys().next().zip(steps.keys().next_back());
        ends.is_some_and(|(&least, &most)| counts.range(least..=most).count() > steps.len())
    };
    if symbols.iter().any(|(_, steps)| skips(steps)) {
        let rows = symbols.iter().flat_map(|(symbol, steps)| {
            steps.iter().map(|(count, pay)| Some(vec![symbol.clone(), count.to_string(), pay.clone()]))
        });
        return headed(["Symbol", "Count", "Pay"], rows);
    }
    let rows = symbols.iter().map(|(symbol, steps)| {
        Some(
            [symbol.clone()]
                .into_iter()
                .chain(counts.iter().map(|count| steps.get(count).cloned().unwrap_or_default()))
                .collect(),
        )
    });
    headed(["Symbol".into()].into_iter().chain(counts.iter().map(|count| format!("From {count}"))), rows)
}

/// Adds a row for each list or number under `node`, as its keys and its pays.
fn add_settings(node: &Node, keys: &[String], rows: &mut Vec<(Vec<String>, Vec<String>)>) -> Option<()> {
    if let Some(entries) = node.entries() {
        return entries.iter().try_for_each(|(key, below)| add_settings(below, &[keys, &[text(key)?]].concat(), rows));
    }
    rows.push((
        keys.into(),
        node.items().unwrap_or(std::slice::from_ref(node)).iter().map(number).collect::<Option<_>>()?,
    ));
    Some(())
}

fn instant_pays(table: &Node) -> Option<Rows> {
    let mut rows = Vec::new();
    add_settings(table, &[], &mut rows)?;
    let mut first = table;
    while let Some(entries) = first.entries() {
        first = &entries.first()?.1;
    }
    let (depth, most) = (rows.first()?.0.len(), rows.iter().map(|row| row.1.len()).max()?);
    let last: Vec<String> = match first.items() {
        Some(_) => (1..=most).map(|at| format!("Pay {at}")).collect(),
        None => vec!["Prize".into(), "Count".into()],
    };
    let settings = (1..=(depth + most).checked_sub(last.len())?).map(|level| format!("Setting {level}"));
    headed(
        settings.chain(last),
        rows.into_iter().map(|(keys, pays)| (keys.len() == depth).then(|| [keys, pays].concat())),
    )
}

fn strips(table: &Node) -> Option<Rows> {
    let (reels, mut columns) = (table.items()?, Vec::<Vec<String>>::new());
    let is_weighted = reels.iter().any(|reel| reel.get("weights").is_some());
    for (reel, at) in reels.iter().zip(1..) {
        let strip = reel.get("strip").unwrap_or(reel);
        let words: Vec<&str> = match strip.items() {
            Some(items) => items.iter().map(Node::text).collect::<Option<_>>()?,
            None => strip.text()?.split_whitespace().collect(),
        };
        let stack = |word: &str| {
            let stack = word.rsplit_once('*').and_then(|(symbol, height)| Some((symbol, height.parse().ok()?)));
            let (symbol, height) = stack.unwrap_or((word, 1));
            vec![symbol.to_owned(); height]
        };
        let stops: Vec<String> = words.into_iter().flat_map(stack).collect();
        let weights = match reel.get("weights") {
            Some(weights) => weights.items()?.iter().map(number).collect::<Option<_>>()?,
            None => vec!["1".to_owned(); stops.len()],
        };
        columns.push([vec![format!("Reel {at}")], stops].concat());
        columns.extend(is_weighted.then(|| [vec!["Weight".into()], weights].concat()));
    }
    let row = |at: usize| columns.iter().map(|column| column.get(at).cloned().unwrap_or_default()).collect();
    Some((0..columns.iter().map(Vec::len).max()?).map(row).collect())
}

fn weights(table: &Node) -> Option<Rows> {
    let entries = table.entries()?;
    if entries.iter().all(|(_, weight)| weight.entries().is_none()) {
        let title = if entries.iter().all(|(key, _)| number(key).is_some()) { "Value" } else { "Entry" };
        return headed([title, "Weight"], entries.iter().map(|(key, weight)| Some(vec![text(key)?, number(weight)?])));
    }
    let row = |(key, entry): &(Node, Node)| match entry.entries() {
        Some(_) => Some(vec![text(key)?, number(entry.get("value")?)?, number(entry.get("weight")?)?]),
        None => Some(vec![String::new(), number(key)?, number(entry)?]),
    };
    headed(["Label", "Value", "Weight"], entries.iter().map(row))
}
