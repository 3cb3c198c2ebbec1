//! Limits that a game is tested against.

use crate::Error;
use crate::bundled::{self, PROFILES};
use crate::error::IntoError;
use parsheet_load::{Spec, compile_profile};
use std::path::Path;

/// The limits that a regulator or a platform sets on a game's math. It is a design aid, and not a ruling.
#[derive(Clone, Debug)]
pub struct Profile(pub(crate) parsheet_model::Profile);

impl Profile {
    /// Loads a bundled profile by its name, such as `gli-19` or `nevada`, or else a YAML file by its path.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Profile, Error> {
        let path = name_or_path.as_ref();
        let name = path.to_string_lossy();
        let spec = match bundled::find(PROFILES, "profile", &name) {
            Err(_) if path.extension().is_some() || path.exists() => Spec::read(path),
            found => Spec::from_text(&name, found?, None),
        };
        spec.and_then(|spec| compile_profile(&spec)).map(Profile).map_err(IntoError::into_error)
    }
}
