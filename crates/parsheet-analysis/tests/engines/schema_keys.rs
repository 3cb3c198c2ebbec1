//! The generator writes every key of the schema, also those that leave no trace in a compiled slot.

use crate::census::MODELS;
use crate::generator::{self, Size};
use parsheet_load::schema;
use std::collections::BTreeSet;

fn gather_keys(schema: &serde_json::Value, keys: &mut BTreeSet<String>) {
    keys.extend(schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys().cloned()));
    let parts = schema.as_object().into_iter().flat_map(|parts| parts.values());
    parts.chain(schema.as_array().into_iter().flatten()).for_each(|part| gather_keys(part, keys));
}

#[test]
fn the_generator_writes_every_key_that_the_schema_has_for_a_slots_rules() {
    // These say where a table is kept, what to show or aim for, or which game is meant, or they belong to other kinds of game.
    let other_definitions = ["source", "rounding", "range", "targets", "steps", "marked", "setting", "variant"];
    let other_keys = [
        "game",
        "names",
        "pictures",
        "stream",
        "variants",
        "labels",
        "ranks",
        "return",
        "round_odds",
        "round_payout",
        "round_point",
        "instant_bust",
        "at_cap",
        "symmetric",
        "settings",
        "wallet",
        "targets",
        "tune",
    ];
    let (schema, mut keys) = (schema(), BTreeSet::new());
    let definitions = schema.get("$defs").unwrap_or(&schema["definitions"]).as_object().unwrap();
    for (_, definition) in definitions.iter().filter(|(name, _)| !other_definitions.contains(&name.as_str())) {
        gather_keys(definition, &mut keys);
    }
    keys.extend(
        schema["properties"]
            .as_object()
            .unwrap()
            .keys()
            .filter(|key| {
                !other_keys.contains(&key.as_str()) && definitions["setting"]["properties"].get(key).is_none()
            })
            .cloned(),
    );
    // These order strips and pays from `tune`, and are no part of the game that is then played.
    keys.retain(|key| !["length", "counts", "stacks", "apart", "pay_order", "step"].contains(&key.as_str()));
    let texts: String = (0..MODELS).map(|seed| generator::model(seed, Size::Tiny)).collect();
    let written: BTreeSet<&str> =
        texts.split(|letter| " \n{[".contains(letter)).filter_map(|word| word.strip_suffix(':')).collect();
    let missing: Vec<&String> = keys.iter().filter(|key| !written.contains(key.as_str())).collect();
    assert!(keys.len() > 90 && missing.is_empty(), "{missing:?} of {}", keys.len());
}
