//! Imports tables from files or pasted text, as the lists and maps that a model could have written out.
//!
//! Start at `import_tables`. `sheet` splits the text into cells, and `strips`, `lines`, `pays`, `weights`,
//! `parameters` and `instant_pays` each read one kind of table.
//!
//! Nothing is guessed where two readings would give different games. Such a table is a mistake, and the message names
//! the key that chooses a reading.

mod counts;
mod formulas;
mod instant_pays;
mod left_out;
mod lines;
mod number_cells;
mod numbers;
mod parameters;
mod pays;
mod ranges;
mod repeats;
mod sheet;
mod strips;
mod titles;
mod totals;
mod usage;
mod weights;

use super::reader::{Fields, NodeReader, PATCH, all};
pub use left_out::{LeftOutRow, TableNotes};
use usage::CellUsage;
pub use usage::TableWarning;

use super::overrides::lay_over;
use crate::Spec;
use crate::read::{Node, NodeKind, Source, TABLE_KEYS};
use numbers::is_number;
use parsheet_model::{Diagnostic, Span};
use sheet::{Cell, CellRange, Row, Sheet};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

const KEYS: &[&str] = &["sheet", "range", "encoding", "delimiter", "decimal", "header", PATCH];

/// The kind of data that a table holds.
#[derive(Clone, Copy)]
enum Contents {
    Strips { reels: usize, order_matters: bool },
    Lines { reels: usize },
    Pays,
    Weights,
    Parameters,
    InstantPays,
}

impl Contents {
    /// Returns the word for such data in messages.
    fn name(self) -> &'static str {
        match self {
            Contents::Strips { .. } => "strips",
            Contents::Lines { .. } => "paylines",
            Contents::Pays | Contents::InstantPays => "pays",
            Contents::Weights => "weights",
            Contents::Parameters => "parameters",
        }
    }
}

/// One table that is being imported: its cells, the keys that say how to read them, and which cells were used.
struct TableImport<'a> {
    reader: &'a NodeReader,
    contents: Contents,
    /// The span at which the model names the table.
    span: Span,
    /// The cells within the table's range.
    sheet: Sheet,
    /// All the cells of the table's file.
    whole: &'a Sheet,
    range: Option<CellRange>,
    names: &'a SymbolNames,
    /// The keys that the model writes beside the table's path or text.
    fields: &'a Fields<'a>,
    /// The decimal mark, if the model gives it.
    decimal: Option<char>,
    /// Whether the table has a header row, if the model says so.
    header: Option<bool>,
    usage: RefCell<CellUsage>,
}

/// The names of the model's symbols and groups.
struct SymbolNames {
    exact: HashSet<String>,
    /// The number of symbols, without the groups.
    symbols: usize,
    /// The exact name for each `folded` name. It is `None` if several names fold to the same text.
    folded: HashMap<String, Option<String>>,
}

/// Normalizes what a spreadsheet or a typist may change: case, kinds of space, how accents are composed, quotes
/// round the name, and a `.0`.
fn folded(text: &str) -> String {
    let unquoted = |[open, close]: [char; 2]| text.strip_prefix(open)?.strip_suffix(close);
    let text = [['\'', '\''], ['"', '"'], ['‘', '’'], ['“', '”']].into_iter().find_map(unquoted).unwrap_or(text);
    let words = || text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().nfc().collect();
    numbers::whole(text).map_or_else(words, |number| number.to_string())
}

impl SymbolNames {
    fn of(root: &Node) -> SymbolNames {
        let symbols = root.get("symbols").and_then(Node::items).unwrap_or_default().iter();
        let groups = root.get("groups").and_then(Node::entries).unwrap_or_default().iter().map(|(name, _)| name);
        let exact: HashSet<String> = symbols.clone().chain(groups).filter_map(Node::text).map(String::from).collect();
        let mut by_fold = HashMap::new();
        for name in &exact {
            by_fold.entry(folded(name)).and_modify(|other| *other = None).or_insert(Some(name.clone()));
        }
        SymbolNames { exact, symbols: symbols.len(), folded: by_fold }
    }

    fn has(&self, cell: &Cell) -> bool {
        !cell.is_blank() && (self.exact.contains(&cell.text) || self.folded.contains_key(&folded(&cell.text)))
    }

    /// Whether the cell is at most one typo away from a name.
    fn is_near(&self, cell: &Cell) -> bool {
        let is_word = (2..20).contains(&cell.text.len()) && !cell.text.contains(' ') && !is_number(cell);
        is_word && self.exact.iter().any(|name| name.len() < 20 && strsim::damerau_levenshtein(name, &cell.text) < 2)
    }

    /// Returns the cell's name as the model spells it. An unknown name stays as it is, for the compiler to report.
    fn node(&self, cell: &Cell) -> Node {
        let name = self.exact.get(&cell.text).or_else(|| self.folded.get(&folded(&cell.text))?.as_ref());
        Node::from_text(name.unwrap_or(&cell.text), cell.span)
    }

    /// Whether at least half of the filled cells are names, counting from the first cell that is one.
    fn are_most_of<'a>(&self, cells: impl Iterator<Item = &'a Cell>) -> bool {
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

impl TableImport<'_> {
    fn read(&self) -> Option<Node> {
        match self.contents {
            Contents::Strips { reels, order_matters } => self.strips(reels, order_matters),
            Contents::Lines { reels } => self.lines(reels),
            Contents::Pays => self.pays(),
            Contents::Weights => self.weights(),
            Contents::Parameters => self.parameters(),
            Contents::InstantPays => self.instant_pays(),
        }
    }

    /// Reads `sheet` in place of the table's cells, and returns which cells were used. It reports nothing, and returns
    /// `None` if that reading has a mistake or an unknown symbol.
    fn usage_with(&self, sheet: Sheet) -> Option<CellUsage> {
        let mut reader = NodeReader::default();
        reader.parameters.clone_from(&self.reader.parameters);
        let other = TableImport { reader: &reader, sheet, usage: RefCell::default(), ..*self };
        other.read()?;
        let usage = other.usage.into_inner();
        (reader.into_mistakes().is_empty() && !usage.has_unknown_symbol).then_some(usage)
    }

    /// Reports that the table can be read in more than one way, and names the `keys` that would choose one.
    fn ambiguous<T>(&self, span: Span, cause: impl Into<String>, keys: &str) -> Option<T> {
        let help = format!("settle it with {keys}, written beside the path as in `{{file: …, range: B2:F60}}`");
        self.reader.report(Diagnostic::error(span, cause).help(help))
    }

    /// Returns the header, if there is one, and the rows of data, without empty rows and columns.
    ///
    /// The data runs from the first to the last row that has at least `numbers` numbers.
    fn body<'s>(&self, sheet: &'s Sheet, numbers: usize) -> Option<(Option<Row<'s>>, Vec<Row<'s>>)> {
        let is_data = |row: &Vec<Cell>| row.iter().filter(|cell| is_number(cell)).count() >= numbers;
        let is_filled = |row: &&Vec<Cell>| row.iter().any(|cell| !cell.is_blank());
        let Some((first, last)) = sheet.rows.iter().position(is_data).zip(sheet.rows.iter().rposition(is_data)) else {
            return Some((None, Vec::new()));
        };
        // A row just above with any number, or just below with any text, is taken to be data with a typo.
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

    /// Reads an optional key whose value is `columns` or `rows`, and returns whether it says `rows`.
    fn in_rows(&self, key: &str) -> Option<Option<bool>> {
        self.fields.optional(key, |node| self.reader.choice(node, "layout", &[("columns", false), ("rows", true)]))
    }
}

/// Returns the number of reels of the first stage for which `such` holds. If there is no such stage, or it has no grid
/// of its own, the model's grid counts.
fn reels_of(reader: &NodeReader, root: &Node, such: impl Fn(&Node) -> bool) -> Option<usize> {
    let mut stages = root.get("stages").and_then(Node::entries).unwrap_or_default().iter().map(|(_, stage)| stage);
    let grid = stages.find(|stage| such(stage)).and_then(|stage| stage.get("grid")).or(root.get("grid"));
    let reels = grid
        .and_then(|grid| grid.get("reels"))
        .or_else(|| reader.error(root.span, "a slot needs a `grid` with `reels`"))?;
    reader.whole(reels, "`reels`", 1..=parsheet_model::limits::REELS as u32).map(|reels| reels as usize)
}

/// Whether the order of a strip's stops can show: on a second row, or in a cascade.
fn shows_order(root: &Node) -> bool {
    let stages = root.get("stages").and_then(Node::entries).unwrap_or_default().iter().map(|(_, stage)| stage);
    let has_more_rows = |rows: &Node| {
        rows.items().unwrap_or(std::slice::from_ref(rows)).iter().any(|height| height.text() != Some("1"))
    };
    let shows = |owner: &Node| {
        ["cascade", "on_settle"].iter().any(|key| owner.get(key).is_some())
            || owner.get("grid").and_then(|grid| grid.get("rows")).is_some_and(has_more_rows)
    };
    stages.chain([root]).any(shows)
}

impl NodeReader {
    /// Replaces the model's `parameters` with their table, if they come from a file. That is done before any variant
    /// changes them.
    pub fn import_parameters(&self, spec: &Spec, root: &mut Node, notes: Option<&mut TableNotes>) -> Option<()> {
        let Some(node) = root.get_mut("parameters").filter(|node| node.names_file()) else { return Some(()) };
        let once_read =
            |table: &TableImport| notes.into_iter().for_each(|notes| notes.add(table, spec, node, "the model"));
        *node = self.import(spec, node, &SymbolNames::of(node), Contents::Parameters, once_read)?;
        Some(())
    }

    /// Replaces each imported table in `root` with its contents, and adds its kind and its owner's name to `imported`.
    ///
    /// If `notes` is given, it gets the warnings and left-out rows that `check` shows.
    pub fn import_tables(
        &self,
        spec: &Spec,
        root: &mut Node,
        imported: &mut Vec<(&'static str, String)>,
        mut notes: Option<&mut TableNotes>,
    ) -> Option<()> {
        let (context, names) = (root.clone(), SymbolNames::of(root));
        let sets = context.get("reels").and_then(Node::entries).unwrap_or_default();
        let is_set = |node: &Node| node.text().is_some() && sets.iter().any(|(name, _)| name.text() == node.text());
        let mut is_sound = true;
        let mut import = |node: &mut Node, contents: Option<Contents>, (kind, owner): (&'static str, &str)| {
            let once_read =
                |table: &TableImport| notes.iter_mut().for_each(|notes| notes.add(table, spec, node, owner));
            let read = contents.and_then(|contents| self.import(spec, node, &names, contents, once_read));
            is_sound &= read.map(|read| *node = read).is_some();
            imported.push((kind, owner.into()));
        };
        if let Some(pays) = root.get_mut("pays").filter(|pays| pays.names_file()) {
            import(pays, Some(Contents::InstantPays), ("pays", "the game"));
        }
        for (section, key) in
            [("reels", "strips"), ("wins", "pays"), ("wins", "lines"), ("tables", "table"), ("modes", "pays")]
        {
            let Some(Node { kind: NodeKind::Map(entries), .. }) = root.get_mut(section) else { continue };
            for (name, entry) in entries {
                let (name, is_nested) =
                    (name.text().unwrap_or_default(), section != "tables" && entry.get(key).is_some());
                let node = if is_nested {
                    entry.get_mut(key)
                } else {
                    ["reels", "tables"].contains(&section).then_some(entry)
                };
                let is_table = |node: &&mut Node| match section {
                    "modes" => node.names_file(),
                    _ => node.is_imported() && !(is_nested && key == "strips" && is_set(node)),
                };
                let Some(node) = node.filter(is_table) else { continue };
                let contents = match key {
                    "strips" => reels_of(self, &context, |stage| super::slot::may_spin(&context, stage, name))
                        .map(|reels| Contents::Strips { reels, order_matters: shows_order(&context) }),
                    "lines" => reels_of(self, &context, |stage| super::slot::pays_by(stage, name))
                        .map(|reels| Contents::Lines { reels }),
                    "pays" => Some(if section == "modes" { Contents::InstantPays } else { Contents::Pays }),
                    _ => Some(Contents::Weights),
                };
                import(node, contents, (key, name));
            }
        }
        is_sound.then_some(())
    }

    /// Reads the table that `node` refers to, and applies the patches that were waiting for it.
    ///
    /// `once_read` is called after a successful reading, before the patches are applied.
    fn import(
        &self,
        spec: &Spec,
        node: &Node,
        names: &SymbolNames,
        contents: Contents,
        once_read: impl FnOnce(&TableImport),
    ) -> Option<Node> {
        let keys = match contents {
            Contents::Strips { .. } => strips::KEYS,
            Contents::Lines { .. } => lines::KEYS,
            Contents::Pays => pays::KEYS,
            Contents::Weights => weights::KEYS,
            Contents::Parameters | Contents::InstantPays => &[],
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
                let (text, is_lines) = (spec.sources.text(file), matches!(contents, Contents::Lines { .. }));
                let listed = is_lines.then(|| Sheet::of_lists(file, text)).flatten();
                let delimiter = if source.is_workbook() { Some(b',') } else { delimiter };
                (listed.map_or_else(|| Sheet::parse(file, text, delimiter), Ok), span)
            }
            None => {
                let text = fields.get("text").unwrap_or(node);
                (
                    Sheet::parse(0, self.text(text, "pasted text")?, delimiter)
                        .map(|sheet| with_spans(sheet, text.span, spec)),
                    text.span,
                )
            }
        };
        let whole = sheet.map_or_else(|cause| self.error(span, format!("cannot read this table: {cause}")), Some)?;
        let range = fields.optional("range", |range| {
            range.text().and_then(CellRange::parse).or_else(|| self.expected(range, "a range such as `B3:F60`"))
        })?;
        let sheet = range.map_or_else(|| whole.clone(), |range| whole.cropped(range));
        self.require(sheet.cells().any(|cell| !cell.is_blank()), span, "this table is empty")?;
        let (fields, whole, decimal, header, usage) = (&fields, &whole, decimal?, header?, RefCell::default());
        let source =
            TableImport { reader: self, contents, span, sheet, whole, range, names, fields, decimal, header, usage };
        let read = source.read();
        source.refuse_uncalculated(facts.map(|facts| &**facts), read.is_some())?;
        let mut table = read?;
        once_read(&source);
        let patches = node.get(PATCH).and_then(Node::items).unwrap_or_default();
        patches.iter().for_each(|patch| lay_over(&mut table, patch, &[]));
        Some(table)
    }
}

/// Gives each cell of a pasted table its span in the model. Pasted text has lost its indentation, so each cell is
/// searched for.
fn with_spans(mut sheet: Sheet, start: Span, spec: &Spec) -> Sheet {
    let mut from = Span { end: start.start, ..start };
    for cell in sheet.rows.iter_mut().flatten() {
        from = spec.sources.find_after(from, &cell.text).unwrap_or(Span { start: from.end, ..from });
        cell.span = from;
    }
    sheet
}
