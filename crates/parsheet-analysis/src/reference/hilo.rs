//! Where Hi-Lo's edge comes from: by button, by card, by strategy and by the length of a run.

use super::number;
use dashu_ratio::RBig;
use indexmap::IndexMap;
use parsheet_exact::instant::figure;
use parsheet_model::{HiLo, HiLoBet, Ratio, Strategy};
use parsheet_stats::Figure;
use serde::Serialize;

/// The numbers of calls in a row that the ladder table shows.
const LADDER_CALLS: [u32; 12] = [1, 2, 3, 4, 5, 10, 15, 20, 30, 40, 50, 60];

/// The reference tables of a Hi-Lo game.
#[derive(Clone, Debug, Serialize)]
pub struct HiLoTables {
    pub buttons: Vec<ButtonRow>,
    pub cards: Vec<CardRow>,
    /// The house edge of one call, averaged over all cards, by strategy.
    pub strategy_edges: IndexMap<String, Figure>,
    /// The rows for runs of calls that are all made on the same kind of button.
    pub ladder: Vec<LadderRow>,
}

/// The odds and the house edge of a button that wins on this many ranks.
#[derive(Clone, Debug, Serialize)]
pub struct ButtonRow {
    pub winning_ranks: u32,
    pub probability: Figure,
    pub fair_odds: f64,
    pub stored_odds: f64,
    /// The share of the fair odds that is lost in the stored odds.
    pub lost_to_rounding: Figure,
    /// The payout of one winning call followed by a cash-out.
    pub payout: f64,
    pub edge: Figure,
}

/// The two buttons that are offered on one card.
#[derive(Clone, Debug, Serialize)]
pub struct CardRow {
    pub rank: u32,
    /// The buttons' names. The higher button comes first, here and in `winning_ranks` and `edges`.
    pub names: [&'static str; 2],
    pub winning_ranks: [u32; 2],
    pub edges: [Figure; 2],
    /// The button with the smaller house edge: `likelier`, `unlikelier` or `tie`.
    pub cheaper: &'static str,
}

/// The odds and the payout of winning this many calls in a row on one kind of button.
#[derive(Clone, Debug, Serialize)]
pub struct LadderRow {
    pub winning_ranks: u32,
    pub calls: u32,
    pub probability: Figure,
    pub fair_multiplier: f64,
    pub payout: f64,
    pub edge: Figure,
}

impl HiLoTables {
    pub(super) fn new(rules: &HiLo, bets: &[HiLoBet], cap: Option<Ratio>) -> HiLoTables {
        let button = |winning_ranks: u32| {
            let (chance, stored) = (rules.chance(winning_ranks), rules.stored_odds(winning_ranks));
            ButtonRow {
                winning_ranks,
                probability: figure(&chance),
                fair_odds: number(&(RBig::ONE / &chance)),
                stored_odds: number(&stored),
                lost_to_rounding: figure(&(RBig::ONE - chance * &stored)),
                payout: number(&rules.payout(&stored)),
                edge: figure(&rules.edge(winning_ranks)),
            }
        };
        let card = |rank: u32| {
            let buttons = rules.buttons(rank);
            let winning_ranks = buttons.each_ref().map(|button| button.winning_ranks());
            let edges = winning_ranks.map(|winning| rules.edge(winning));
            let cheaper = match (edges[0] < edges[1]) == (winning_ranks[0] > winning_ranks[1]) {
                _ if edges[0] == edges[1] => "tie",
                true => "likelier",
                false => "unlikelier",
            };
            CardRow {
                rank,
                names: buttons.map(|button| button.name),
                winning_ranks,
                edges: edges.each_ref().map(figure),
                cheaper,
            }
        };
        let mean_edge = |strategy: Strategy| {
            let choices = (1..=rules.ranks).map(|card| rules.choices(strategy, card));
            let shares = choices.flat_map(|all| {
                all.iter().map(|button| rules.edge(button.winning_ranks()) / RBig::from(all.len())).collect::<Vec<_>>()
            });
            figure(&(shares.fold(RBig::ZERO, |sum, share| sum + share) / RBig::from(rules.ranks)))
        };
        let of_modes =
            bets.iter().filter_map(|bet| if let Strategy::Winning(ranks) = bet.strategy { Some(ranks) } else { None });
        let mut climbed: Vec<u32> =
            [1, rules.ranks.div_ceil(2), rules.ranks - 1].into_iter().chain(of_modes.take(3)).collect();
        climbed.sort_by_key(|&ranks| std::cmp::Reverse(ranks));
        climbed.dedup();
        HiLoTables {
            buttons: (1..rules.ranks).map(button).collect(),
            cards: (1..=rules.ranks).map(card).collect(),
            strategy_edges: Strategy::NAMED
                .iter()
                .map(|&(name, strategy)| (name.into(), mean_edge(strategy)))
                .collect(),
            ladder: climbed.into_iter().flat_map(|winning_ranks| ladder(rules, winning_ranks, cap)).collect(),
        }
    }
}

/// Returns the rows for one kind of button. They end where the payout passes the cap, or the chance falls to 1e-12.
fn ladder(rules: &HiLo, winning_ranks: u32, cap: Option<Ratio>) -> impl Iterator<Item = LadderRow> {
    LADDER_CALLS.into_iter().map_while(move |calls| {
        let (chance, payout) = (
            rules.chance(winning_ranks).pow(calls as isize),
            rules.payout(&rules.stored_odds(winning_ranks).pow(calls as isize)),
        );
        let is_offered = cap.is_none_or(|cap| payout <= cap.to_big()) && number(&chance) > 1e-12;
        let (fair_multiplier, edge) = (number(&(RBig::ONE / &chance)), figure(&(RBig::ONE - &chance * &payout)));
        is_offered.then(|| LadderRow {
            winning_ranks,
            calls,
            probability: figure(&chance),
            fair_multiplier,
            payout: number(&payout),
            edge,
        })
    })
}
