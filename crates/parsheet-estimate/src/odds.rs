//! Odds that favour what pays: a mixture of components, each with its own weights for every table of a step.
//!
//! A step draws one component, and then all its entries from that. Its weight is `p / q`, which is its natural chance
//! over its chance under the whole mixture. The first component is the natural odds, so a weight is at most 1 over that
//! component's share.

use parsheet_fast::{Table, TableId};
use parsheet_play::Rng;

pub(crate) const COMPONENTS: usize = 16;

/// A number for each component.
pub(crate) type ByComponent = [f32; COMPONENTS];

/// The mixture of one pause.
#[derive(Clone)]
pub(crate) struct Odds {
    /// The chance of each component.
    pub shares: ByComponent,
    components: Vec<AliasColumn>,
    /// For each table of the game, the row of its first entry, if the components have weights of their own for it.
    pub first_rows: Vec<Option<u32>>,
    /// For each row, the chance of that entry under each component, over its natural chance.
    pub ratios: Vec<ByComponent>,
    /// For each component, the column of each row.
    columns: Vec<AliasColumn>,
}

/// One column of Walker's alias method: its own entry is drawn below a threshold, and another one above.
#[derive(Clone, Copy, Default)]
struct AliasColumn {
    threshold: u32,
    other: u32,
}

/// Builds the columns for these chances. Returns them with the chances that they really give, after rounding.
fn alias_columns(chances: &[f64]) -> (Vec<AliasColumn>, Vec<f64>) {
    const WHOLE: f64 = (1u64 << 32) as f64;
    let (count, total) = (chances.len() as f64, chances.iter().sum::<f64>());
    let mut heights: Vec<f64> = chances.iter().map(|chance| chance * count / total).collect();
    let tallest = (0..heights.len()).max_by(|&one, &other| heights[one].total_cmp(&heights[other])).unwrap_or(0);
    let (mut short, mut tall): (Vec<usize>, Vec<usize>) = (0..heights.len()).partition(|&entry| heights[entry] < 1.0);
    let mut columns: Vec<_> =
        (0..heights.len()).map(|entry| AliasColumn { threshold: 0, other: entry as u32 }).collect();
    while let Some(entry) = short.pop() {
        let other = tall.last().copied().unwrap_or(tallest);
        columns[entry] = AliasColumn { threshold: (heights[entry] * WHOLE).ceil() as u32, other: other as u32 };
        heights[other] -= 1.0 - heights[entry];
        short.extend(tall.pop_if(|_| heights[other] < 1.0));
    }
    let mut given = vec![0.0; chances.len()];
    for (entry, column) in columns.iter().enumerate() {
        given[entry] += f64::from(column.threshold) / WHOLE / count;
        given[column.other as usize] += (1.0 - f64::from(column.threshold) / WHOLE) / count;
    }
    (columns, given)
}

#[inline(always)]
fn draw(columns: &[AliasColumn], rng: &mut Rng) -> usize {
    let product = u128::from(rng.word()) * columns.len() as u128;
    let (entry, height) = ((product >> 64) as u32, (product as u64 >> 32) as u32);
    let column = columns[entry as usize];
    std::hint::select_unpredictable(height < column.threshold, entry, column.other) as usize
}

impl Odds {
    /// Builds a mixture. `chances` has some tables, each with the chance of every entry under every component.
    pub fn new(tables: &[Table], shares: &[f64; COMPONENTS], chances: &[(TableId, Vec<[f64; COMPONENTS]>)]) -> Odds {
        let (components, shares) = alias_columns(shares);
        let rows = chances.iter().map(|(_, entries)| entries.len()).sum();
        let (mut first_rows, mut ratios) = (vec![None; tables.len()], vec![[1.0; COMPONENTS]; rows]);
        let (mut columns, mut first) = (vec![AliasColumn::default(); COMPONENTS * rows], 0);
        for (table, entries) in chances {
            for component in 1..COMPONENTS {
                let (own, given) = alias_columns(&entries.iter().map(|chances| chances[component]).collect::<Vec<_>>());
                columns[component * rows + first..][..own.len()].copy_from_slice(&own);
                for (entry, given) in
                    given.into_iter().enumerate().filter(|&(entry, _)| tables[*table].weights.as_slice()[entry] > 0)
                {
                    ratios[first + entry][component] = (given / tables[*table].weights.chance(entry)) as f32;
                }
            }
            (first_rows[*table], first) = (Some(first as u32), first + entries.len());
        }
        Odds {
            shares: std::array::from_fn(|component| shares[component] as f32),
            components,
            first_rows,
            ratios,
            columns,
        }
    }

    #[inline(always)]
    pub fn draw_component(&self, rng: &mut Rng) -> usize {
        draw(&self.components, rng)
    }

    /// Draws one of a table's entries under a component other than the first.
    #[inline(always)]
    pub fn draw_entry(&self, component: usize, first_row: usize, entries: usize, rng: &mut Rng) -> usize {
        draw(&self.columns[component * self.ratios.len() + first_row..][..entries], rng)
    }

    /// Returns the weight of a step, from the product of its entries' ratios.
    #[inline(always)]
    pub fn weight(&self, ratios: &ByComponent) -> f64 {
        let mut sums = [0.0f32; 4];
        for (shares, ratios) in self.shares.as_chunks::<4>().0.iter().zip(ratios.as_chunks::<4>().0) {
            sums = std::array::from_fn(|lane| sums[lane] + shares[lane] * ratios[lane]);
        }
        1.0 / f64::from((sums[0] + sums[2]) + (sums[1] + sums[3]))
    }
}

#[inline(always)]
pub(crate) fn multiply(products: &mut ByComponent, ratios: &ByComponent) {
    products.iter_mut().zip(ratios).for_each(|(product, ratio)| *product *= ratio);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alias_columns_give_their_chances_and_never_an_impossible_entry() {
        let chances = [0.0, 0.5, 1e-9, 0.0, 0.2, 0.3 - 1e-9, 0.0];
        let (columns, given) = alias_columns(&chances);
        assert!(
            chances
                .iter()
                .zip(&given)
                .all(|(wanted, given)| (wanted - given).abs() < 1e-9 && (*wanted == 0.0) == (*given == 0.0))
        );
        let (mut rng, mut drawn) = (Rng::new(1, 0, 0), [0.0; 7]);
        (0..100_000).for_each(|_| drawn[draw(&columns, &mut rng)] += 1e-5);
        assert!(
            drawn.iter().zip(chances).all(|(drawn, chance)| (drawn - chance).abs() <= 0.007 * chance.sqrt()),
            "{drawn:?}"
        );
    }
}
