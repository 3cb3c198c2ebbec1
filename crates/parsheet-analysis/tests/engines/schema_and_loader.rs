//! The schema takes every model that the loader takes, and refuses the keys that the loader refuses.

use crate::census::MODELS;
use crate::generator::{self, Size};
use parsheet_load::{Spec, compile, schema};
use rayon::prelude::*;
use serde_yaml::Value;
use std::collections::BTreeSet;
use std::path::Path;

/// One in so many maps of each model gets a stray key.
const STRIDE: usize = 40;

/// Returns each copy of a value in which one of its maps has a key that means nothing, with the keys that lead there.
fn with_stray_key(value: &Value) -> Vec<(String, Value)> {
    let mut copies = Vec::new();
    match value {
        Value::Mapping(map) => {
            let with =
                |key: &Value, own: Value| Value::Mapping(map.clone().into_iter().chain([(key.clone(), own)]).collect());
            copies.push((String::new(), with(&"stray".into(), 1.into())));
            for (key, inner) in map {
                let name = key.as_str().unwrap_or("N");
                copies.extend(
                    with_stray_key(inner).into_iter().map(|(keys, own)| (format!("/{name}{keys}"), with(key, own))),
                );
            }
        }
        Value::Sequence(items) => {
            for (at, item) in items.iter().enumerate() {
                let with = |own: Value| Value::Sequence([&items[..at], &[own], &items[at + 1..]].concat());
                copies.extend(with_stray_key(item).into_iter().map(|(keys, own)| (format!("/-{keys}"), with(own))));
            }
        }
        _ => {}
    }
    copies
}

#[test]
fn the_schema_and_the_loader_agree_on_every_bundled_and_random_model() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:model", schema()).unwrap();
    let schema = compiler.compile("urn:model", &mut schemas).unwrap();
    let misfit = |model: &Value| {
        schemas.validate(&serde_json::to_value(model).unwrap(), schema).err().map(|error| format!("{error:#}"))
    };
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../models");
    let paths = BTreeSet::from_iter(folder.read_dir().unwrap().map(|file| file.unwrap().path()));
    let bundled = paths.iter().filter_map(|path| std::fs::read_to_string(path).ok());
    let texts: Vec<String> = bundled.chain((0..MODELS).map(|seed| generator::model(seed, Size::Tiny))).collect();
    let disagreements = |(number, text): (usize, &String)| {
        let mut model: Value = serde_yaml::from_str(text).unwrap();
        model.apply_merge().unwrap();
        let mut found = Vec::from_iter(misfit(&model));
        let copies = with_stray_key(&model);
        for (keys, copy) in copies.iter().skip(number % STRIDE).step_by(STRIDE) {
            let loaded = Spec::from_text("model.yaml", &serde_yaml::to_string(copy).unwrap(), Some(&folder))
                .and_then(|spec| compile(&spec));
            // What a name refers to is beyond a schema, so only a key that the format lacks must be refused by both.
            let is_unknown =
                loaded.as_ref().is_err_and(|mistakes| mistakes.diagnostics[0].message.contains("unknown key `stray`"));
            if (loaded.is_ok() || is_unknown) && misfit(copy).is_some() != is_unknown {
                found.push(format!("{keys}: the loader {} it", if is_unknown { "refuses" } else { "takes" }));
            }
        }
        found
    };
    let found: BTreeSet<String> = texts.par_iter().enumerate().flat_map(disagreements).collect();
    assert!(found.is_empty(), "{}", Vec::from_iter(found).join("\n"));
}
