//! Seeded choices for writing random models.

use parsheet_play::Rng;

pub struct Dice(Rng);

impl Dice {
    pub fn new(seed: u64) -> Dice {
        Dice(Rng::new(seed, 0, 0))
    }

    pub fn from(&mut self, least: u64, most: u64) -> u64 {
        least + self.0.below(most - least + 1)
    }

    pub fn one_in(&mut self, count: u64) -> bool {
        self.0.below(count) == 0
    }

    pub fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.0.below(options.len() as u64) as usize]
    }

    pub fn maybe(&mut self, one_in: u64, options: &[&str]) -> String {
        if self.one_in(one_in) { self.pick(options).into() } else { String::new() }
    }

    pub fn list(&mut self, count: usize, mut item: impl FnMut(&mut Dice, usize) -> String) -> String {
        (0..count).map(|index| item(self, index)).collect::<Vec<_>>().join(", ")
    }

    pub fn pick_owned(&mut self, options: &[String]) -> String {
        options[self.0.below(options.len() as u64) as usize].clone()
    }
}
