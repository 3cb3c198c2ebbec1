//! The JSON Schema of a model, which editors use to complete and explain its keys.
//!
//! It can't drift from the compiler. In a test build, each map that the compiler reads must be in the schema; and the
//! random models, which must all compile, write every key that the schema has for a slot.

use serde_json::Value;
use std::sync::LazyLock;

/// The JSON Schema of a model.
pub fn schema() -> Value {
    schema_from_yaml(include_str!("schema.yaml"))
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
