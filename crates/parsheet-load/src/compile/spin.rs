//! The keys of a spin stage: its reels, win rules, modifiers and cascade.

use super::formulas::{Moment, RuleSite};
use super::reader::{Fields, Named, all};
use super::slot::{Compiler, names};
use crate::read::Node;
use parsheet_model::{
    Among, Cascade, Diagnostic, Expr, Formula, Ladder, Modifier, Reading, ReelSet, Shape, SpinStage, Table, limits,
};

impl Compiler<'_> {
    /// Returns the spin of a bonus stage. It uses a set of no reels, which comes after the model's own reel sets.
    pub fn without_reels(&self) -> SpinStage {
        let (wins, modifiers, pay_first, on_land, on_win, on_drop, on_settle) = Default::default();
        let reels = Table::certain(self.reel_sets.len());
        SpinStage {
            reels,
            wins,
            multiplier: None,
            final_multiplier: None,
            open: None,
            modifiers,
            cascade: None,
            pay_first,
            credit_wins: true,
            on_land,
            on_win,
            on_drop,
            on_settle,
        }
    }

    pub fn spin_stage(&self, fields: &Fields, site: RuleSite, sets: Option<&[ReelSet]>) -> Option<SpinStage> {
        let reels = fields.need("reels").and_then(|reels| self.stage_reels(reels, site, sets));
        let wins = self.wins_in_force(fields);
        let multiplier = fields.optional("multiplier", |node| {
            let formula = self.amount(node, site)?;
            let message = "a stage's multiplier is set before the spin, so it can read only variables and `spin`; `final_multiplier` is read on the final board";
            let reads_board = formula.expr.parts().any(Expr::reads_board);
            self.require(!reads_board, node.span, message).and(Some(formula))
        });
        let final_multiplier = fields.optional("final_multiplier", |node| self.multiplier_of_board(node, site));
        let open = fields.optional("open", |node| self.open_cells(node, site));
        let modifiers = fields
            .or("modifiers", Vec::new(), |list| all(self.list(list, "modifiers")?.iter().map(|m| self.modifier(m))));
        let cascade =
            fields.entry("cascade").map_or(Some(None), |entry| self.cascade(entry, wins.as_deref(), site).map(Some));
        let pay_first = fields.or("pay_first", Vec::new(), |node| {
            let rules = self.among_wins(node, wins.as_deref())?;
            let removing = cascade.iter().flatten().flat_map(|cascade| &cascade.remove);
            let is_apart = !removing.into_iter().any(|rule| rules.contains(rule));
            self.require(is_apart, node.span, "a rule that pays first can't also pay at every drop").and(Some(rules))
        });
        let credit_wins = fields.or("credit_wins", true, |flag| self.flag(flag));
        if fields.get("cascade").is_none() && !fields.misspelt("cascade") {
            let refilled: &[&str] =
                if fields.get("on_settle").is_some() { &["on_win"] } else { &["on_win", "on_drop"] };
            refilled.iter().for_each(|key| fields.refuse(key, "needs a `cascade`"));
        }
        let [on_land, on_win, on_drop, on_settle] = ["on_land", "on_win", "on_drop", "on_settle"]
            .map(|key| fields.or(key, Vec::new(), |rules| self.rules(rules, site.at(Moment::InSpin))));
        all(wins.iter().flatten().map(|&rule| self.refuse_misfit(rule, fields)))?;
        Some(SpinStage {
            reels: reels?,
            wins: wins?,
            multiplier: multiplier?,
            final_multiplier: final_multiplier?,
            open: open?,
            modifiers: modifiers?,
            cascade: cascade?,
            pay_first: pay_first?,
            credit_wins: credit_wins?,
            on_land: on_land?,
            on_win: on_win?,
            on_drop: on_drop?,
            on_settle: on_settle?,
        })
    }

    /// Compiles a multiplier that is read on a board of the spin, and so is part of the spin's win.
    fn multiplier_of_board(&self, node: &Node, site: RuleSite) -> Option<Formula> {
        let formula = self.amount(node, site)?;
        let circular = formula.expr.parts().any(|part| matches!(part, Expr::Win | Expr::Reading(Reading::Paid(_))));
        self.require(!circular, node.span, "`win` includes this multiplier, so it can't read it").and(Some(formula))
    }

    /// Compiles the `open` of a spin stage. It is first read before the reels land, so it can't read what they show.
    fn open_cells(&self, node: &Node, site: RuleSite) -> Option<Formula> {
        use Reading::{Mark, Reel, Row};
        let test = self.condition(node, site.under(Among::Cells))?;
        let reads_symbols = |part: &Expr| match part {
            Expr::Reading(reading) if reading.is_of_cell() => !matches!(reading, Reel | Row | Mark),
            _ => part.reads_board(),
        };
        if test.expr.parts().any(reads_symbols) {
            let help = "let a rule set a variable, and test `reel`, `row` or `mark` against it, as in `reel <= width`";
            return self.report(
                Diagnostic::error(node.span, "`open` is read before the reels land, so it can't read the board")
                    .help(help),
            );
        }
        Some(test)
    }

    /// Reports a win rule whose lines don't fit this stage's grid.
    ///
    /// The rule was compiled against the grid of the first stage that uses it, and this stage's grid may differ.
    fn refuse_misfit(&self, rule: usize, fields: &Fields) -> Option<()> {
        let ((name, Some(rule)), Some(grid)) = (&self.compiled_wins[rule], self.grid()) else { return Some(()) };
        let Shape::Lines { lines, .. } = &rule.shape else { return Some(()) };
        let fits = |line: &Vec<u8>| {
            line.len() == grid.reels() && line.iter().zip(&grid.sure_rows).all(|(row, rows)| row < rows)
        };
        self.require(lines.iter().all(fits), fields.span, format!("the lines of `{name}` don't fit this stage's grid"))
    }

    /// Reads a stage's `reels` as a weighted table of reel sets, and applies the mode's replacements.
    fn stage_reels(&self, node: &Node, site: RuleSite, sets: Option<&[ReelSet]>) -> Option<Table<usize>> {
        let set = |name: &Node| self.find(name, "reel set", &names(&self.reel_sets));
        let mut table = match node.text() {
            Some(text)
                if text.contains('(')
                    && !names(&self.reel_sets).contains(&text)
                    && !names(&self.named_tables).contains(&text) =>
            {
                self.chosen_reel_set(node, site)
            }
            Some(name) if !names(&self.named_tables).contains(&name) => set(node).map(Table::certain),
            None if node.items().is_some() => self.expected(node, "the name of a reel set under the model's `reels`"),
            _ => self.varying_table(node, site.at(Moment::BeforeSpin), |table| self.table(table, set)),
        }?;
        for set in &mut table.entries {
            *set = self.swaps.iter().find(|(named, _)| named == set).map_or(*set, |&(_, by)| by);
            if let Some((set, grid)) = sets.map(|sets| &sets[*set]).zip(self.grid()) {
                let fits = set.reels.len() == grid.reels()
                    && (0..grid.reels()).all(|reel| set.first_row(reel) < grid.sure_rows[reel].into());
                self.require(fits, node.span, format!("reel set `{}` doesn't fit this stage's grid", set.name))?;
            }
        }
        Some(table)
    }

    /// Reads a list of win rules, all of which the stage must use.
    fn among_wins(&self, node: &Node, in_force: Option<&[usize]>) -> Option<Vec<usize>> {
        let rules = self.find_each(node, "win rule", &names(&self.win_rules))?;
        let all_in_force = in_force.is_none_or(|wins| rules.iter().all(|rule| wins.contains(rule)));
        self.require(all_in_force, node.span, "these must all be among the stage's `wins`").and(Some(rules))
    }

    /// Returns the win rules that the stage lists, or every rule if no stage lists any.
    fn wins_in_force(&self, fields: &Fields) -> Option<Vec<usize>> {
        if let Some(listed) = fields.get("wins") {
            return self.find_each(listed, "win rule", &names(&self.win_rules));
        }
        match self.stages.iter().find(|stage| stage.value.get("wins").is_some()) {
            Some(other) => {
                let help =
                    format!("`{}` lists its win rules, so every spin stage must; `wins: []` is none", other.name);
                self.report(Diagnostic::error(fields.span, "this stage needs `wins`").help(help))
            }
            None => Some((0..self.win_rules.len()).collect()),
        }
    }

    fn modifier(&self, node: &Node) -> Option<Modifier> {
        let fields = self.fields(node, "a modifier", &["expand", "stick", "reveal"])?;
        let keys = node.entries()?.len();
        self.require(
            keys == 1,
            node.span,
            "a modifier is one of `expand`, `stick` and `reveal`, each in an item of its own",
        )?;
        let Named { name, key, value } = *fields.entries.first()?;
        match name {
            "expand" => self.symbol(value).map(Modifier::Expand),
            "stick" => {
                let fixed = self.grid().is_none_or(|grid| grid.is_fixed());
                self.require(
                    fixed,
                    key.span,
                    "`stick` needs fixed heights, or a kept cell's row may not exist; `keep` doesn't",
                );
                self.symbol(value).map(Modifier::Stick)
            }
            _ => {
                let fields = self.fields(value, "`reveal`", &["symbol", "as"])?;
                let symbol = fields.need("symbol").and_then(|symbol| self.symbol(symbol));
                let becomes =
                    fields.need("as").and_then(|table| self.symbol_table(table, |symbol| self.symbol(symbol)));
                Some(Modifier::Reveal { symbol: symbol?, becomes: becomes? })
            }
        }
    }

    fn cascade(&self, entry: Named, in_force: Option<&[usize]>, site: RuleSite) -> Option<Cascade> {
        let keys = ["remove", "max_drops", "multiplier", "keep_multiplier", "final_multiplier"];
        let fields = self.fields(entry.value, "a cascade", &keys)?.named_at(entry.key.span);
        let remove = fields.need("remove").and_then(|node| {
            let rules = self.among_wins(node, in_force)?;
            self.require(!rules.is_empty(), node.span, "a cascade needs a win rule to remove")?;
            let multiplied =
                rules.iter().filter_map(|&rule| self.compiled_wins[rule].1.as_ref()).all(|rule| rule.multiplied);
            self.require(multiplied, node.span, "a rule with `multiplied: false` pays once, so it can't be removed")
                .and(Some(rules))
        });
        let max_drops = fields.need("max_drops").and_then(|drops| self.whole(drops, "`max_drops`", 0..=limits::DROPS));
        let formula = fields
            .get("multiplier")
            .filter(|node| node.text().is_some() && (self.varies(node) || !self.is_number(node)));
        let board_multiplier = formula.map_or(Some(None), |node| self.multiplier_of_board(node, site).map(Some));
        let ladder = match formula {
            Some(_) => {
                fields.refuse("keep_multiplier", "is for a ladder; a variable lasts through the visit by itself");
                Some(Ladder::flat())
            }
            None => fields.or("multiplier", Ladder::flat(), |ladder| self.ladder(ladder)),
        };
        let keep_multiplier = fields.or("keep_multiplier", false, |keep| self.flag(keep));
        let final_multiplier = fields.optional("final_multiplier", |node| self.multiplier_of_board(node, site));
        Some(Cascade {
            span: entry.key.span,
            remove: remove?,
            max_drops: max_drops?,
            ladder: ladder?,
            board_multiplier: board_multiplier?,
            keep_multiplier: keep_multiplier?,
            final_multiplier: final_multiplier?,
        })
    }

    /// Reads a cascade's multipliers: one number, a list, or a map of `start`, `step` and an optional `max`.
    fn ladder(&self, node: &Node) -> Option<Ladder> {
        let rung = |node: &Node| self.at_least_zero(node, "a multiplier");
        if node.text().is_some() {
            return Some(Ladder::Listed(vec![rung(node)?]));
        } else if node.items().is_some() {
            return self.list_of(node, "multipliers", rung).map(Ladder::Listed);
        }
        let fields = self.fields(node, "a ladder", &["start", "step", "max"])?;
        let [start, step] = ["start", "step"].map(|key| fields.need(key).and_then(rung));
        let max = fields.optional("max", |node| {
            let max = rung(node)?;
            self.require(max >= start?, node.span, "`max` is below `start`").and(Some(max))
        });
        Some(Ladder::Rising { start: start?, step: step?, max: max? })
    }
}
