//! How a formula's result moves with each input. An input that moves no result isn't offered as one.

use std::sync::Arc;

/// The inputs that move a result, each with the rate at which it does. An input is known by its place among the cells
/// of its sheet, and the list is in that order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slopes(Arc<[(usize, f64)]>);

impl Slopes {
    pub fn of_input(input: usize) -> Slopes {
        Slopes([(input, 1.0)].into())
    }

    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|&(input, _)| input)
    }

    /// Applies the chain rule to a result that moves with each of these parts at the given rate. Rates that cancel are
    /// dropped, as those of a table's only weight do.
    pub fn chained<'a>(parts: impl IntoIterator<Item = (&'a Slopes, f64)>) -> Slopes {
        let scaled = |(slopes, rate): (&'a Slopes, f64)| slopes.0.iter().map(move |&(input, own)| (input, own * rate));
        let mut all: Vec<(usize, f64)> = parts.into_iter().flat_map(scaled).collect();
        all.sort_by_key(|&(input, _)| input);
        let summed = all.chunk_by(|one, other| one.0 == other.0).filter_map(|rates| {
            let (sum, size) = rates.iter().fold((0.0, 0.0), |(sum, size), (_, rate)| (sum + rate, size + rate.abs()));
            (f64::abs(sum) > 1e-11 * size).then_some((rates[0].0, sum))
        });
        Slopes(summed.collect())
    }
}
