//! Two hold-and-win designs with one RTP, side by side: `cargo run --release --example compare`.

use parsheet::{Error, Game, Options, SessionPlan};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
const DESIGNS: [&str; 2] = ["hold-frequent", "hold-rare"];

/// The RTP, the deviation, the feature's chance, and that of ruin in 1,000 rounds.
fn profile(design: &str) -> Result<[f64; 4], Error> {
    let (game, options) = (Game::load(format!("{FOLDER}/{design}.yaml"))?, Options::new());
    let analysis = game.analyze(&options)?.analysis()?;
    let (base, session) = (analysis.mode("base")?, game.session(&SessionPlan::new(1000), &options)?.session()?);
    let figures = [&base.rtp, &base.std_dev, &base.stage("hold")?.visits, &session.ruin_probability];
    Ok(figures.map(|figure| figure.as_ref().map_or(f64::NAN, |figure| figure.value)))
}

fn main() -> Result<(), Error> {
    println!("{:<14} {:>7} {:>10} {:>13} {:>21}", "design", "RTP", "deviation", "feature odds", "ruin in 1,000 rounds");
    for design in DESIGNS {
        let [rtp, deviation, feature, ruin] = profile(design)?;
        let odds = format!("1 in {:.0}", 1.0 / feature);
        println!("{design:<14} {:>6.2}% {deviation:>10.2} {odds:>13} {:>20.1}%", 100.0 * rtp, 100.0 * ruin);
    }
    Ok(())
}

#[test]
fn the_rarer_feature_ruins_more_players_at_the_same_rtp() {
    let [frequent, rare] = DESIGNS.map(|design| profile(design).unwrap());
    assert!((frequent[0] - rare[0]).abs() < 0.002, "{frequent:?} {rare:?}");
    assert!(rare[1] > frequent[1] && rare[2] < frequent[2] && rare[3] > frequent[3], "{frequent:?} {rare:?}");
}
