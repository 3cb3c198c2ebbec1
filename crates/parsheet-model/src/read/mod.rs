//! All the I/O of loading: the model's text and the strip files that it names.

mod sheet;
mod yaml;

pub(crate) use sheet::{Sheet, SheetCell};
pub(crate) use yaml::{Node, NodeKind};

use crate::{Custom, Diagnostic, Mistakes, Ratio, Sources, limits};
use sha2::{Digest, Sha256};
use std::{collections::BTreeMap, fs::File, io::Read, path::Path};

/// A model's files, read but not yet checked.
#[derive(Clone, Debug)]
pub struct Spec {
    pub sources: Sources,
    pub(crate) root: Node,
    /// By the path that the model gives. One that couldn't be read keeps its reason, to be listed with the rest.
    pub(crate) sheets: BTreeMap<String, Result<Sheet, Diagnostic>>,
    pub overrides: Overrides,
    /// In place of the modes of the same names, in whichever variant.
    pub(crate) new_modes: Option<Node>,
    /// The code that plays a round of `game: custom`.
    pub custom: Option<Custom>,
    digest: Sha256,
}

/// Which of the games that a model describes is meant.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    pub variant: Option<String>,
    pub parameters: Vec<(String, Ratio)>,
    pub strategy: Option<String>,
}

impl Spec {
    pub fn read(path: &Path) -> Result<Spec, Mistakes> {
        let name = path.display().to_string();
        let text = read_file(path).and_then(as_text).map_err(|cause| Mistakes {
            diagnostics: vec![Diagnostic::error(None, format!("cannot read {name}: {cause}"))],
            sources: Sources::default(),
        })?;
        Spec::from_text(&name, &text, Some(path.parent().unwrap_or(Path::new(""))))
    }

    /// `name` stands in messages. Strip files are looked for in `folder`.
    pub fn from_text(name: &str, text: &str, folder: Option<&Path>) -> Result<Spec, Mistakes> {
        let mut sources = Sources::default();
        let root = parse(&mut sources, name, text)?;
        let (sheets, overrides, digest) = Default::default();
        let mut spec = Spec { sources, root, sheets, overrides, new_modes: None, custom: None, digest };
        spec.absorb(text.as_bytes());
        for set in strip_paths(&spec.root) {
            if let Some(path) = set.text().filter(|path| !spec.sheets.contains_key(*path)) {
                let sheet = spec.read_sheet(folder, path);
                let sheet =
                    sheet.map_err(|cause| Diagnostic::error(set.span, format!("cannot read `{path}`: {cause}")));
                spec.sheets.insert(path.into(), sheet);
            }
        }
        Ok(spec)
    }

    /// This model with the modes of `yaml`, a document with just the key `modes`, in place of those of the same names.
    pub fn with_modes(&self, yaml: &str) -> Result<Spec, Mistakes> {
        let mut spec = self.clone();
        let patch = parse(&mut spec.sources, "new modes", yaml)?;
        spec.absorb(yaml.as_bytes());
        spec.new_modes = patch.get("modes").cloned();
        Ok(spec)
    }

    /// SHA-256 over the model and its strip files, each preceded by its length.
    pub fn hash(&self) -> String {
        self.digest.clone().finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub fn variant_names(&self) -> Vec<&str> {
        self.root
            .get("variants")
            .and_then(Node::entries)
            .unwrap_or_default()
            .iter()
            .filter_map(|(name, _)| name.text())
            .collect()
    }

    pub fn with(&self, overrides: Overrides) -> Spec {
        Spec { overrides, ..self.clone() }
    }

    pub fn mistake(&self, diagnostic: Diagnostic) -> Mistakes {
        Mistakes { diagnostics: vec![diagnostic], sources: self.sources.clone() }
    }

    fn absorb(&mut self, bytes: &[u8]) {
        self.digest.update((bytes.len() as u64).to_le_bytes());
        self.digest.update(bytes);
    }

    fn read_sheet(&mut self, folder: Option<&Path>, name: &str) -> Result<Sheet, String> {
        let path = folder.ok_or("a model given as text has no folder; write its strips inline")?.join(name);
        let bytes = read_file(&path)?;
        self.absorb(&bytes);
        let is_workbook = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx"));
        let text = if is_workbook { sheet::workbook_as_csv(&bytes)? } else { as_text(bytes)? };
        let text = text.trim_start_matches('\u{feff}');
        Sheet::parse(self.sources.add(&path.display().to_string(), text), text)
    }
}

/// Those of the model and of all its variants.
fn strip_paths(root: &Node) -> Vec<Node> {
    let variants = root.get("variants").and_then(Node::entries).unwrap_or_default().iter().map(|(_, variant)| variant);
    let sets = [root].into_iter().chain(variants).filter_map(|model| model.get("reels")?.entries()).flatten();
    let names: Vec<_> = sets.clone().filter_map(|(name, _)| name.text()).collect();
    let path = |set: &Node| match set.get("strips") {
        Some(strips) => strips.text().filter(|text| !names.contains(text)).map(|_| strips.clone()),
        None => set.text().map(|_| set.clone()),
    };
    sets.filter_map(|(_, set)| path(set)).collect()
}

fn parse(sources: &mut Sources, name: &str, text: &str) -> Result<Node, Mistakes> {
    let text = text.trim_start_matches('\u{feff}');
    let file = sources.add(name, text);
    yaml::parse(file, text).map_err(|mistake| Mistakes { diagnostics: vec![mistake], sources: sources.clone() })
}

fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes));
    match read.map_err(|error| error.to_string())? as u64 {
        ..=limits::FILE_BYTES => Ok(bytes),
        _ => Err(format!("it is larger than {} MiB", limits::FILE_BYTES >> 20)),
    }
}

fn as_text(bytes: Vec<u8>) -> Result<String, String> {
    String::from_utf8(bytes).map_err(|error| {
        let good = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = good.iter().filter(|&&byte| byte == b'\n').count() + 1;
        format!("line {line} is not UTF-8 text; save the file as UTF-8")
    })
}
