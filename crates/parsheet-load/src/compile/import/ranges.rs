//! Warns of a `range` that ends before its table does.

use super::sheet::CellRange;
use super::{Contents, TableImport};
use crate::Spec;
use crate::read::{Node, Source, cell_name, named_in};

impl TableImport<'_> {
    /// Reads the table again with one more row or column on each side, to see whether it would take in more cells.
    ///
    /// Cells that lie in the range of another of the model's tables belong to that table, and cause no warning.
    pub(super) fn warn_of_short_range(&self, spec: &Spec, source: Option<&Source>) {
        let (Some(range), Some(written)) = (self.range, self.fields.get("range")) else { return };
        let others: Vec<CellRange> = named_in(&spec.root)
            .iter()
            .filter(|(other, _)| Some(other) == source)
            .filter_map(|(_, node)| CellRange::parse(node.get("range").and_then(Node::text)?))
            .collect();
        let mut sides = vec![
            ("below", CellRange { bottom: range.bottom.saturating_add(1), ..range }),
            ("above", CellRange { top: range.top.saturating_sub(1), ..range }),
        ];
        // Columns beside a table of weights are labels or notes, and a range is how those are left out.
        if !matches!(self.contents, Contents::Weights | Contents::Parameters) {
            sides.push(("to the right of", CellRange { right: range.right.saturating_add(1), ..range }));
            sides.push(("to the left of", CellRange { left: range.left.saturating_sub(1), ..range }));
        }
        let what = if let Contents::Strips { .. } = self.contents { "symbols" } else { self.contents.name() };
        for (side, wider) in sides.into_iter().filter(|(_, wider)| *wider != range) {
            let Some(usage) = self.usage_with(self.whole.cropped(wider)) else { continue };
            let is_free = |position| !range.contains(position) && !others.iter().any(|other| other.contains(position));
            let Some(&next) = usage.used.iter().find(|&&position| is_free(position)) else { continue };
            if usage.warnings.iter().any(|warning| warning.code == super::totals::CODE) {
                continue;
            }
            let message =
                format!("{what} go on right {side} this `range`, in cell {}, and are left out", cell_name(next));
            let help = match side {
                "below" => {
                    "leave its end open, as in `B3:F`; if what follows is no part of the table, put an empty row before it"
                }
                _ => "widen the range; if those cells are no part of the table, part them from it by empty ones",
            };
            self.warn("range-cuts-table", written.span, message, help);
        }
    }
}
