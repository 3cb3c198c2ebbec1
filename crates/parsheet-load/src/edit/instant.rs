//! Writes other pays, or another return, into an instant game.

use super::NewKey;
use crate::{Mistakes, Model, PayForm, PayTable, Spec};
use parsheet_model::{Diagnostic, Ratio, Span};
use std::collections::HashSet;

fn as_flow(form: PayForm, numbers: &[Ratio]) -> String {
    if form == PayForm::Counts {
        let entries: Vec<String> = numbers.chunks(2).map(|pair| format!("{}: {}", pair[0], pair[1])).collect();
        return format!("{{{}}}", entries.join(", "));
    }
    format!("[{}]", numbers.iter().map(Ratio::to_string).collect::<Vec<_>>().join(", "))
}

impl Model {
    /// Returns the game's `return`, if it is written as one number.
    pub fn written_return(&self) -> Option<Ratio> {
        Ratio::parse(self.written_out.get("return")?.text()?)
    }

    /// Returns the model with this `return`. With `in_variant`, only its variant is changed.
    pub fn with_return(&self, share: Ratio, in_variant: bool) -> Result<Spec, Mistakes> {
        let text = format!("{}%", share.mul(Ratio::whole(100)).unwrap_or(share));
        let span = self.written_out.get("return").map_or(self.written_out.span, |node| node.span);
        match self.variant_keys(in_variant, &["return".into()]) {
            Some(keys) if !self.is_in_variant(&keys) => self.spec.with_keys(&[(keys, text)]),
            _ => self.spec.edited(&[(span, text)]),
        }
    }

    /// Returns the model with these numbers in its tables of pays. With `in_variant`, only its variant is changed.
    pub fn with_pay_tables(&self, tables: &[(&PayTable, Vec<Ratio>)], in_variant: bool) -> Result<Spec, Mistakes> {
        let (mut edits, mut added, mut places) = (Vec::<(Span, String)>::new(), Vec::<NewKey>::new(), HashSet::new());
        let refusal =
            |span: Span, cause: &str, help: &str| Err(self.spec.mistake(Diagnostic::error(span, cause).help(help)));
        for (table, numbers) in tables {
            match self.variant_keys(in_variant, &table.keys) {
                Some(keys) if !self.is_in_variant(&keys) => added.push((keys, as_flow(table.form, numbers))),
                _ if table.numbers.is_empty() => added.push((table.keys.clone(), as_flow(table.form, numbers))),
                _ => {
                    for (&(span, present), number) in table.numbers.iter().zip(numbers) {
                        if present.is_none() {
                            return refusal(
                                span,
                                "this pay comes from a parameter, so its table can't be made anew",
                                "write it as a number, or mark the parameter under `tune`",
                            );
                        } else if !places.insert(span) {
                            return refusal(
                                span,
                                "two modes share these pays through an alias",
                                "write them out for each",
                            );
                        }
                        edits.extend((present != Some(*number)).then(|| self.spec.with_number(span, *number)));
                    }
                }
            }
        }
        self.spec.edited(&edits)?.with_keys(&added)
    }

    /// Returns these keys as they are under the model's variant, if that is to be changed.
    fn variant_keys(&self, in_variant: bool, keys: &[String]) -> Option<Vec<String>> {
        let variant = self.spec.overrides.variant.clone().filter(|_| in_variant)?;
        Some([&["variants".into(), variant], keys].concat())
    }

    fn is_in_variant(&self, keys: &[String]) -> bool {
        self.spec.root.at(keys).is_some()
    }
}
