//! The settings of an instant game as one table, with the best and the worst of them.

use indexmap::IndexMap;
use parsheet_model::Instant;
use parsheet_stats::{Figure, ModeFigures};
use serde::Serialize;

/// Which mode each setting is, and which modes pay back the most and the least.
#[derive(Clone, Debug, Serialize)]
pub struct Family {
    /// The keys in which the settings differ.
    pub keys: Vec<&'static str>,
    /// For each mode that is a setting, its value of each of those keys.
    pub settings: IndexMap<String, Vec<String>>,
    /// The mode with the highest RTP, after rounding and the cap.
    pub best: FamilySetting,
    pub worst: FamilySetting,
}

/// One mode that stands out, with its RTP.
#[derive(Clone, Debug, Serialize)]
pub struct FamilySetting {
    /// The first of the modes that have this RTP.
    pub mode: String,
    pub rtp: Figure,
    /// How many modes have it.
    pub modes: usize,
}

impl Family {
    /// Returns `None` unless the game has settings, and `modes` has the RTP of each of its modes.
    pub(crate) fn of(game: &Instant, modes: &IndexMap<String, ModeFigures>) -> Option<Family> {
        let keys = game.settings.iter().max_by_key(|setting| setting.len()).filter(|_| game.is_family())?;
        let rtps: Vec<(&String, &Figure)> =
            game.modes.iter().map(|(name, _)| Some((name, modes.get(name)?.rtp.as_ref()?))).collect::<Option<_>>()?;
        let extreme = |sign: f64| {
            let &(mode, rtp) =
                rtps.iter().min_by(|one, other| (sign * other.1.value).total_cmp(&(sign * one.1.value)))?;
            let modes = rtps.iter().filter(|(_, other)| other.value == rtp.value).count();
            Some(FamilySetting { mode: mode.clone(), rtp: rtp.clone(), modes })
        };
        let settings = game.modes.iter().zip(&game.settings).filter(|(_, setting)| !setting.is_empty());
        Some(Family {
            keys: keys.iter().map(|(key, _)| *key).collect(),
            settings: settings
                .map(|((name, _), setting)| (name.clone(), setting.iter().map(|(_, value)| value.clone()).collect()))
                .collect(),
            best: extreme(1.0)?,
            worst: extreme(-1.0)?,
        })
    }
}
