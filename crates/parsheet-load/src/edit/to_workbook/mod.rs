//! Turns a model into one whose strips, pays, paylines, tables and parameters are the sheets of one workbook.
//!
//! A table is moved only if every variant then is the same game, with the same things to tune.

mod layouts;
mod write;

use super::as_yaml;
use crate::read::{Node, Source, named_in};
use crate::{Mistakes, Model, Overrides, Spec, compile_one};
use layouts::{Kind, Rows};
use parsheet_model::{Diagnostic, Span, limits};
use std::path::{Component, Path};

/// A model in the form of a workbook.
pub struct WorkbookModel {
    pub yaml: String,
    /// The workbook, and then any file that the model still names, each with its path beside the model.
    pub files: Vec<(String, Vec<u8>)>,
    /// The keys that lead to each table which stays where it was.
    pub left: Vec<String>,
}

/// A table that may move to the workbook.
#[derive(Clone)]
struct Table {
    keys: Vec<String>,
    kind: Kind,
    /// The text in the model that a reference to the sheet replaces.
    place: Span,
    comments: Vec<String>,
    /// The table as the compiler has it.
    contents: Node,
    /// The name under `tables` that it is to get, if it is written where a file can't be named.
    new_name: Option<String>,
}

/// A table as a sheet.
#[derive(Clone)]
struct Moved {
    table: Table,
    sheet: String,
    rows: Rows,
}

/// Lists the tables of a model, or of one of its variants. `part` is the text of that, and `before` leads to it.
fn tables_in(model: &Model, part: &Node, before: &[&str]) -> Vec<Table> {
    let (spec, mut tables) = (&model.spec, Vec::new());
    let step = |node: &'_ Node, key: &str| {
        node.get(key).or_else(|| node.items()?.get(key.parse::<usize>().ok()?.checked_sub(1)?)).cloned()
    };
    let follow = |root: &'_ Node, keys: &[&str]| keys.iter().try_fold(root.clone(), |node, key| step(&node, key));
    let reels = Vec::from_iter((1..=limits::REELS).map(|reel| reel.to_string()));
    let names = |section: &str| {
        Vec::from_iter(
            part.get(section).and_then(Node::entries).into_iter().flatten().filter_map(|(name, _)| name.text()),
        )
    };
    let mut places: Vec<(Vec<&str>, Kind)> =
        Vec::from_iter(before.is_empty().then_some((vec!["parameters"], Kind::Parameters)));
    if model.slot().is_none() {
        places.push((vec!["pays"], Kind::InstantPays));
        places.extend(names("modes").into_iter().map(|mode| (vec!["modes", mode, "pays"], Kind::InstantPays)));
    }
    for set in names("reels") {
        let is_laid = follow(part, &["reels", set, "strips"]).is_some();
        let keys: Vec<&str> = ["reels", set].into_iter().chain(is_laid.then_some("strips")).collect();
        let of_reels = reels
            .iter()
            .map(|reel| vec![reel.as_str(), "cells"])
            .chain([vec!["cells"]])
            .map(|below| [&keys[..], &below].concat());
        let drawn = Vec::from_iter(of_reels.filter(|keys| follow(part, keys).is_some()));
        places.extend(drawn.is_empty().then_some((keys, Kind::Strips)));
        places.extend(drawn.into_iter().filter(|_| before.is_empty()).map(|keys| (keys, Kind::Weights)));
    }
    places.extend(names("wins").into_iter().map(|rule| (vec!["wins", rule, "pays"], Kind::Pays)));
    places.extend(names("wins").into_iter().map(|rule| (vec!["wins", rule, "lines"], Kind::Lines)));
    places.extend(names("tables").into_iter().map(|table| (vec!["tables", table], Kind::Weights)));
    places.extend(
        names("values").into_iter().filter(|_| before.is_empty()).map(|symbol| (vec!["values", symbol], Kind::Weights)),
    );
    for (keys, kind) in places {
        let table = || {
            let owner = follow(part, &keys[..keys.len() - 1])?;
            let (key, value) = owner.entries()?.iter().find(|(key, _)| key.text() == keys.last().copied())?;
            // Pays that are laid over others go on following those.
            let is_laid_over =
                owner.get("extends").is_some() || !before.is_empty() && follow(&spec.root, &keys).is_some();
            (!matches!(kind, Kind::Pays | Kind::InstantPays) || !is_laid_over || value.is_imported()).then_some(())?;
            let contents = follow(&model.written_out, &keys).filter(|contents| contents.text().is_none())?;
            let ((place, comments), new_name) = (
                spec.extent_of(key, value)?,
                (kind == Kind::Weights && keys[0] != "tables").then(|| {
                    let own = keys[1..].iter().filter(|key| !["strips", "cells"].contains(key));
                    format!(
                        "{}_of_{}",
                        if keys[0] == "values" { "values" } else { "cells" },
                        Vec::from_iter(own.copied()).join("_")
                    )
                }),
            );
            Some(Table {
                keys: before.iter().chain(&keys).map(|&key| key.into()).collect(),
                kind,
                place,
                comments,
                contents,
                new_name,
            })
        };
        tables.extend(table());
    }
    tables
}

/// Returns a name for the table's sheet that Excel allows, and that none of the others has.
fn sheet_name(table: &Table, others: &[Moved]) -> String {
    let is_name = |key: &&String| {
        !["variants", "reels", "strips", "wins", "pays", "lines", "tables", "values", "modes", "parameters"]
            .contains(&key.as_str())
    };
    let words = [table.kind.title()].into_iter().chain(table.keys.iter().filter(is_name).rev().map(String::as_str));
    let is_allowed = |letter: &char| (letter.is_alphanumeric() || " _-".contains(*letter)) && letter.len_utf16() == 1;
    let stem: String = words.collect::<Vec<_>>().join(" ").chars().filter(is_allowed).take(26).collect();
    let mut names = (1..).map(|copy| if copy == 1 { stem.trim().to_owned() } else { format!("{stem} {copy}") });
    names.find(|name| others.iter().all(|other| other.sheet.to_lowercase() != name.to_lowercase())).unwrap_or_default()
}

/// The model and each of its variants, with the name of the workbook that they are to read.
struct Conversion<'a> {
    spec: &'a Spec,
    games: Vec<Model>,
    workbook: &'a str,
}

impl Conversion<'_> {
    /// Returns the model's text and the workbook, with these tables moved.
    fn with(&self, moved: &[Moved]) -> Option<(String, Vec<u8>)> {
        let source = |one: &Moved| {
            let keys = one.table.kind.keys(&one.rows);
            format!("{{file: {}, sheet: {}{keys}}}", as_yaml(self.workbook), as_yaml(&one.sheet))
        };
        let edit = |one: &Moved| {
            (one.table.place, format!(" {}", one.table.new_name.as_deref().map_or_else(|| source(one), as_yaml)))
        };
        let named =
            moved.iter().filter_map(|one| Some((vec!["tables".into(), one.table.new_name.clone()?], source(one))));
        let spec =
            self.spec.edited(&Vec::from_iter(moved.iter().map(edit))).ok()?.with_keys(&Vec::from_iter(named)).ok()?;
        Some((spec.sources.text(0).into(), write::workbook(&self.games[0], moved).ok()?))
    }

    /// Reads the converted model, and returns it if it describes the same games.
    fn checked(&self, moved: &[Moved]) -> Option<Spec> {
        let (yaml, workbook) = self.with(moved)?;
        let spec = Spec::from_files("game.yaml", &yaml, &mut |path| match path == self.workbook {
            true => Ok(workbook.clone()),
            false => self.spec.files.get(path).map(|bytes| bytes.to_vec()).ok_or_else(String::new),
        })
        .ok()?;
        let is_same = |old: &Model| {
            let Ok(new) = compile_one(&spec.with(old.spec.overrides.clone())) else { return false };
            let marks = |model: &Model| Some(model.tunables()).map(|marks| (marks.strips.len(), marks.numbers.len()));
            let values = |model: &Model| {
                model
                    .slot()
                    .map(|slot| Vec::from_iter(slot.values.iter().map(|table| table.map(|id| slot.tables[id].clone()))))
            };
            let is_renaming = |key: &str| {
                key.starts_with("values.")
                    || key == "tables"
                    || key.starts_with("tables.values_of_")
                    || key.starts_with("tables.cells_of_")
            };
            marks(old) == marks(&new)
                && values(old) == values(&new)
                && old.changes_to(&new).iter().all(|change| is_renaming(&change.key))
        };
        self.games.iter().all(is_same).then_some(spec)
    }
}

impl Spec {
    /// Moves the model's tables to a workbook of this name, which lies beside the model.
    pub fn in_workbook(&self, workbook: &str) -> Result<WorkbookModel, Mistakes> {
        let variants = [None].into_iter().chain(self.variant_names().into_iter().map(|name| Some(name.to_owned())));
        let games = variants.map(|variant| compile_one(&self.with(Overrides { variant, ..Overrides::default() })));
        let conversion = Conversion { spec: self, games: games.collect::<Result<_, _>>()?, workbook };
        let mut tables: Vec<Table> = Vec::new();
        for game in &conversion.games {
            let keys = Vec::from_iter(game.spec.overrides.variant.iter().flat_map(|name| ["variants", name]));
            let part = self.root.at(&keys);
            tables.extend(part.into_iter().flat_map(|part| tables_in(game, part, &keys)));
        }
        tables.sort_by_key(|table| (table.kind, table.place));
        // A table that an alias or a merge key repeats is moved once.
        tables.dedup_by_key(|table| table.place);
        let laid_out = |table: &Table, moved: &[Moved], rows: Rows| {
            // Tables that came from one file go on sharing their cells.
            let twin = moved.iter().find(|other| {
                other.table.contents.span == table.contents.span || is_same_source(self, &other.table, table)
            });
            let sheet = twin
                .filter(|twin| twin.rows == rows)
                .map_or_else(|| sheet_name(table, moved), |twin| twin.sheet.clone());
            Moved { table: table.clone(), sheet, rows }
        };
        let (mut moved, mut left) = (Vec::new(), Vec::new());
        // Every table is first tried at once, which is quick and nearly always works.
        for checks_each in [false, true] {
            (moved, left) = (Vec::new(), Vec::new());
            for table in &tables {
                let tried = layouts::of(table.kind, &table.contents)
                    .map(|rows| [&moved[..], &[laid_out(table, &moved, rows)]].concat());
                match tried.filter(|tried| !checks_each || conversion.checked(tried).is_some()) {
                    Some(tried) => moved = tried,
                    None => left.push(table.keys.join(".")),
                }
            }
            if conversion.checked(&moved).is_some() {
                break;
            }
        }
        let refusal = |message: String, help: &str| self.mistake(Diagnostic::error(None, message).help(help));
        let converted = conversion.checked(&moved).filter(|_| !moved.is_empty()).ok_or_else(|| {
            refusal(
                "this model has no table that a workbook could hold".into(),
                "numbers that are named under `parameters` get a sheet",
            )
        })?;
        let mut files = Vec::new();
        for (path, bytes) in &converted.files {
            if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
                let message = format!("the model would still need `{path}`, which lies outside its folder");
                return Err(refusal(message, "move that file into the model's folder"));
            }
            files.insert(if path == workbook { 0 } else { files.len() }, (path.clone(), bytes.to_vec()));
        }
        Ok(WorkbookModel { yaml: converted.sources.text(0).into(), files, left })
    }
}

/// Whether the model reads both tables from one file, or from one sheet of a workbook.
fn is_same_source(spec: &Spec, one: &Table, other: &Table) -> bool {
    let source = |table: &Table| -> Option<Source> {
        let is_within = |node: &Node| (table.place.start..table.place.end).contains(&node.span.start);
        named_in(&spec.root).into_iter().find(|(_, node)| is_within(node)).map(|(source, _)| source)
    };
    source(one).is_some_and(|one| Some(one) == source(other))
}
