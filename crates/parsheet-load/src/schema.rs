//! The JSON Schema of a model, which editors use to complete and explain its keys.
//!
//! It can't drift from the compiler. In a test build, each map that the compiler reads must be in the schema. The random
//! models write every key that the schema has for a slot, and both must take those models and refuse a stray key in them.

use serde_json::{Value, json};
use std::sync::LazyLock;

/// The JSON Schema of a model.
pub fn schema() -> Value {
    let mut schema = schema_from_yaml(include_str!("schema.yaml"));
    let mut variant = json!({"type": "object", "additionalProperties": false, "properties": schema["properties"], "definitions": schema["definitions"]});
    for fixed in ["format", "game", "variants"] {
        variant["properties"].as_object_mut().map(|keys| keys.shift_remove(fixed));
    }
    make_partial(&mut variant);
    schema["definitions"]["variant"] = variant;
    schema
}

/// Makes a schema fit a variant, which gives only the keys that it changes, and may take one away with `null`.
fn make_partial(part: &mut Value) {
    match part {
        Value::Array(items) => items.iter_mut().for_each(make_partial),
        Value::Object(map) => {
            map.shift_remove("required");
            map.values_mut().for_each(make_partial);
            if let Some(Value::String(target)) = map.get_mut("$ref") {
                *target = target.replace("#/", "#/definitions/variant/");
            }
            for (key, nothing) in [("type", json!("null")), ("enum", Value::Null)] {
                match map.get_mut(key) {
                    Some(Value::Array(allowed)) if !allowed.contains(&nothing) => allowed.push(nothing),
                    Some(one @ Value::String(_)) => *one = json!([one, nothing]),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}

/// Turns one of the program's own schemas, which are written in YAML with merge keys, into JSON.
pub fn schema_from_yaml(text: &str) -> Value {
    let mut schema: serde_yaml::Value = serde_yaml::from_str(text).expect("the schema is YAML");
    schema.apply_merge().expect("it merges only maps");
    serde_json::to_value(schema).expect("its keys are texts")
}

/// Whether some map of the schema allows all of these keys.
pub(crate) fn schema_has<'k>(keys: impl Iterator<Item = &'k str>) -> bool {
    static SCHEMA: LazyLock<Value> = LazyLock::new(schema);
    fn allows(part: &Value, keys: &[&str]) -> bool {
        let inner = part.as_object().into_iter().flat_map(|map| map.values());
        part.get("properties").is_some_and(|known| keys.iter().all(|key| known.get(key).is_some()))
            || inner.chain(part.as_array().into_iter().flatten()).any(|part| allows(part, keys))
    }
    allows(&SCHEMA, &Vec::from_iter(keys))
}
