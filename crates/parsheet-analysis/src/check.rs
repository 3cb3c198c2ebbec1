//! Design findings: things that the format allows and that are probably not meant.

use crate::analyze::{FALLBACK_SPINS, fill_state_and_choices};
use crate::finding::{Finding, RawFindings};
use crate::gaps::{Effort, fill_by_sampling};
use crate::lost_effects::wild_run;
use crate::price::divergence;
use crate::side_runs::fill_tables;
use crate::targets::{has_limits, test_limits};
use crate::{Analysis, Engines, Identity, Limits};
use dashu_ratio::RBig;
use indexmap::IndexMap;
use parsheet_exact::{Wanted, instant::reaching};
use parsheet_load::LeftOutRow;
use parsheet_model::{Crash, Expr, Fault, Game, Instant, InstantKind, Ratio, Reel, Shape, Slot, Span, Symbol};
use parsheet_stats::{Figure, ModeFigures};
use serde::Serialize;

/// The result of the command `check`.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    #[serde(flatten)]
    pub identity: Identity,
    pub findings: Vec<Finding>,
    pub limits: Vec<Limits>,
    /// The symbol counts of each reel as they were read, by reel set.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub reels: IndexMap<String, Vec<ReelCounts>>,
    /// The rows of the model's imported tables that aren't part of the game.
    pub left_out: Vec<LeftOutRow>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<Check>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ReelCounts {
    /// The length of the strip. It is `None` for a reel whose cells are drawn one by one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stops: Option<usize>,
    /// The total weight of each symbol's stops.
    pub counts: IndexMap<String, u64>,
}

fn reel_counts(slot: &Slot) -> IndexMap<String, Vec<ReelCounts>> {
    let of_reel = |reel: &Reel| {
        let count = |(name, symbol): (&String, Symbol)| (name.clone(), reel.weight_of(symbol));
        let counts = slot.symbols.iter().zip(0..).map(count).filter(|(_, count)| *count > 0).collect();
        ReelCounts { stops: if let Reel::Strip(strip) = reel { Some(strip.symbols.len()) } else { None }, counts }
    };
    let sets = slot.reel_sets.iter().filter(|set| !set.reels.is_empty());
    sets.map(|set| (set.name.clone(), set.reels.iter().map(of_reel).collect())).collect()
}

impl Check {
    /// Returns this check, followed by those of its variants.
    pub fn with_variants(&self) -> impl Iterator<Item = &Check> {
        [self].into_iter().chain(&self.variants)
    }
}

/// Checks the design, and tests its limits. Mistakes that show only in play are found by solving the game, or else
/// by playing it for a while.
pub fn check(engines: &mut Engines, rounds: Option<u64>) -> Result<Check, Fault> {
    let modes = engines.select(None)?;
    let mut all = engines.exact_figures(&modes, Wanted::Everything)?;
    for (&mode, figures) in modes.iter().zip(&mut all) {
        let effort = Effort::new(engines, mode, rounds, FALLBACK_SPINS / if has_limits(engines) { 1.0 } else { 10.0 });
        let is_estimated = fill_by_sampling(engines, mode, figures, effort)?;
        if has_limits(engines) {
            fill_tables(engines, mode, figures, effort, is_estimated)?;
        }
        fill_state_and_choices(engines, mode, figures, Some(effort))?;
    }
    let all = engines.all_as_shown(&modes, all);
    Ok(Check {
        findings: findings_of(engines, &modes, &all),
        limits: test_limits(engines, &modes, &all, rounds)?,
        identity: engines.identity(),
        reels: engines.model.slot().map(reel_counts).unwrap_or_default(),
        left_out: engines.model.table_notes().left_out,
        variants: Vec::new(),
    })
}

/// Returns the findings and the tests of the limits, from an analysis of every mode.
pub fn check_analysis(
    engines: &Engines,
    analysis: &Analysis,
    rounds: Option<u64>,
) -> Result<(Vec<Finding>, Vec<Limits>), Fault> {
    let (modes, all) = analysis.numbered_modes();
    Ok((findings_of(engines, &modes, &all), test_limits(engines, &modes, &all, rounds)?))
}

/// Returns the findings, sorted by code. `all` holds the figures of `modes`, in the same order.
pub fn findings_of(engines: &Engines, modes: &[usize], all: &[ModeFigures]) -> Vec<Finding> {
    let mut found = RawFindings::new();
    let base = modes.iter().position(|&mode| mode == engines.base_mode()).and_then(|at| all[at].rtp.as_ref());
    for (&mode, figures) in modes.iter().zip(all) {
        let (name, span, _) = engines.model.mode(mode);
        of_player(name, span, figures, &mut found);
        let Some(rtp) = &figures.rtp else { continue };
        let error =
            if rtp.is_simulated() { format!(" ± {:.2} (simulated)", 100.0 * rtp.error()) } else { String::new() };
        let returns = format!("{:.2}%{error}", 100.0 * rtp.value);
        if rtp.value - 3.0 * rtp.error() >= 1.0 {
            let message = format!("mode `{name}` returns {returns}, so the house has no edge");
            found.push(("rtp-too-high", span, message, "raise its cost, or lower what it pays"));
        } else if engines.model.slot().is_some()
            && let Some(how) = base.and_then(|base| divergence(rtp, base))
        {
            let message = format!("mode `{name}` returns {returns}, {how}");
            found.push((
                "rtp-diverges",
                span,
                message,
                "run `parsheet price` for the price, or the entry weights, that meet a target",
            ));
        }
    }
    found.extend(engines.model.targets.iter().filter(|target| target.may_lack_unit).map(|target| {
        let message = format!("the range of `{}` is so wide that nearly any game meets it", target.keys.join("."));
        ("target-too-wide", target.span, message, "write a share like `0.1%`, odds like `1 in 150`, or `5% of it`")
    }));
    match &engines.model.game {
        Game::Slot(slot) => {
            crate::strip_and_pay_findings::of_slot(slot, all, modes.len() == slot.modes.len(), &mut found);
            crate::lost_effects::of_slot(slot, &mut found);
            let warnings = engines.model.table_notes().warnings.into_iter();
            found.extend(warnings.map(|warning| (warning.code, warning.span, warning.message, warning.help)));
            of_wilds(slot, &mut found);
            of_lost_labels(slot, &mut found);
            of_largest_win(slot, modes, all, &mut found);
            of_cascades(slot, all, &mut found);
            // Another strategy may play what this one doesn't.
            if modes.len() == slot.modes.len() && slot.strategies.is_empty() {
                of_unplayed(slot, all, &mut found);
            }
        }
        Game::Instant(game) => {
            if let InstantKind::Crash(rules, _) = &game.kind {
                of_returns(rules, &mut found);
            }
            of_instant_pays(game, &mut found);
        }
    }
    found.sort();
    found.dedup();
    let finding = |(code, span, message, help): (_, _, _, &str)| {
        let (file, line, column) = engines.model.spec.sources.place(span);
        // Only the file's name is kept, so that a report doesn't depend on where it was made.
        let file = file.rsplit(['/', '\\']).next().unwrap_or(file).into();
        Finding { code, message, help: help.into(), file, line, column, span }
    };
    found.into_iter().map(finding).collect()
}

/// Flags a mode that a player can beat by waiting for a good state or by choosing well, unless its usual RTP is already
/// above 100%.
fn of_player(mode: &str, span: Span, figures: &ModeFigures, found: &mut RawFindings) {
    let above_cost = |rtp: &&Figure| rtp.value - 3.0 * rtp.error() > 1.0;
    if figures.rtp.as_ref().filter(above_cost).is_some() {
        return;
    }
    if let Some(best) = figures.state.best_rtp.as_ref().filter(above_cost) {
        let message = format!(
            "mode `{mode}` returns {:.2}% in its best state, so a player who waits for that can beat it",
            100.0 * best.value
        );
        found.push(("beatable-state", span, message, "keep the state for each player and stake, or hide it"));
    }
    let strategies = figures.choices.strategies.values().filter_map(|strategy| strategy.rtp.as_ref());
    if let Some(best) = figures.choices.best_rtp.iter().chain(strategies).find(above_cost) {
        let message = format!("mode `{mode}` returns {:.2}% to a player who chooses well", 100.0 * best.value);
        found.push(("beatable-choice", span, message, "make the options nearer in their worth"));
    }
}

/// Flags rules in which wilds alone can make a run of a paying length, but have no pay of their own.
fn of_wilds(slot: &Slot, found: &mut RawFindings) {
    for stage in slot.stages.iter().filter_map(|stage| stage.as_spin()) {
        for rule in stage.wins.iter().map(|&rule| &slot.win_rules[rule]) {
            let (Shape::Lines { direction, .. } | Shape::Ways { direction }) = rule.shape else { continue };
            let wilds: Vec<Symbol> = rule.wilds.iter().map(|wild| wild.symbol).collect();
            let sides = [(direction.reads_left(), false), (direction.reads_right(), true)];
            let run = sides.iter().filter(|side| side.0).map(|side| wild_run(slot, stage, &wilds, side.1)).max();
            let pay_alone = wilds.iter().all(|&wild| rule.pays_of(wild).is_some());
            let least = rule.pays.iter().filter_map(|(_, steps)| Some(steps.0.first()?.0)).min();
            // On a line, a shorter run of wilds is followed by some symbol, for which it may stand.
            if !pay_alone && run.zip(least).is_some_and(|(run, least)| run >= least) {
                let message = format!("wilds alone can make a run in `{}`, and it pays nothing by itself", rule.name);
                let help = "a win needs a real cell of its symbol: give the wild its own row in `pays`, or keep it off the first reel";
                found.push(("wilds-pay-nothing", rule.span, message, help));
            }
        }
    }
}

/// Flags labelled values that are paid only through a variable, since a label doesn't follow its value through `set`.
fn of_lost_labels(slot: &Slot, found: &mut RawFindings) {
    let rules = || slot.stages.iter().flat_map(|stage| stage.rules().map(move |rule| (stage, rule)));
    let paid: Vec<_> = rules().flat_map(|(stage, rule)| slot.labels_of_rule(stage, rule)).collect();
    for (_, formula) in rules().flat_map(|(_, rule)| rule.sets()) {
        let tables = formula.expr.parts().flat_map(|part| {
            if let Expr::Total(symbol) = *part { slot.tables_of(symbol).collect() } else { Vec::new() }
        });
        let mut labels = tables.flat_map(|table| &slot.tables[table].entries).filter_map(|value| value.label);
        if let Some(label) = labels.find(|label| !paid.contains(label)) {
            let message = format!(
                "`{}` gets no row, since its value is paid only through a variable",
                slot.labels[usize::from(label)]
            );
            found.push(("label-never-paid", formula.span, message, "read the `total` in the `pay` itself"));
        }
    }
}

/// Flags retriggers that neither `max_win` nor `max_spins` puts a limit on.
fn of_largest_win(slot: &Slot, modes: &[usize], all: &[ModeFigures], found: &mut RawFindings) {
    if slot.max_win.is_some() {
        return;
    }
    for (mode, figures) in modes.iter().map(|&mode| &slot.modes[mode]).zip(all) {
        let mut stages =
            slot.stages_of(mode).into_iter().map(|id| &slot.stages[id]).filter(|stage| stage.max_spins.is_none());
        let Some(adds) = stages.find_map(|stage| stage.retrigger()) else {
            continue;
        };
        let verb = match &figures.max_win {
            Some(most) if most.value.is_infinite() => "is",
            Some(most) if !most.is_simulated() => continue,
            _ => "may be",
        };
        let message = format!("the largest win {verb} unbounded, since spins can be added without limit");
        found.push(("unbounded-win", adds.span, message, "set `max_win` on the game, or `max_spins` on the stage"));
    }
}

/// Flags stops from which a cascade would never end by itself.
fn of_cascades(slot: &Slot, all: &[ModeFigures], found: &mut RawFindings) {
    for stage in &slot.stages {
        let Some(cascade) = stage.as_spin().and_then(|spin| spin.cascade.as_ref()) else { continue };
        let mut tables = all.iter().filter_map(|figures| figures.stages.get(&stage.name));
        if let Some(stops) = tables.find_map(|figures| figures.cascade.endless_stops.first()) {
            let message = format!(
                "in `{}`, the stops {stops:?} cascade for ever, and only `max_drops` ends the chain",
                stage.name
            );
            found.push((
                "endless-chain",
                cascade.span,
                message,
                "break the pattern on the strips, or state the limit in the game's rules",
            ));
        }
    }
}

/// Flags stages that no round plays, and labels that no round pays.
fn of_unplayed(slot: &Slot, all: &[ModeFigures], found: &mut RawFindings) {
    let never = |figure: Option<&Option<Figure>>| figure.is_none_or(|figure| *figure == Some(Figure::exact(0.0)));
    for stage in &slot.stages {
        if all.iter().all(|figures| never(figures.stages.get(&stage.name).map(|stage| &stage.visits))) {
            let message = format!("no round ever plays stage `{}`", stage.name);
            found.push(("stage-never-played", stage.span, message, "look at the condition that should lead to it"));
            continue;
        }
        for pay in stage.rules().filter_map(|rule| rule.pay()) {
            let Some(label) = pay.label.map(|label| &slot.labels[usize::from(label)]) else { continue };
            if all.iter().all(|figures| never(figures.labels.get(label).map(|label| &label.hits))) {
                found.push((
                    "label-never-paid",
                    pay.amount.span,
                    format!("no round ever pays `{label}`"),
                    "look at the rule's condition",
                ));
            }
        }
    }
}

/// Flags a table of returns that no single crash point can give, because it makes a target likelier to be reached than
/// a lower one.
fn of_returns(rules: &Crash, found: &mut RawFindings) {
    let places =
        rules.round_point.map_or(Ratio::new(1, 1_000_000), |rounding| Ratio::new(1, 10i128.pow(rounding.places())));
    for &(target, _) in rules.returns.iter().skip(1) {
        let lower = places.and_then(|unit| target.sub(unit)).and_then(|lower| reaching(rules, lower));
        if let Some((lower, at)) = lower.zip(reaching(rules, target)).filter(|(lower, at)| at > lower) {
            let [lower, at] = [lower, at].map(|chance: RBig| 100.0 * chance.to_f64().value());
            let message = format!(
                "no single crash point can give this table: {at:.3}% of rounds reach {target}×, but only {lower:.3}% get just short of it"
            );
            found.push((
                "impossible-returns",
                rules.returns_span,
                message,
                "offer fixed targets only, each priced on its own, or let the return rise in smaller steps",
            ));
        }
    }
}

/// Flags a cash-out that pays no more than the one before it, and a pay for an outcome that can't happen.
fn of_instant_pays(game: &Instant, found: &mut RawFindings) {
    for (mode, (name, span)) in game.modes.iter().enumerate() {
        match &game.kind {
            InstantKind::Ladders(ladders) if found.iter().all(|known| known.0 != "step-gains-nothing") => {
                let (ladder, steps) = (&ladders[mode], ladders[mode].steps(game.max_win));
                let before = if steps > 1 { game.paid(&ladder.pays[steps - 2]) } else { RBig::ONE };
                if game.paid(&ladder.pays[steps - 1]) <= before {
                    let message = format!(
                        "in mode `{name}`, step {steps} can be lost, and pays no more than the player had before it"
                    );
                    found.push((
                        "step-gains-nothing",
                        *span,
                        message,
                        "round the pays more finely, or end the round before that step",
                    ));
                }
            }
            InstantKind::Draws(draws) => {
                let (pays, chances) = (&draws[mode].pays, draws[mode].odds.chances());
                if let Some(outcome) = (0..pays.len()).find(|&at| chances[at].is_zero() && !pays[at].is_zero()) {
                    let message = format!("in mode `{name}`, no round can win the pay of {}", pays[outcome]);
                    found.push((
                        "pay-never-reached",
                        *span,
                        message,
                        "make it 0, since a game must not show a prize that can't be won",
                    ));
                }
            }
            _ => {}
        }
    }
}
