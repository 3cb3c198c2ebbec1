//! Lays one part of a model over another: a variant over the model, and a stage or win rule over the one it extends.

use super::reader::{NodeReader, PATCH, all};
use crate::Spec;
use crate::read::{Node, NodeKind};
use parsheet_model::{Diagnostic, Ratio, did_you_mean, limits};

/// Applies `patch` to `base`. `path` holds the keys that lead to them.
///
/// Maps are merged key by key, except for those of `is_replaced_whole`, and `null` removes a key. Anything else is
/// replaced.
pub(super) fn lay_over(base: &mut Node, patch: &Node, path: &[&str]) {
    let is_pays = matches!(path, ["wins" | "modes", _, "pays"] | ["pays"]);
    let may_be_imported = is_pays || matches!(path, ["tables" | "reels", _] | ["wins", _, "lines"]);
    let changes_source = may_be_imported && base.is_imported() && patch.is_source_keys();
    let changes_imported_pays = is_pays && base.is_imported() && !patch.is_imported();
    if let Some(text) = base.text()
        && (changes_source || changes_imported_pays)
    {
        *base = Node::of_entries([(if text.contains('\n') { "text" } else { "file" }, base.clone())], base.span);
    }
    if changes_imported_pays && !changes_source {
        let patches =
            base.get(PATCH).and_then(Node::items).unwrap_or_default().iter().chain([patch]).cloned().collect();
        return base.set(Node::from_text(PATCH, patch.span), Node { kind: NodeKind::List(patches), span: patch.span });
    }
    let is_replaced = !changes_source && is_replaced_whole(base, patch, path);
    let (Some(entries), Some(_), false) = (patch.entries(), base.entries(), is_replaced) else {
        return *base = patch.clone();
    };
    for key in keys_of_other_forms(base, patch, path) {
        if patch.get(key).is_none() {
            base.remove(key);
        }
    }
    for (at, (key, value)) in entries.iter().enumerate() {
        let name = key.text().unwrap_or_default();
        let is_repeated = entries[..at].iter().any(|(earlier, _)| earlier.text() == key.text());
        let inherited = if is_repeated { None } else { base.get_mut(name) };
        match (inherited, value.text()) {
            (Some(_), Some("null" | "~")) => _ = base.remove(name),
            (Some(known), _) => lay_over(known, value, &[path, &[name]].concat()),
            // A repeated key stays, so that it is reported.
            (None, _) => {
                if let NodeKind::Map(known) = &mut base.kind {
                    known.push((key.clone(), value.clone()));
                }
            }
        }
    }
}

/// Whether these are maps whose parts mean something only together, as the weights of a table do.
fn is_replaced_whole(base: &Node, patch: &Node, path: &[&str]) -> bool {
    match path {
        ["tables" | "values" | "reels", _] | ["stages", _, "reels"] | ["stages", _, "values", _] => true,
        ["stages", _, "lands"] => base.get("by_held").is_none() || patch.get("by_held").is_none(),
        ["stages", _, "lands", "by_held", _] => true,
        ["wins", _, "pays" | "lines"] | ["modes", _, "pays"] | ["pays"] => patch.is_imported(),
        // Tests that end in `otherwise` are a whole answer, in an order of their own.
        ["strategies", _, _] => {
            patch.entries().unwrap_or_default().iter().any(|(_, test)| test.text() == Some("otherwise"))
        }
        _ => false,
    }
}

/// Returns the keys that can't stay beside those of the patch, since they say the same thing in another form.
fn keys_of_other_forms(base: &Node, patch: &Node, path: &[&str]) -> Vec<&'static str> {
    let forms: &[[&[&str]; 2]] = match path {
        ["targets", .., "stages" | "labels" | "symbols" | "wins" | "modes"] => &[],
        ["targets", ..] => &[[&["near", "within"], &["at_least", "at_most", "below"]], [&["at_most"], &["below"]]],
        ["round_odds" | "round_payout" | "round_point" | "round_win"] => &[[&["down"], &["nearest"]]],
        ["modes", _] => &[[&["entries"], &["play", "spins", "with", "given"]]],
        _ => &[],
    };
    let is_given = |key: &&str| patch.get(key).is_some_and(|value| !matches!(value.text(), Some("null" | "~")));
    let both_ways = forms.iter().flat_map(|&[one, other]| [(one, other), (other, one)]);
    let mut keys: Vec<&str> =
        both_ways.filter(|(own, _)| own.iter().any(is_given)).flat_map(|(_, other)| other.iter().copied()).collect();
    if path.first() == Some(&"targets") {
        // An end of a range is not inherited where the patch has moved the other end past it.
        let end = |key: &str| patch.get(key).or(base.get(key)).and_then(written_limit);
        let is_empty = end("at_least").is_some_and(|least| {
            let is_past =
                |key: &str, most: Ratio| !keys.contains(&key) && (least > most || key == "below" && least == most);
            ["at_most", "below"].into_iter().any(|key| end(key).is_some_and(|most| is_past(key, most)))
        });
        if is_empty {
            keys.extend(["at_least", "at_most", "below"]);
        }
    }
    keys
}

/// Parses a limit that is written as a literal number, or as odds such as `1 in 250`.
fn written_limit(node: &Node) -> Option<Ratio> {
    match node.text()?.strip_prefix("1 in") {
        Some(rounds) => Ratio::ONE.div(Ratio::parse(rounds.trim())?),
        None => Ratio::parse(node.text()?),
    }
}

impl NodeReader {
    /// Checks the keys of each variant, and returns the variants' names.
    fn variant_names<'a>(&self, root: &'a Node) -> Option<Vec<&'a str>> {
        let Some(node) = root.get("variants") else { return Some(Vec::new()) };
        let variants = self.filled_map(node, "variants")?;
        self.require(
            variants.len() <= limits::VARIANTS,
            node.span,
            format!("a model may have {} variants", limits::VARIANTS),
        )?;
        all(variants.iter().map(|variant| {
            let keys = self.map(variant.value, "the keys that this variant changes")?;
            let known = root.get("parameters").and_then(Node::entries).unwrap_or_default();
            let known: Vec<&str> = known.iter().filter_map(|(name, _)| name.text()).collect();
            let changed = variant.value.get("parameters").and_then(Node::entries).unwrap_or_default();
            all(changed.iter().map(|(name, _)| self.find(name, "parameter", &known)))?;
            let fixed = keys.iter().find(|key| ["format", "game", "variants"].contains(&key.name));
            fixed.map_or(Some(variant.name), |key| {
                self.error(key.key.span, format!("a variant can't change `{}`", key.name))
            })
        }))
    }

    /// Returns the model as one plain tree, with the variant and any added modes applied and every `extends` written
    /// out.
    pub fn resolved(&self, spec: &Spec) -> Option<Node> {
        let mut root = spec.root.clone();
        self.import_parameters(spec, &mut root, None)?;
        let names = self.variant_names(&root)?;
        if let Some(name) = &spec.overrides.variant {
            let Some(variant) = spec.root.get("variants").and_then(|variants| variants.get(name)) else {
                let help = did_you_mean(name, names);
                return self.report(Diagnostic::error(None, format!("the model has no variant `{name}`")).help(help));
            };
            lay_over(&mut root, variant, &[]);
        }
        if let Some(new) = &spec.new_modes {
            let mut modes = root.get("modes").unwrap_or(new).clone();
            new.entries().unwrap_or_default().iter().for_each(|(name, mode)| modes.set(name.clone(), mode.clone()));
            root.set(Node::from_text("modes", new.span), modes);
        }
        for (section, what) in [("stages", "stage"), ("wins", "win rule")] {
            if let Some(Node { kind: NodeKind::Map(entries), .. }) = root.get_mut(section) {
                let extended = all((0..entries.len()).map(|index| self.extended(entries, index, section, what)))?;
                entries.iter_mut().zip(extended).for_each(|(entry, node)| entry.1 = node);
            }
        }
        Some(root)
    }

    /// Returns the entry at `index`, laid over all the entries that it extends.
    fn extended(&self, entries: &[(Node, Node)], index: usize, section: &str, what: &str) -> Option<Node> {
        let mut lineage = vec![index];
        while let Some(parent) = entries[lineage[lineage.len() - 1]].1.get("extends") {
            let names: Vec<&str> = entries.iter().map(|(name, _)| name.text().unwrap_or_default()).collect();
            let next = self.find(parent, what, &names)?;
            self.require(!lineage.contains(&next), parent.span, format!("this {what} comes to extend itself"))?;
            self.require(lineage.len() < limits::NESTING, parent.span, "this extends through too many others")?;
            lineage.push(next);
        }
        let mut node = entries[lineage.pop()?].1.clone();
        lineage.iter().rev().for_each(|&child| lay_over(&mut node, &entries[child].1, &[section, ""]));
        node.remove("extends");
        Some(node)
    }
}
