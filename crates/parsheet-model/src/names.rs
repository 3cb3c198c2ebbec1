//! The names under which symbols, stages and modes are shown to people.

use serde::Serialize;
use std::collections::BTreeMap;

/// The display names that a model gives, each under the name that the model itself uses.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct DisplayNames {
    pub symbols: BTreeMap<String, String>,
    pub stages: BTreeMap<String, String>,
    pub modes: BTreeMap<String, String>,
}

fn shown<'a>(names: &'a BTreeMap<String, String>, name: &'a str) -> &'a str {
    names.get(name).map_or(name, String::as_str)
}

impl DisplayNames {
    pub fn is_empty(&self) -> bool {
        *self == DisplayNames::default()
    }

    pub fn symbol<'a>(&'a self, name: &'a str) -> &'a str {
        shown(&self.symbols, name)
    }

    pub fn stage<'a>(&'a self, name: &'a str) -> &'a str {
        shown(&self.stages, name)
    }

    pub fn mode<'a>(&'a self, name: &'a str) -> &'a str {
        shown(&self.modes, name)
    }
}
