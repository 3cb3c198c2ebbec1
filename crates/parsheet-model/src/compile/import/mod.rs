//! Tables as people keep them, in files or pasted, turned into the lists and maps that a model could have written out.
//!
//! Nothing is guessed where two readings would give different games. That is a mistake, which names the key that settles it.

mod counts;
mod formulas;
mod left_out;
mod lines;
mod numbers;
mod pays;
mod ranges;
mod repeats;
mod sheet;
mod strips;
mod titles;
mod totals;
mod weights;

pub use left_out::{LeftOutRow, TableNotes, TableWarning};

use super::overrides::{PATCH, lay_over};
use super::reader::{Fields, Reader, all};
use crate::read::{Node, NodeKind, Source, TABLE_KEYS};
use crate::{Diagnostic, Span, Spec};
use left_out::Usage;
use numbers::is_number;
use sheet::{Cell, Range, Row, Sheet};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

const KEYS: &[&str] = &["sheet", "range", "encoding", "delimiter", "decimal", "header", PATCH];

/// What a table holds.
#[derive(Clone, Copy)]
enum Contents {
    Strips { reels: usize, order_matters: bool },
    Lines { reels: usize },
    Pays,
    Weights,
}

/// One table, while it is read.
struct Table<'a> {
    reader: &'a Reader,
    contents: Contents,
    /// Where the model names it.
    span: Span,
    /// The cells within its range.
    sheet: Sheet,
    /// All the cells of its file.
    whole: &'a Sheet,
    range: Option<Range>,
    names: &'a Names,
    fields: &'a Fields<'a>,
    decimal: Option<char>,
    header: Option<bool>,
    usage: RefCell<Usage>,
}

/// The model's symbols and groups.
struct Names {
    exact: HashSet<String>,
    /// How many of those are symbols.
    symbols: usize,
    /// `None` where several fold alike.
    folded: HashMap<String, Option<String>>,
}

/// Without what a spreadsheet or a typist changes: case, kinds of space, how accents are composed, and a `.0`.
fn folded(text: &str) -> String {
    let words = || text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().nfc().collect();
    numbers::whole(text).map_or_else(words, |number| number.to_string())
}

impl Names {
    fn of(root: &Node) -> Names {
        let symbols = root.get("symbols").and_then(Node::items).unwrap_or_default().iter();
        let groups = root.get("groups").and_then(Node::entries).unwrap_or_default().iter().map(|(name, _)| name);
        let exact: HashSet<String> = symbols.clone().chain(groups).filter_map(Node::text).map(String::from).collect();
        let mut by_fold = HashMap::new();
        for name in &exact {
            by_fold.entry(folded(name)).and_modify(|other| *other = None).or_insert(Some(name.clone()));
        }
        Names { exact, symbols: symbols.len(), folded: by_fold }
    }

    fn has(&self, cell: &Cell) -> bool {
        !cell.is_blank() && (self.exact.contains(&cell.text) || self.folded.contains_key(&folded(&cell.text)))
    }

    /// Whether it is one slip of the keys away from a name.
    fn is_near(&self, cell: &Cell) -> bool {
        let is_word = (2..20).contains(&cell.text.len()) && !cell.text.contains(' ') && !is_number(cell);
        is_word && self.exact.iter().any(|name| name.len() < 20 && strsim::damerau_levenshtein(name, &cell.text) < 2)
    }

    /// As the model spells it. Anything else stays as it is, for the compiler to report.
    fn node(&self, cell: &Cell) -> Node {
        let name = self.exact.get(&cell.text).or_else(|| self.folded.get(&folded(&cell.text))?.as_ref());
        Node::from_text(name.unwrap_or(&cell.text), cell.span)
    }

    /// Whether most of these cells name symbols, from the first that does.
    fn fill<'a>(&self, cells: impl Iterator<Item = &'a Cell>) -> bool {
        let named: Vec<bool> =
            cells.filter(|cell| !cell.is_blank()).map(|cell| self.has(cell)).skip_while(|is| !is).collect();
        !named.is_empty() && 2 * named.iter().filter(|&&is| is).count() >= named.len()
    }
}

fn list(items: Vec<Node>, span: Span) -> Node {
    Node { kind: NodeKind::List(items), span }
}

fn map(entries: Vec<(Node, Node)>, span: Span) -> Node {
    Node { kind: NodeKind::Map(entries), span }
}

impl Table<'_> {
    fn read(&self) -> Option<Node> {
        match self.contents {
            Contents::Strips { reels, order_matters } => self.strips(reels, order_matters),
            Contents::Lines { reels } => self.lines(reels),
            Contents::Pays => self.pays(),
            Contents::Weights => self.weights(),
        }
    }

    /// What the table would be made of if its cells were these; `None` if that would be a mistake.
    fn usage_with(&self, sheet: Sheet) -> Option<Usage> {
        let mut reader = Reader::default();
        reader.parameters.clone_from(&self.reader.parameters);
        let other = Table { reader: &reader, sheet, usage: RefCell::default(), ..*self };
        other.read()?;
        let usage = other.usage.into_inner();
        (reader.into_mistakes().is_empty() && !usage.has_unknown_symbol).then_some(usage)
    }

    fn doubt<T>(&self, span: Span, cause: impl Into<String>, keys: &str) -> Option<T> {
        let help = format!("settle it with {keys}, written beside the path as in `{{file: …, range: B2:F60}}`");
        self.reader.report(Diagnostic::error(span, cause).help(help))
    }

    /// A header, and the rows from the first that has so many numbers to the last, without the rows and columns that are empty there.
    fn body<'s>(&self, sheet: &'s Sheet, numbers: usize) -> Option<(Option<Row<'s>>, Vec<Row<'s>>)> {
        let is_data = |row: &Vec<Cell>| row.iter().filter(|cell| is_number(cell)).count() >= numbers;
        let is_filled = |row: &&Vec<Cell>| row.iter().any(|cell| !cell.is_blank());
        let Some((first, last)) = sheet.rows.iter().position(is_data).zip(sheet.rows.iter().rposition(is_data)) else {
            return Some((None, Vec::new()));
        };
        // A row that touches those, and has some number, is one of them with a slip.
        let has_number = |row: &&Vec<Cell>| row.iter().any(is_number);
        let first = first - sheet.rows[..first].iter().rev().take_while(has_number).count();
        let last = last + sheet.rows[last + 1..].iter().take_while(|row| is_filled(row)).count();
        let rows = || sheet.rows[first..=last].iter().filter(is_filled);
        let used: Vec<usize> = (0..sheet.width()).filter(|&column| rows().any(|row| !row[column].is_blank())).collect();
        let header: Option<Vec<&Cell>> =
            sheet.rows[..first].last().map(|row| used.iter().map(|&column| &row[column]).collect());
        if let Some(broken) = header.iter().flatten().find(|cell| cell.is_broken()) {
            return self.reader.error(broken.span, format!("`{}` is not a number", broken.text));
        }
        Some((header, rows().map(|row| used.iter().map(|&column| &row[column]).collect()).collect()))
    }

    /// Whether the key, which may be `columns` or `rows`, says rows.
    fn in_rows(&self, key: &str) -> Option<Option<bool>> {
        self.fields.optional(key, |node| self.reader.choice(node, "layout", &[("columns", false), ("rows", true)]))
    }
}

/// The reels of the first such stage that has a grid of its own, or else the model's.
fn reels_of(reader: &Reader, root: &Node, such: impl Fn(&Node) -> bool) -> Option<usize> {
    let mut stages = root.get("stages").and_then(Node::entries).unwrap_or_default().iter().map(|(_, stage)| stage);
    let grid = stages.find(|stage| such(stage)).and_then(|stage| stage.get("grid")).or(root.get("grid"));
    let reels = grid
        .and_then(|grid| grid.get("reels"))
        .or_else(|| reader.error(root.span, "a slot needs a `grid` with `reels`"))?;
    reader.whole(reels, "`reels`", 1..=crate::limits::REELS as u32).map(|reels| reels as usize)
}

/// Whether the order of a strip's stops can show: on a second row, or in a cascade.
fn shows_order(root: &Node) -> bool {
    let stages = root.get("stages").and_then(Node::entries).unwrap_or_default().iter().map(|(_, stage)| stage);
    let has_more_rows = |rows: &Node| {
        rows.items().unwrap_or(std::slice::from_ref(rows)).iter().any(|height| height.text() != Some("1"))
    };
    let shows = |owner: &Node| {
        owner.get("cascade").is_some() || owner.get("grid").and_then(|grid| grid.get("rows")).is_some_and(has_more_rows)
    };
    stages.chain([root]).any(shows)
}

impl Reader {
    /// Writes out every table that is imported, and notes its keys in `imported`. What `check` says of it goes into `notes`.
    pub fn import_tables(
        &self,
        spec: &Spec,
        root: &mut Node,
        imported: &mut Vec<(&'static str, String)>,
        mut notes: Option<&mut TableNotes>,
    ) -> Option<()> {
        let (context, names) = (root.clone(), Names::of(root));
        let sets = context.get("reels").and_then(Node::entries).unwrap_or_default();
        let is_set = |node: &Node| node.text().is_some() && sets.iter().any(|(name, _)| name.text() == node.text());
        let mut is_sound = true;
        for (section, key) in [("reels", "strips"), ("wins", "pays"), ("wins", "lines"), ("tables", "table")] {
            let Some(Node { kind: NodeKind::Map(entries), .. }) = root.get_mut(section) else { continue };
            for (name, entry) in entries {
                let (name, is_nested) =
                    (name.text().unwrap_or_default(), section != "tables" && entry.get(key).is_some());
                let node = if is_nested { entry.get_mut(key) } else { Some(entry).filter(|_| section != "wins") };
                let Some(node) =
                    node.filter(|node| node.is_imported() && !(is_nested && key == "strips" && is_set(node)))
                else {
                    continue;
                };
                let contents = match key {
                    "strips" => reels_of(self, &context, |stage| super::slot::may_spin(&context, stage, name))
                        .map(|reels| Contents::Strips { reels, order_matters: shows_order(&context) }),
                    "lines" => reels_of(self, &context, |stage| super::slot::pays_by(stage, name))
                        .map(|reels| Contents::Lines { reels }),
                    "pays" => Some(Contents::Pays),
                    _ => Some(Contents::Weights),
                };
                let read = contents.and_then(|contents| {
                    self.import(spec, node, &names, contents, |table| {
                        if let Some(notes) = &mut notes {
                            notes.add(table, spec, node, name);
                        }
                    })
                });
                is_sound &= read.map(|read| *node = read).is_some();
                imported.push((key, name.into()));
            }
        }
        is_sound.then_some(())
    }

    fn import(
        &self,
        spec: &Spec,
        node: &Node,
        names: &Names,
        contents: Contents,
        once_read: impl FnOnce(&Table),
    ) -> Option<Node> {
        let keys = match contents {
            Contents::Strips { .. } => strips::KEYS,
            Contents::Lines { .. } => lines::KEYS,
            Contents::Pays => pays::KEYS,
            Contents::Weights => weights::KEYS,
        };
        let no_keys = map(Vec::new(), node.span);
        let fields = self.fields(
            if node.text().is_some() { &no_keys } else { node },
            "a table's source",
            &[&TABLE_KEYS, KEYS, keys].concat(),
        )?;
        let marks = [("comma", b','), ("semicolon", b';'), ("tab", b'\t'), ("space", b' '), ("bar", b'|')];
        let delimiter = fields.optional("delimiter", |mark| self.choice(mark, "delimiter", &marks))?;
        let decimal =
            fields.optional("decimal", |mark| self.choice(mark, "decimal mark", &[("point", '.'), ("comma", ',')]));
        let header = fields.optional("header", |flag| self.flag(flag));
        let mut facts = None;
        let (sheet, span) = match Source::of(node) {
            Some((source, span)) => {
                fields.refuse("text", "doesn't go with `file`");
                if let Some(sheet) = fields.get("sheet") {
                    let cause = format!("`{}` is not a workbook, so it has no sheets", source.path);
                    self.require(spec.sheets.contains_key(&source), sheet.span, cause)?;
                }
                let file = spec
                    .sheets
                    .get(&source)
                    .cloned()
                    .or_else(|| self.error(span, format!("unknown reel set `{}`", source.path)))?;
                let file = file.map_or_else(|unreadable| self.report(unreadable), Some)?;
                facts = spec.sheet_facts.get(&file);
                (
                    Sheet::parse(
                        file,
                        spec.sources.text(file),
                        if source.is_workbook() { Some(b',') } else { delimiter },
                    ),
                    span,
                )
            }
            None => {
                let text = fields.get("text").unwrap_or(node);
                (
                    Sheet::parse(0, self.text(text, "pasted text")?, delimiter)
                        .map(|sheet| placed(sheet, text.span, spec)),
                    text.span,
                )
            }
        };
        let whole = sheet.map_or_else(|cause| self.error(span, format!("cannot read this table: {cause}")), Some)?;
        let range = fields.optional("range", |range| {
            range.text().and_then(Range::parse).or_else(|| self.expected(range, "a range such as `B3:F60`"))
        })?;
        let sheet = range.map_or_else(|| whole.clone(), |range| whole.cropped(range));
        self.require(sheet.cells().any(|cell| !cell.is_blank()), span, "this table is empty")?;
        let (fields, whole, decimal, header, usage) = (&fields, &whole, decimal?, header?, RefCell::default());
        let source = Table { reader: self, contents, span, sheet, whole, range, names, fields, decimal, header, usage };
        let read = source.read();
        source.refuse_uncalculated(facts.map(|facts| &**facts), read.is_some())?;
        let mut table = read?;
        once_read(&source);
        node.get(PATCH)
            .and_then(Node::items)
            .unwrap_or_default()
            .iter()
            .for_each(|patch| lay_over(&mut table, patch, &[]));
        Some(table)
    }
}

/// Pasted text has lost its indentation, so each cell is looked for in the model.
fn placed(mut sheet: Sheet, start: Span, spec: &Spec) -> Sheet {
    let mut from = Span { end: start.start, ..start };
    for cell in sheet.rows.iter_mut().flatten() {
        from = spec.sources.find_after(from, &cell.text).unwrap_or(Span { start: from.end, ..from });
        cell.span = from;
    }
    sheet
}
