//! The tables of the instant games. Every number in them is derived in fractions, and shown as the nearest double.

mod family;
mod hilo;

pub use family::{Family, FamilySetting};
pub use hilo::{ButtonRow, CardRow, HiLoTables, LadderRow};

use dashu_ratio::RBig;
use indexmap::IndexMap;
use parsheet_exact::instant::{figure, of_outcomes, reaching, with_losses};
use parsheet_load::Model;
use parsheet_model::{Crash, Draw, Instant, InstantKind, InstantName, Ratio};
use parsheet_stats::Figure;
use serde::Serialize;

/// The crash targets that the table shows, in hundredths. Each mode's own target is added to them.
const TARGETS: [i128; 11] = [101, 110, 150, 200, 300, 500, 1000, 2000, 5000, 10_000, 100_000];

/// The tables that explain an instant game's figures.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReferenceTables {
    /// The buckets of each mode's board.
    Plinko(IndexMap<String, Vec<OutcomeRow>>),
    /// The outcomes of each mode of any other game that is one draw.
    Outcomes(IndexMap<String, Vec<OutcomeRow>>),
    HiLo(HiLoTables),
    Crash(CrashTables),
}

/// One outcome of a draw, with its pay after the cap and its part of the RTP.
#[derive(Clone, Debug, Serialize)]
pub struct OutcomeRow {
    /// Its name, as in `3 hits`. A Plinko bucket is known by its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<String>,
    pub pay: f64,
    pub probability: Figure,
    pub rtp: Figure,
    pub stakes: Vec<StakeResult>,
}

/// What a win is worth at a stake, before any rounding to coins.
#[derive(Clone, Debug, Serialize)]
pub struct StakeResult {
    pub stake: f64,
    pub gross: f64,
    pub net: f64,
}

/// The reference tables of a crash game.
#[derive(Clone, Debug, Serialize)]
pub struct CrashTables {
    /// The probability that the round is over before 1.01×. It is absent if the table of returns starts higher.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bust_probability: Option<Figure>,
    pub targets: Vec<TargetRow>,
}

/// The figures of always cashing out at one multiplier.
#[derive(Clone, Debug, Serialize)]
pub struct TargetRow {
    pub target: f64,
    pub hit_rate: Figure,
    pub rtp: Figure,
    pub std_dev: Figure,
    /// What every pay would have to be multiplied by for an RTP of 100%.
    pub break_even_multiplier: Figure,
    /// What reaching the target is worth at each stake.
    pub stakes: Vec<StakeResult>,
}

impl ReferenceTables {
    /// Returns `None` for a slot, for a ladder, and for a game that is only a list of outcomes.
    pub(crate) fn of(model: &Model) -> Option<ReferenceTables> {
        let game = model.instant()?;
        let stakes =
            model.wallet.iter().flat_map(|wallet| &wallet.stakes).filter_map(|&stake| Ratio::from_decimal(stake));
        let stakes: Vec<RBig> = stakes.map(Ratio::to_big).collect();
        Some(match &game.kind {
            InstantKind::Draws(draws) => {
                let names = game.modes.iter().map(|(name, _)| name.clone());
                let tables = names.zip(draws.iter().map(|draw| outcome_rows(game, draw, &stakes))).collect();
                if game.name == InstantName::Plinko {
                    ReferenceTables::Plinko(tables)
                } else {
                    ReferenceTables::Outcomes(tables)
                }
            }
            InstantKind::HiLo(rules, bets) => ReferenceTables::HiLo(HiLoTables::new(rules, bets, game.max_win)),
            InstantKind::Crash(rules, targets) => ReferenceTables::Crash(crash(game, rules, targets, &stakes)),
            InstantKind::Ladders(_) | InstantKind::Outcomes(_) => return None,
        })
    }
}

fn number(fraction: &RBig) -> f64 {
    fraction.to_f64().value()
}

fn at_stakes(pay: &RBig, stakes: &[RBig]) -> Vec<StakeResult> {
    let result =
        |stake, gross: RBig| StakeResult { stake: number(stake), gross: number(&gross), net: number(&(gross - stake)) };
    stakes.iter().map(|stake| result(stake, stake * pay)).collect()
}

fn outcome_rows(game: &Instant, draw: &Draw, stakes: &[RBig]) -> Vec<OutcomeRow> {
    let row = |(outcome, (pay, chance)): (usize, (RBig, RBig))| OutcomeRow {
        outcome: (game.name != InstantName::Plinko).then(|| draw.odds.outcome_name(outcome)),
        pay: number(&pay),
        probability: figure(&chance),
        rtp: figure(&(&pay * chance)),
        stakes: at_stakes(&pay, stakes),
    };
    draw.pays.iter().map(|pay| game.paid(&pay.to_big())).zip(draw.odds.chances()).enumerate().map(row).collect()
}

fn crash(game: &Instant, rules: &Crash, of_modes: &[Ratio], stakes: &[RBig]) -> CrashTables {
    let usual = TARGETS.iter().filter_map(|&hundredths| Ratio::new(hundredths, 100));
    let mut targets: Vec<Ratio> = usual.chain(of_modes.iter().copied()).map(|target| game.capped(target)).collect();
    targets.sort();
    targets.dedup();
    let row = |target: Ratio| {
        let (pay, chance) = (game.paid(&target.to_big()), reaching(rules, target).filter(|chance| !chance.is_zero())?);
        let figures = of_outcomes(&with_losses(vec![(pay.clone(), chance.clone())]), Ratio::ONE);
        let (break_even_multiplier, stakes) = (figure(&(RBig::ONE / (&pay * chance))), at_stakes(&pay, stakes));
        Some(TargetRow {
            target: number(&pay),
            hit_rate: figures.hit_rate?,
            rtp: figures.rtp?,
            std_dev: figures.std_dev?,
            break_even_multiplier,
            stakes,
        })
    };
    let bust = Ratio::new(TARGETS[0], 100)
        .and_then(|least| reaching(rules, least))
        .map(|chance| figure(&(RBig::ONE - chance)));
    CrashTables { bust_probability: bust, targets: targets.into_iter().filter_map(row).collect() }
}
