//! The targets of the same game at another RTP, which is written as a variant.
//!
//! Every target on a mode's RTP moves by as much as the base game's. Those on how often things happen stay, as do those
//! on what the base game's features pay. The rest follow the RTP, and are let go.

use parsheet_analysis::{Analysis, Engines, LimitTest, Tester};
use parsheet_load::{Model, NewKey, compile_target};
use parsheet_model::{Measure, Modes, Part, Ratio, Target};
use parsheet_stats::Figure;

/// Unless the model says what is to stay the same, these may differ by these shares: the hit rate, and the odds and the
/// mean win of each feature.
const USUAL: [&str; 3] = ["0.02", "0.01", "0.02"];
/// A mode that has no target on its RTP keeps its gap to the base game within this.
const GAP: &str = "0.1%";

pub(super) struct Version {
    pub name: String,
    /// The entries that add the variant to the model, with its targets.
    pub keys: Vec<NewKey>,
    /// The figures that are to be near the base game's, as far as the targets allow.
    pub wishes: Vec<Target>,
    /// Whether the model has listed those, so that they are targets.
    pub must_be_same: bool,
    pub let_go: Vec<Target>,
}

impl Version {
    /// Returns both limits of each wish, under the keys at which an earlier run wrote them for an earlier base game.
    pub fn limits_of_wishes(&self) -> Vec<NewKey> {
        let of_wish = |wish: &Target| {
            [("at_least", wish.range.at_least), ("at_most", wish.range.at_most)].map(|(end, limit)| {
                let mut keys = target_key(&self.name, wish).0;
                keys.push(end.into());
                Some((keys, written(&wish.measure, limit?.to_f64())))
            })
        };
        self.wishes.iter().flat_map(of_wish).flatten().collect()
    }
}

pub(super) fn name_of(rtp: Ratio) -> String {
    format!("rtp{}", rtp.mul(Ratio::whole(100)).unwrap_or(rtp).to_f64()).replace('.', "_")
}

/// Writes a limit to five significant digits, in the way that its figure is told.
fn written(measure: &Measure, limit: f64) -> String {
    let short = |number: f64| format!("{number:.4e}").parse::<f64>().unwrap_or(number);
    match measure {
        _ if measure.is_odds() && limit > 0.0 && limit < 0.5 => format!("1 in {}", short(1.0 / limit)),
        _ if measure.is_percent() => format!("{}%", short(100.0 * limit)),
        _ => short(limit).to_string(),
    }
}

/// Returns the entry that gives a variant this target.
pub(super) fn target_key(variant: &str, target: &Target) -> NewKey {
    let ends = [("at_least", target.range.at_least), ("at_most", target.range.at_most), ("below", target.range.below)];
    let text = match (&target.measure, target.range.at_least.zip(target.range.at_most)) {
        (Measure::Rtp, Some((least, most))) => {
            let [near, within] = [most.to_f64() + least.to_f64(), most.to_f64() - least.to_f64()]
                .map(|twice| written(&Measure::Rtp, twice / 2.0));
            format!("{{near: {near}, within: {within}}}")
        }
        (measure, _) => format!(
            "{{{}}}",
            ends.iter()
                .filter_map(|(key, end)| Some(format!("{key}: {}", written(measure, (*end)?.to_f64()))))
                .collect::<Vec<_>>()
                .join(", ")
        ),
    };
    (["variants", variant, "targets"].into_iter().map(String::from).chain(target.keys.iter().cloned()).collect(), text)
}

/// The base game, as its versions are derived from it.
pub(super) struct Family<'f> {
    pub engines: &'f Engines<'f>,
    pub analysis: &'f Analysis,
    /// The tolerance of an RTP that has no target.
    pub tolerance: &'f str,
}

impl Family<'_> {
    fn model(&self) -> &Model {
        self.engines.model
    }

    fn is_of_base(&self, target: &Target) -> bool {
        [Modes::Base, Modes::Named(self.engines.name(self.engines.base_mode()).into())].contains(&target.modes)
    }

    /// Returns the stages that the base game plays but doesn't start in.
    fn features(&self) -> Vec<&str> {
        let base = self.engines.base_mode();
        let Some(slot) = self.model().slot_of(base) else { return Vec::new() };
        let is_first = |id: &usize| slot.modes[base].entries.entries.iter().any(|entry| entry.stage == *id);
        slot.stages_of(&slot.modes[base])
            .into_iter()
            .filter(|id| !is_first(id))
            .map(|id| &*slot.stages[id].name)
            .collect()
    }

    fn stays(&self, target: &Target) -> bool {
        use Measure::*;
        match &target.measure {
            Rtp | ResetRtp | HitRate | MaxWin | MaxWinProbability | TopAward | RarestAward | ModeSpread
            | BoughtModes | Cost | LeastCost | RtpFalls | Risk(_) => true,
            Stage(_, Part::Odds) | Label(_, Part::Odds) => true,
            Stage(name, Part::Rtp) | Visit(name, _) => self.is_of_base(target) && self.features().contains(&&**name),
            Label(_, Part::Rtp) => self.is_of_base(target),
            _ => false,
        }
    }

    /// Compiles a target of the base game from the text of a flag.
    fn of_base(&self, text: &str) -> Option<Target> {
        let mut target = compile_target(text, self.engines.name(self.engines.base_mode()), &self.model().game).ok()?;
        target.keys.splice(..2, ["base_mode".into()]);
        Some(Target { modes: Modes::Base, ..target })
    }

    fn test(&self, target: &Target) -> Option<LimitTest> {
        let (modes, all) = self.analysis.numbered_modes();
        Tester::new(self.engines, &modes, &all).tests(std::slice::from_ref(target)).pop()
    }

    /// Returns the target that a figure stays within this share of the base game's, and within the model's own range.
    fn same_as_base(&self, figure: &str, share: f64) -> Option<Target> {
        let value = self
            .test(&self.of_base(&format!("{figure}=0"))?)?
            .value
            .filter(|value| value.value > 0.0 && value.value.is_finite())?;
        let within = (share * value.value).max(if value.is_simulated() { 3.0 * value.error() } else { 0.0 });
        let mut target = self.of_base(&format!("{figure}={:.12}+-{within:.12}", value.value))?;
        for own in self.model().targets.iter().filter(|own| {
            self.is_of_base(own) && own.measure == target.measure && own.relation.is_none() && self.stays(own)
        }) {
            target.range.at_least = target.range.at_least.max(own.range.at_least);
            target.range.at_most =
                [target.range.at_most, own.range.at_most, own.range.below].into_iter().flatten().min();
        }
        Some(target).filter(|target| target.range.at_least <= target.range.at_most)
    }

    pub fn version(&self, rtp: Ratio) -> Version {
        let (name, targets, base) = (name_of(rtp), &self.model().targets, self.engines.base_mode());
        let is_rtp =
            |target: &&Target| matches!(target.measure, Measure::Rtp | Measure::ResetRtp) && target.relation.is_none();
        let of_base = targets.iter().filter(is_rtp).find(|target| {
            target.measure == Measure::Rtp
                && (self.is_of_base(target) || target.modes == Modes::Every)
                && target.range.at_least.and(target.range.at_most).is_some()
        });
        let rtp_of = |mode: usize| self.analysis.modes[mode].rtp.as_ref().map_or(0.0, |rtp: &Figure| rtp.value);
        let middle = of_base.and_then(|target| target.range.at_least?.add(target.range.at_most?)?.div(Ratio::whole(2)));
        let shift = middle
            .or(Ratio::parse(&format!("{:.4}", rtp_of(base))))
            .and_then(|middle| rtp.sub(middle))
            .unwrap_or_default();
        // The settings of a family that has no target on its RTP all get the same one.
        if self.analysis.family.is_some() && !targets.iter().any(|target| is_rtp(&target)) {
            let of_all = self
                .of_base(&format!("rtp={rtp}+-{GAP}"))
                .map(|target| Target { keys: vec!["every_mode".into(), "rtp".into()], ..target });
            let keys = of_all.iter().map(|target| target_key(&name, target)).collect();
            return Version { name, keys, wishes: Vec::new(), must_be_same: false, let_go: Vec::new() };
        }
        let mut keys: Vec<NewKey> = of_base
            .is_none()
            .then(|| self.of_base(&format!("rtp={rtp}+-{}", self.tolerance)))
            .flatten()
            .iter()
            .map(|target| target_key(&name, target))
            .collect();
        for mut target in targets.iter().filter(is_rtp).cloned() {
            for end in [&mut target.range.at_least, &mut target.range.at_most, &mut target.range.below] {
                *end = end.and_then(|end| end.add(shift)).map(|end| end.max(Ratio::ZERO));
            }
            keys.push(target_key(&name, &target));
        }
        let has_rtp = |mode: usize| {
            let applies = |target: &Target| {
                parsheet_analysis::modes_of_target(self.engines, target).iter().any(|modes| modes.0 == mode)
            };
            targets.iter().any(|target| {
                target.measure == Measure::ModeSpread || target.measure == Measure::Rtp && applies(target)
            })
        };
        for mode in (0..self.analysis.modes.len()).filter(|&mode| mode != base && !has_rtp(mode)) {
            let text = format!("rtp={:.4}+-{GAP}", rtp_of(mode) - rtp_of(base) + rtp.to_f64());
            keys.extend(
                compile_target(&text, self.engines.name(mode), &self.model().game)
                    .iter()
                    .map(|target| target_key(&name, target)),
            );
        }
        let let_go: Vec<Target> = targets.iter().filter(|target| !self.stays(target)).cloned().collect();
        let listed = self.model().tunables().same;
        let usual = self.features().into_iter().flat_map(|stage| {
            [(format!("stages.{stage}.trigger_probability"), USUAL[1]), (format!("stages.{stage}.mean_win"), USUAL[2])]
        });
        let usual = [("hit_rate".into(), USUAL[0])]
            .into_iter()
            .chain(usual)
            .filter_map(|(figure, share)| Some((figure, Ratio::parse(share)?)));
        let wishes: Vec<Target> = listed
            .clone()
            .unwrap_or(usual.collect())
            .iter()
            .filter_map(|(figure, share)| self.same_as_base(figure, share.to_f64()))
            .collect();
        keys.extend(wishes.iter().filter(|_| listed.is_some()).map(|target| target_key(&name, target)));
        for target in &let_go {
            // A map may not be left empty, so the highest one that has no other target is taken away.
            let is_kept = |keys_above: &[String]| {
                let kept = targets.iter().filter(|other| self.stays(other)).map(|other| &other.keys[..]);
                kept.chain(keys.iter().filter(|(_, text)| text != "null").map(|(keys, _)| &keys[3..]))
                    .any(|keys| keys.starts_with(keys_above))
            };
            let depth = (1..=target.keys.len()).find(|&depth| !is_kept(&target.keys[..depth]));
            keys.extend(depth.map(|depth| (target_key(&name, target).0[..3 + depth].to_vec(), "null".into())));
        }
        Version { name, keys, wishes, must_be_same: listed.is_some(), let_go }
    }
}
