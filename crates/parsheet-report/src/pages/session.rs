//! A session, from the player's side and from the house's.

use crate::document::{Block, Cell, Chart, Marks, Scale, Series, Table, Tone, led_by};
use crate::number::{Style, plain};
use parsheet_analysis::{Session, WalletFigures};
use parsheet_model::Ratio;
use parsheet_stats::Figure;

const CHANCE: Style = Style::Percent(4);
const MONEY: Style = Style::Fixed(2);

pub(super) fn blocks(session: &Session) -> Vec<Block> {
    let (plan, figures) = (&session.plan, &session.figures);
    let (bets, percent) = (
        |bets: Option<Ratio>| plain(bets.unwrap_or_default().to_f64()),
        |share: f64| format!("{}%", plain(100.0 * share)),
    );
    let (rounds, bankroll) = (plain(plan.rounds as f64), bets(Some(plan.bankroll)));
    let unlimited = [
        ("Average result, which is wins less stakes".into(), Cell::of(&figures.mean_result, MONEY)),
        ("Ahead at the end".into(), Cell::of(&figures.profit_probability, CHANCE)),
        (format!("Bankroll for a {} risk of ruin", percent(plan.risk)), Cell::of(&figures.bankroll_needed, MONEY)),
        (
            format!("{} rounds in a row without a win", plain(plan.streak as f64)),
            Cell::of(&figures.streak_probability, CHANCE),
        ),
        ("Median longest such run".into(), Cell::of(&figures.median_longest_streak, Style::Fixed(0))),
    ];
    let limited = [
        ("Ruin".into(), Cell::of(&figures.ruin_probability, CHANCE)),
        (format!("Stopped by a loss of {}", bets(plan.stop_loss)), Cell::of(&figures.stop_loss_probability, CHANCE)),
        (
            format!("Stopped by a profit of {}", bets(plan.take_profit)),
            Cell::of(&figures.take_profit_probability, CHANCE),
        ),
        ("Median rounds played".into(), Cell::of(&figures.median_rounds, Style::Fixed(0))),
    ];
    let stops =
        [("a loss", plan.stop_loss), ("a profit", plan.take_profit)].into_iter().filter(|(_, limit)| limit.is_some());
    let stops: String = stops.map(|(what, limit)| format!(", or at {what} of {}", bets(limit))).collect();
    let house = [
        ("Chance of a loss".into(), Cell::of(&figures.profit_probability, CHANCE)),
        ("Average loss, when there is one".into(), Cell::of(&figures.mean_house_loss, MONEY)),
        (format!("Reserve for {} confidence", percent(plan.confidence)), Cell::of(&figures.house_reserve, MONEY)),
    ];
    let stake =
        plan.stake.map_or(String::new(), |stake| format!(" Wins are rounded as at a stake of {}.", bets(Some(stake))));
    let cut_off = |median: &Option<Figure>| match median {
        Some(median) if median.is_cut_off => " A figure that says “over” goes on past the rounds that were followed.",
        _ => "",
    };
    let percentiles = figures.percentiles.iter().map(|row| {
        vec![percent(row.level).into(), Cell::of(&row.result, MONEY), Cell::of(&row.rtp, Style::Percent(2))]
    });
    let waits = session.waits.iter().map(|(stage, wait)| {
        let rounds = [&wait.mean, &wait.median, &wait.percentile_95].map(|rounds| Cell::of(rounds, Style::Fixed(0)));
        [stage.into()].into_iter().chain(rounds).chain([Cell::of(&wait.never_probability, Style::Percent(2))]).collect()
    });
    let fan = (0..5).map(|level| {
        Series::new(
            "",
            [(0.0, 0.0)].into_iter().chain(figures.fan.iter().map(|at| (at.rounds as f64, at.results[level].value))),
        )
    });
    let lasting =
        [(0.0, 1.0)].into_iter().chain(figures.survival.iter().map(|at| (at.rounds as f64, at.probability.value)));
    let mut blocks = vec![
        Table::of_figures(format!("A player who plays all {rounds} rounds"), unlimited)
            .note(format!(
                "Money is in bets. No bankroll or limit stops this player.{stake}{}",
                cut_off(&figures.median_longest_streak)
            ))
            .block(),
        Table::of_figures(format!("A player with {bankroll} bets, for up to {rounds} rounds"), limited)
            .note(format!(
                "This player stops when the balance can't pay for a round{stops}.{}",
                cut_off(&figures.median_rounds)
            ))
            .block(),
        Chart::block(
            format!("Bankroll fan: {}", session.mode),
            Marks::Fan,
            Scale::Linear("Rounds"),
            Scale::Linear("Result, in bets"),
            fan,
        ),
        Chart::block(
            format!("Survival from {bankroll} bets: {}", session.mode),
            Marks::Lines,
            Scale::Linear("Rounds"),
            Scale::Percent("Still playing"),
            [Series::new("", lasting)],
        ),
        Table::new(
            format!("Percentiles after all {rounds} rounds"),
            &["Percentile", "Result", "Observed RTP"],
            percentiles,
        )
        .block(),
        Table::of_figures(format!("The house, if all {rounds} rounds are played"), house).block(),
        Table::new(
            "Rounds until a feature",
            &["Feature", "Average", "Median", "95% within", "None in the session"],
            waits,
        )
        .block(),
    ];
    blocks.extend(session.wallet.iter().flat_map(wallet));
    blocks.extend(session.notes.iter().map(|note| Block::Notice(Tone::Warning, note.clone())));
    blocks
}

fn wallet(wallet: &WalletFigures) -> [Block; 2] {
    let stakes = wallet.stakes.iter().map(|row| {
        let taken = [&row.down, &row.nearest, &row.carry].map(|taken| Cell::of(taken, CHANCE));
        led_by(Cell::Number(row.stake, Style::Plain), taken)
    });
    let stakes =
        Table::new("RTP lost by paying whole coins", &["Stake", "Rounding down", "To nearest", "Carrying"], stakes);
    let ledger = &wallet.sample_ledger;
    let amounts = [
        ("Opening balance", ledger.opening),
        ("+ topped up by resets", ledger.topped_up),
        ("+ won", ledger.won),
        ("− staked", ledger.staked),
        ("− lost to rounding", ledger.lost_to_rounding),
        ("− in the reserve", ledger.reserve),
        ("= closing balance", ledger.balance),
    ];
    let rows = amounts
        .map(|(name, amount)| vec![name.into(), Cell::Number(amount.try_into().unwrap_or(f64::NAN), Style::Fixed(2))]);
    let note = format!("The coin is {}, and the wallet's rounding is “{}”.", plain(wallet.coin), wallet.rounding);
    let title = format!("One simulated session of {} rounds in the wallet", plain(ledger.rounds as f64));
    [stakes.note(note).block(), Table::new(title, &["Entry", "Amount"], rows).block()]
}
