//! Writes a mode again with another price, for the user to paste.

use super::as_yaml;
use super::variant::flow;
use crate::Model;
use crate::read::Node;
use parsheet_model::Ratio;

impl Model {
    fn written_mode(&self, mode: usize) -> Option<&Node> {
        self.written_out.get("modes")?.get(self.modes()[mode].0)
    }

    /// Returns the value that a mode itself writes out for a parameter, or else the model's.
    pub fn parameter_in_mode(&self, mode: usize, name: &str) -> Option<Ratio> {
        let own = self.written_mode(mode).and_then(|mode| Ratio::parse(mode.get("parameters")?.get(name)?.text()?));
        own.or(self.parameters.iter().find(|(known, _)| known == name).map(|(_, value)| *value))
    }

    /// Returns a document with just this mode, at this cost, without the keys that are `left_out`, and with this value
    /// of a parameter. Each of the mode's keys has a line that is indented by four spaces.
    pub fn mode_as_yaml(
        &self,
        mode: usize,
        cost: Ratio,
        left_out: &[&str],
        parameter: Option<(&str, Ratio)>,
    ) -> String {
        let span = self.written_out.span;
        let (text, mut keys) = (|text: &str| Node::from_text(text, span), Node::of_entries([], span));
        keys.set(text("cost"), text(&cost.to_string()));
        for (key, value) in self.written_mode(mode).and_then(Node::entries).unwrap_or_default() {
            if key.text().is_some_and(|key| key != "cost" && !left_out.contains(&key)) {
                keys.set(key.clone(), value.clone());
            }
        }
        if let Some((name, value)) = parameter {
            let mut own = keys.get("parameters").cloned().unwrap_or(Node::of_entries([], span));
            own.set(text(name), text(&value.to_string()));
            keys.set(text("parameters"), own);
        }
        let lines = keys
            .entries()
            .unwrap_or_default()
            .iter()
            .map(|(key, value)| format!("    {}: {}\n", flow(key, false), flow(value, false)));
        format!("modes:\n  {}:\n{}", as_yaml(self.modes()[mode].0), lines.collect::<String>())
    }
}
