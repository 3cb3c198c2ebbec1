//! The commands that change a design, or set designs side by side.

use crate::error::{IntoError, require};
use crate::{Answer, Error, Game, Number, Options};
use parsheet_design::{DesignRequest, Diff};
use parsheet_model::{Overrides, Ratio, compile_target, is_same_file};
use parsheet_report::pages;
use std::path::PathBuf;

const MOST_POINTS: usize = 1_000;

/// What [`Game::tune`] is to aim at. With no RTP and no target, it takes the model's own `targets`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TunePlan {
    /// The tuned model's file. With several RTPs, each is added to its name, as in `game-94.yaml`.
    pub out: PathBuf,
    /// A design is made for each.
    pub rtps: Vec<Number>,
    /// Each as in `hit_rate=30%`, `std_dev=8+-0.5` or `stages.free.trigger_probability=1 in 150`.
    pub targets: Vec<String>,
    /// Whether `out` may be the model itself, whose strip files are then changed too.
    pub overwrite: bool,
}

impl TunePlan {
    /// For this file, with the model's own targets.
    pub fn new(out: impl Into<PathBuf>) -> TunePlan {
        TunePlan { out: out.into(), ..TunePlan::default() }
    }
}

impl Game {
    /// Writes the model again, with what it marks moved until the targets hold; and then reads and measures that anew.
    pub fn tune(&self, plan: &TunePlan, options: &Options) -> Result<Answer, Error> {
        let is_possible = |rtp: &Number| rtp.0 > Ratio::ZERO && rtp.0 <= Ratio::whole(2);
        require(plan.rtps.iter().all(is_possible), "an RTP must be above 0 and at most 200%, as in `96%` or `0.96`")?;
        let mode = self.run_one(options, |engine, mode| Ok(engine.name(mode).to_owned()))?;
        let brief = |rtp: Option<&Number>| {
            let texts = rtp.map(|rtp| format!("rtp={}", rtp.0)).into_iter().chain(plan.targets.iter().cloned());
            let targets = texts.map(|text| compile_target(&text, &mode, &self.model.game)).collect::<Result<_, _>>();
            let percent = rtp.filter(|_| plan.rtps.len() > 1).and_then(|rtp| rtp.0.mul(Ratio::whole(100)));
            let named = |percent: Ratio| {
                format!("{}-{}.yaml", plan.out.file_stem().unwrap_or_default().display(), percent.to_f64())
            };
            let out = percent.map_or(plan.out.clone(), |percent| plan.out.with_file_name(named(percent)));
            require(
                plan.overwrite || !is_same_file(&self.path, &out),
                "the output is the model itself; name another file, or give `--overwrite`",
            )?;
            Ok(DesignRequest {
                targets: targets.map_err(IntoError::into_error)?,
                is_version: rtp.is_some() && plan.targets.is_empty(),
                out,
            })
        };
        let briefs = plan
            .rtps
            .iter()
            .map(Some)
            .chain(plan.rtps.is_empty().then_some(None))
            .map(brief)
            .collect::<Result<Vec<_>, Error>>()?;
        self.run(options, |engine, _| {
            let tuning = engine.tune(&self.path, &briefs, options.rounds)?;
            Ok(Answer::new(&tuning, pages::tuning(&tuning), tuning.designs.iter().all(|design| design.met)))
        })
    }

    /// The figures with one of the model's parameters at each of these values.
    pub fn sweep(&self, parameter: &str, values: &[Number], options: &Options) -> Result<Answer, Error> {
        require((1..=MOST_POINTS).contains(&values.len()), "a sweep has from 1 to 1,000 values")?;
        let values: Vec<Ratio> = values.iter().map(|value| value.0).collect();
        self.run(options, |engine, modes| {
            let sweep = engine.sweep(modes, parameter, &values, options.rounds)?;
            Ok(Answer::new(&sweep, pages::sweep(&sweep), true))
        })
    }

    /// What one more credit on each pay, and one more of each symbol on each reel, adds to the RTP.
    pub fn worth(&self, options: &Options) -> Result<Answer, Error> {
        self.run_one(options, |engine, mode| {
            let worth = engine.worth(mode, options.rounds)?;
            Ok(Answer::new(&worth, pages::worth(&worth), true))
        })
    }

    /// What has changed from this game to the other. A variant, parameters or a strategy apply to the other alone.
    pub fn diff(&self, other: &Game, options: &Options) -> Result<Answer, Error> {
        let analyzed = |game: &Game, options: &Options| {
            game.run(options, |engine, modes| Ok((engine.model.clone(), engine.analyze(modes, options.rounds)?)))
        };
        let (old, before) = analyzed(self, &Options { overrides: Overrides::default(), ..options.clone() })?;
        let (new, after) = analyzed(other, options)?;
        let diff = Diff::new([&old, &new], before, after);
        Ok(Answer::new(&diff, pages::diff(&diff, options.full), true))
    }
}
