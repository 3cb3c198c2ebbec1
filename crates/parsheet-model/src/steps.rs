//! Step tables.

/// Entries by count, in rising order. The one with the largest count not above the actual one applies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Steps<T>(pub Vec<(u32, T)>);

impl<T> Steps<T> {
    /// Returns the step that applies to `count`, as the step's own count and its entry.
    #[inline]
    pub fn step(&self, count: u32) -> Option<&(u32, T)> {
        self.0.iter().rev().find(|(from, _)| *from <= count)
    }

    #[inline]
    pub fn at(&self, count: u32) -> Option<&T> {
        self.step(count).map(|(_, entry)| entry)
    }
}
