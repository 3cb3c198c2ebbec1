//! Two hold-and-win designs with one RTP, side by side: `cargo run --release --example compare`.

use parsheet::{Error, Game, Options, SessionPlan};

fn main() -> Result<(), Error> {
    println!("{:<14} {:>7} {:>10} {:>13} {:>21}", "design", "RTP", "deviation", "feature odds", "ruin in 1,000 rounds");
    for name in ["hold-frequent", "hold-rare"] {
        let game = Game::load(format!("examples/{name}.yaml"))?;
        let (analysis, session) =
            (game.analyze(&Options::new())?, game.session(&SessionPlan::new(1000), &Options::new())?);
        let of_round = |keys: &[&str]| {
            analysis.figure(&[&["modes", "base"], keys].concat()).map_or(f64::NAN, |figure| figure.value)
        };
        let ruin = session.figure(&["ruin_probability"]).map_or(f64::NAN, |figure| 100.0 * figure.value);
        let (rtp, deviation) = (100.0 * of_round(&["rtp"]), of_round(&["std_dev"]));
        let odds = format!("1 in {:.0}", 1.0 / of_round(&["stages", "hold", "visits"]));
        println!("{name:<14} {rtp:>6.2}% {deviation:>10.2} {odds:>13} {ruin:>20.1}%");
    }
    Ok(())
}
