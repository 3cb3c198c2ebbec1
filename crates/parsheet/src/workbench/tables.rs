//! The tables in which the page changes a design.

use super::designs::Design;
use super::state::State;
use crate::error::{IntoError, require};
use crate::prototype::description::describe;
use crate::{Error, Options};
use parsheet_load::{CellChange, EditableTable, Model, TableKind, compile_one};
use serde::Deserialize;
use serde_json::{Value, json};

/// New texts for cells of one table, each with its row and its column.
#[derive(Deserialize)]
pub struct Edit {
    /// The design and the variant whose table the page showed.
    design: u64,
    variant: Option<String>,
    table: usize,
    cells: Vec<(usize, usize, Vec<String>)>,
}

fn title(table: &EditableTable) -> String {
    match (table.kind, &*table.name) {
        (TableKind::Parameters, _) => "Parameters".into(),
        (TableKind::OtherNumbers, _) => "Other numbers".into(),
        (TableKind::Pays, "") => "Pays".into(),
        (TableKind::Pays, name) => format!("Pays: {name}"),
        (TableKind::Strips, name) => format!("Strips: {name}"),
        (TableKind::Weights, name) => format!("Weights: {name}"),
    }
}

fn model_of(game: &crate::Game, options: &Options) -> Result<Model, Error> {
    compile_one(&game.model.spec.with(options.overrides.clone())).map_err(IntoError::into_error)
}

/// Returns what the page needs to edit and to play a design.
pub fn of_design(design: &Design, options: &Options) -> Value {
    let of_table = |table: &EditableTable| {
        let row = |(title, cells): &(String, Vec<Option<_>>)| {
            let cell =
                |cell: &parsheet_load::EditableCell| json!({"text": cell.text, "is_fixed": cell.place.is_none()});
            json!({"title": title, "cells": Value::from_iter(cells.iter().map(|own| own.as_ref().map(cell)))})
        };
        json!({
            "title": title(table),
            "kind": format!("{:?}", table.kind).to_lowercase(),
            "name": table.name,
            "columns": table.columns,
            "rows": Value::from_iter(table.rows.iter().map(row)),
            "can_grow": table.can_grow,
        })
    };
    let (own, model) = (&design.game.model, model_of(&design.game, options).ok());
    let game = design.game.run(options, |engines, modes| describe(engines, modes, &design.game.path));
    json!({
        "id": design.id,
        "name": own.name,
        "variant": options.overrides.variant,
        "variants": own.spec.variant_names(),
        "strategies": own.slot().map_or(&[][..], |slot| &slot.strategies),
        "modes": Value::from_iter(model.iter().flat_map(|model| model.modes().into_iter().map(|mode| json!([mode.0, model.names.mode(mode.0)])))),
        "tables": Value::from_iter(model.iter().flat_map(Model::editable_tables).map(|table| of_table(&table))),
        "game": game.as_ref().ok(),
        "unplayable": game.err().map(|error| error.to_string()),
    })
}

/// Says in a few words what an edit has changed.
fn origin(table: &EditableTable, changes: &[CellChange]) -> String {
    let [CellChange { row, column, texts }] = changes else {
        return format!("{}, {} cells", title(table), changes.len());
    };
    let (name, old) = table.rows.get(*row).map_or(("new stop", None), |(name, cells)| (name, cells[*column].as_ref()));
    let new = if texts.is_empty() { "nothing".into() } else { texts.join(" ") };
    format!(
        "{}, {name} · {}: {} → {new}",
        title(table),
        table.columns[*column],
        old.map_or("nothing", |cell| &cell.text)
    )
}

/// Makes the design that an edit gives the current one. An edit that the model can't take changes nothing.
pub fn apply(state: &mut State, edit: Edit) -> Result<(), Error> {
    let (design, options) = state.current()?;
    let is_of_current = edit.design == design.id && edit.variant == options.overrides.variant;
    require(is_of_current, "the design has changed since this table was shown; make the change again")?;
    let model = model_of(&design.game, &options)?;
    let table = model
        .editable_tables()
        .into_iter()
        .nth(edit.table)
        .ok_or_else(|| Error::new("the design has no such table"))?;
    let changes = Vec::from_iter(edit.cells.into_iter().map(|(row, column, texts)| CellChange { row, column, texts }));
    let path = &state.designs.path;
    let changed = model.with_cells(&table, &changes).and_then(|spec| spec.files_of_copy(path, path));
    let (files, game) =
        state.designs.compile(&design, changed.map_err(|fault| model.spec.mistake(*fault).into_error())?)?;
    let written = model_of(&game, &options)?.editable_tables().into_iter().nth(edit.table);
    require(
        written.is_some_and(|written| table.becomes(&written, &changes)),
        "the model wouldn't read this change back as it was typed, perhaps since two cells share one value; make it in the file",
    )?;
    let design = state.designs.add(files, game, &origin(&table, &changes));
    state.designs.go_to(design);
    Ok(())
}
