//! The figures that were signed off, which an exported table is to have in place of the export's own estimates.

use parsheet_analysis::{Engines, usage};
use parsheet_model::Fault;
use parsheet_stats::{Band, Figure, ModeFigures};
use serde_json::Value;
use std::path::Path;

/// An RTP is contradicted if the export's own lies further from it than so many standard errors.
const ERRORS: f64 = 4.0;
/// An RTP that is given as a percentage with two places may be off by this much.
const WRITTEN_TO: f64 = 5e-5;

/// The JSON that `analyze`, `simulate` or `report` printed.
pub(super) struct StoredAnalysis(Value);

fn figure(json: &Value) -> Option<Figure> {
    let value = json["value"].as_f64()?;
    Some(
        json["std_error"]
            .as_f64()
            .map_or(Figure::within(value, json["error_bound"].as_f64().unwrap_or(0.0)), |error| {
                Figure::simulated(value, error)
            }),
    )
}

impl StoredAnalysis {
    /// Reads the file, and refuses it unless it is of the same game.
    pub fn read(path: &Path, engines: &Engines) -> Result<StoredAnalysis, Fault> {
        const HELP: &str =
            "make it with `parsheet analyze MODEL --precision 0.01% --json`, from the model as it now is";
        let refusal = |cause: String| usage(format!("{}: {cause}", path.display()), HELP);
        let text = std::fs::read(path)
            .map_err(|error| error.to_string())
            .and_then(|bytes| parsheet_load::decode(&bytes, None))
            .map_err(refusal)?;
        let (stored, own): (Value, Value) = (
            serde_json::from_str(&text).map_err(|error| refusal(error.to_string()))?,
            serde_json::json!(engines.identity()),
        );
        let is_same = |key: &str| {
            stored[key] == own[key]
                || key == "model_hash" && stored[key].as_str().is_some_and(|hash| engines.model.spec.has_hash(hash))
        };
        match ["model_hash", "variant", "parameters", "strategy"].into_iter().find(|key| !is_same(key)) {
            _ if !stored["modes"].is_object() => Err(refusal("it is no analysis".into())),
            Some(key) => Err(refusal(format!("it is of another game, since its `{key}` differs"))),
            None => Ok(StoredAnalysis(stored)),
        }
    }

    pub fn rtp(&self, mode: &str) -> Result<Figure, Fault> {
        figure(&self.0["modes"][mode]["rtp"]).ok_or_else(|| {
            usage(format!("the stored analysis has no RTP of mode `{mode}`"), "analyze every mode that is exported")
        })
    }

    /// Puts the stored figures in place of those of a mode that are less sharp.
    pub fn sharpen(&self, mode: &str, figures: &mut ModeFigures) {
        let stored = &self.0["modes"][mode];
        let is_sharper = |own: &Option<Figure>, json: &Value| {
            figure(json).filter(|stored| own.as_ref().is_none_or(|own| stored.error() < own.error()))
        };
        if is_sharper(&figures.rtp, &stored["rtp"]).is_none() {
            return;
        }
        let band = |row: &Value| {
            Some(Band {
                from: row["from"].as_f64()?,
                to: row["to"].as_f64(),
                probability: figure(&row["probability"])?,
                rtp: figure(&row["rtp"]),
            })
        };
        if let Some(bands) = stored["bands"].as_array().and_then(|rows| rows.iter().map(band).collect()) {
            figures.bands = bands;
        }
        let of_round = [
            (&mut figures.hit_rate, "hit_rate"),
            (&mut figures.std_dev, "std_dev"),
            (&mut figures.cap_probability, "cap_probability"),
        ];
        let of_stages = figures
            .stages
            .iter_mut()
            .map(|(name, stage)| (&mut stage.trigger_probability, &stored["stages"][name]["trigger_probability"]));
        let of_labels =
            figures.labels.iter_mut().map(|(name, label)| (&mut label.hits, &stored["labels"][name]["hits"]));
        for (own, json) in of_round.into_iter().map(|(own, key)| (own, &stored[key])).chain(of_stages).chain(of_labels)
        {
            if own.as_ref().is_none_or(Figure::is_simulated) {
                *own = figure(json).or(own.take());
            }
        }
    }
}

/// Returns the RTP that the table is to have, or refuses one that the export's `own` contradicts. An exact one stays.
pub(super) fn rtp_to_pay(mode: &str, own: &Figure, signed: Figure) -> Result<Figure, Fault> {
    let slack = |figure: &Figure| figure.error() * if figure.is_simulated() { ERRORS } else { 1.0 };
    if (own.value - signed.value).abs() > slack(own).hypot(slack(&signed)) + WRITTEN_TO {
        let error = if own.error() > 0.0 { format!(" ± {:.4}", 100.0 * own.error()) } else { String::new() };
        let cause = format!(
            "mode `{mode}` returns {:.4}%{error} by its own rules, which contradicts the {:.4}% that was signed off",
            100.0 * own.value,
            100.0 * signed.value
        );
        return Err(usage(
            cause,
            "look at which model, variant and mode that figure is of; `--rtp MODE=RTP` gives each mode its own",
        ));
    }
    Ok(if own.error() == 0.0 { own.clone() } else { signed })
}
