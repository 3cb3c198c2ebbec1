//! The figures of a mode whose rounds may stake more than their cost.
//!
//! The engines divide every RTP by the mode's cost. The true one is the mean win over the mean stake.

use crate::{Figure, LadderFigures, ModeFigures};

const OVER_STAKE: &str = "Rules may stake more in mid-round, so each RTP and deviation is divided by the mean stake.";

impl ModeFigures {
    /// Divides the RTPs and the deviations by the mean stake, in place of the cost. They become missing if that mean is.
    /// This must be done once, after all gaps have been filled.
    pub fn over_mean_stake(mut self) -> ModeFigures {
        let Some(cost) = self.cost else { return self };
        let costs = |stake: &Option<Figure>| stake.as_ref().map(|stake| stake.scaled(1.0 / cost));
        let restate = |figure: &mut Option<Figure>, costs: &Option<Figure>| {
            *figure = figure.as_ref().zip(costs.as_ref()).map(|(figure, costs)| figure.over(costs));
        };
        for strategy in self.choices.strategies.values_mut() {
            let costs = costs(&strategy.mean_stake);
            [&mut strategy.rtp, &mut strategy.std_dev].into_iter().for_each(|figure| restate(figure, &costs));
        }
        let costs = costs(&self.mean_stake);
        let mut all = vec![&mut self.rtp, &mut self.rtp_uncapped, &mut self.rtp_removed_by_cap, &mut self.std_dev];
        all.push(&mut self.rtp_added_by_rounding);
        all.extend(self.bands.iter_mut().map(|band| &mut band.rtp));
        all.extend(self.labels.values_mut().map(|label| &mut label.rtp));
        // The game without its ladders may have another mean stake.
        self.ladder = LadderFigures::default();
        for stage in self.stages.values_mut() {
            all.push(&mut stage.rtp);
            let Some(costs) = &costs else {
                (stage.wins, stage.cascade.drop_rtps) = Default::default();
                continue;
            };
            stage.cascade.drop_rtps.iter_mut().for_each(|rtp| *rtp = rtp.over(costs));
            for wins in stage.wins.values_mut() {
                wins.combinations.iter_mut().for_each(|row| row.rtp = row.rtp.over(costs));
                all.push(&mut wins.rtp);
            }
        }
        all.into_iter().for_each(|figure| restate(figure, &costs));
        self.notes.push(OVER_STAKE.into());
        self
    }
}
