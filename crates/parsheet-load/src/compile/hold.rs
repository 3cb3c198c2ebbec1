//! Hold-and-win stages.

use super::formulas::RuleSite;
use super::reader::Fields;
use super::slot::Compiler;
use crate::read::Node;
use parsheet_model::{Among, HoldStage, Landing, Steps, Symbol, Table, TableId, limits};

impl Compiler<'_> {
    /// Compiles a hold-and-win stage. `of_model` is the model's `values`, which the stage's own are laid over.
    pub fn hold_stage(
        &self,
        fields: &Fields,
        of_model: Option<&[Option<TableId>]>,
        site: RuleSite,
    ) -> Option<HoldStage> {
        let hold = fields.need("hold").and_then(|hold| self.symbol_list(hold));
        let respins = fields.need("respins").and_then(|respins| self.whole(respins, "`respins`", 1..=1000));
        let inherited = of_model.map_or_else(|| vec![None; self.symbols.len()], Vec::from);
        let values = fields.or("values", inherited.clone(), |values| self.values(values, inherited));
        let passing = fields.or("passing", Vec::new(), |node| {
            let passing = self.symbol_list(node)?;
            let is_apart = hold.iter().flatten().all(|symbol| !passing.contains(symbol));
            self.require(is_apart, node.span, "a symbol can't both be held and pass").and(Some(passing))
        });
        let open = fields.optional("open", |test| self.condition(test, site.under(Among::Cells)));
        let node = fields.need("lands")?;
        let lands = match node.get("by_held") {
            Some(steps) => {
                self.fields(node, "`lands`", &["by_held"]).and(self.steps(steps, 0, |step| self.landing(step, site)))
            }
            None => self.landing(node, site).map(|landing| Steps(vec![(0, landing)])),
        };
        Some(HoldStage {
            hold: hold?,
            respins: respins?,
            values: values?,
            lands: lands?,
            lands_span: node.span,
            passing: passing?,
            open: open?,
        })
    }

    /// Reads what may land on a respin. The node is one table for all cells, `by_reel` with a table for each reel, or
    /// `by_cell` with a list of tables for each reel.
    fn landing(&self, node: &Node, site: RuleSite) -> Option<Landing> {
        let whole_reel = |table: &Node| Some(vec![self.landing_table(table, site)?; limits::ROWS]);
        let cells_of_reel = |reel: usize, node: &Node| {
            let tables = self.list_of(node, "tables, one for each row", |table| self.landing_table(table, site))?;
            let grid = self.grid().filter(|grid| reel < grid.reels())?;
            let rows = usize::from(grid.most_rows(reel));
            let message = format!("reel {} has {rows} rows, but this list has {} tables", reel + 1, tables.len());
            self.require(tables.len() == rows, node.span, message).and(Some(tables))
        };
        let by_cell = if let Some(reels) = node.get("by_reel") {
            self.fields(node, "`lands`", &["by_reel"]);
            self.by_reel(reels, "`by_reel`", |_, table| whole_reel(table))?
        } else if let Some(reels) = node.get("by_cell") {
            self.fields(node, "`lands`", &["by_cell"]);
            self.by_reel(reels, "`by_cell`", cells_of_reel)?
        } else {
            vec![whole_reel(node)?; limits::REELS]
        };
        let mut landing = Landing { tables: Vec::new(), of_cell: Default::default() };
        for (reel, tables) in by_cell.into_iter().enumerate() {
            for (row, table) in tables.into_iter().enumerate() {
                // Equal tables are stored once.
                let index = landing.tables.iter().position(|known| *known == table).unwrap_or(landing.tables.len());
                landing.tables.resize(landing.tables.len().max(index + 1), table);
                landing.of_cell[reel][row] = index as u8;
            }
        }
        Some(landing)
    }

    fn landing_table(&self, node: &Node, site: RuleSite) -> Option<Table<Option<Symbol>>> {
        let mut names = self.symbols.clone();
        names.push("blank".into());
        let symbol = |key: &Node| {
            let index = self.find(key, "symbol", &names)?;
            Some((names[index] != "blank").then_some(index as Symbol))
        };
        self.varying_table(node, site, |table| self.table(table, symbol))
    }
}
