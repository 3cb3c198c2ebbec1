//! Limits that a game is held against.

use crate::Error;
use crate::error::IntoError;
use parsheet_model::{Diagnostic, Mistakes, Sources, Spec, compile_profile, did_you_mean};
use std::path::Path;

macro_rules! bundled {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../profiles/", $name, ".yaml")))),*] };
}

const BUNDLED: [(&str, &str); 8] =
    bundled!("gli-19", "great-britain", "malta", "netherlands", "nevada", "new-jersey", "pennsylvania", "stake");

/// The limits that a regulator or a platform sets on a game's math. It is a design aid, and not a ruling.
#[derive(Clone, Debug)]
pub struct Profile(pub(crate) parsheet_model::Profile);

impl Profile {
    /// One that comes with the program, by its name; or else a YAML file.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Profile, Error> {
        let path = name_or_path.as_ref();
        let spec = match BUNDLED.iter().find(|(name, _)| Path::new(name) == path) {
            Some((name, text)) => Spec::from_text(name, text, None),
            None if path.extension().is_some() || path.exists() => Spec::read(path),
            None => {
                let help = did_you_mean(&path.to_string_lossy(), BUNDLED.map(|(name, _)| name));
                let mistake = Diagnostic::error(None, format!("there is no profile `{}`", path.display())).help(help);
                Err(Mistakes { diagnostics: vec![mistake], sources: Sources::default() })
            }
        };
        spec.and_then(|spec| compile_profile(&spec)).map(Profile).map_err(IntoError::into_error)
    }
}
