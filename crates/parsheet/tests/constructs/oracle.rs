//! The means to write a round in plain Rust, and to walk every way in which it can go.

/// Unlike each other and not symmetric, so that a mirrored or shifted reading gives another answer.
pub const STRIPS: [&str; 3] = ["AABCWK", "BAWCCAK", "CAKBAAWB"];
pub const BLANK: char = '.';

/// Replays the draws of one path, and takes the first outcome of each draw beyond it.
pub struct Dice {
    /// Each draw's outcome, and how many it had.
    path: Vec<(usize, usize)>,
    used: usize,
    chance: f64,
}

impl Dice {
    fn step(&mut self, outcomes: usize) -> usize {
        if self.used == self.path.len() {
            self.path.push((0, outcomes));
        }
        self.used += 1;
        self.path[self.used - 1].0
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.chance /= bound as f64;
        self.step(bound)
    }

    pub fn table<T: Copy>(&mut self, table: &[(T, u32)]) -> T {
        let (value, weight) = table[self.step(table.len())];
        self.chance *= f64::from(weight) / f64::from(table.iter().map(|entry| entry.1).sum::<u32>());
        value
    }

    pub fn chance(&mut self, times: u32, out_of: u32) -> bool {
        self.table(&[(true, times), (false, out_of - times)])
    }

    /// Takes one piece out of the deck.
    pub fn take<T>(&mut self, deck: &mut Vec<T>) -> T {
        deck.remove(self.below(deck.len()))
    }
}

/// Every outcome of `round`, with its chance.
pub fn outcomes<T>(round: impl Fn(&mut Dice) -> T) -> Vec<(f64, T)> {
    let (mut all, mut path) = (Vec::new(), Vec::new());
    loop {
        let mut dice = Dice { path, used: 0, chance: 1.0 };
        let outcome = round(&mut dice);
        all.push((dice.chance, outcome));
        path = dice.path;
        let Some(last) = path.iter().rposition(|&(taken, outcomes)| taken + 1 < outcomes) else { return all };
        path.truncate(last + 1);
        path[last].0 += 1;
    }
}

/// The distribution of a win.
pub struct Law(Vec<(f64, f64)>);

impl Law {
    pub fn of(round: impl Fn(&mut Dice) -> f64) -> Law {
        Law(outcomes(round))
    }

    /// Of the rounds that give a win at all.
    pub fn given(round: impl Fn(&mut Dice) -> Option<f64>) -> Law {
        let kept: Vec<_> = outcomes(round).into_iter().filter_map(|(chance, win)| Some((chance, win?))).collect();
        let total: f64 = kept.iter().map(|outcome| outcome.0).sum();
        Law(kept.into_iter().map(|(chance, win)| (chance / total, win)).collect())
    }

    pub fn expect(&self, of: impl Fn(f64) -> f64) -> f64 {
        self.0.iter().map(|&(chance, win)| chance * of(win)).sum()
    }

    pub fn mean(&self) -> f64 {
        self.expect(|win| win)
    }

    pub fn std_dev(&self) -> f64 {
        let mean = self.mean();
        self.expect(|win| (win - mean).powi(2)).sqrt()
    }

    pub fn hit_rate(&self) -> f64 {
        self.expect(|win| f64::from(win > 0.0))
    }
}

/// A reel and a row, both from 0.
pub type Place = (usize, usize);

/// A window on some strips.
#[derive(Clone)]
pub struct Board {
    /// By reel, then by row.
    pub cells: Vec<Vec<char>>,
    strips: Vec<&'static [u8]>,
    /// The highest stop of each strip that has shown.
    tops: Vec<usize>,
}

impl Board {
    pub fn at_stops(strips: &[&'static str], stops: &[usize], heights: &[usize]) -> Board {
        let strips: Vec<_> = strips.iter().map(|strip| strip.as_bytes()).collect();
        let shown = |reel: usize, row: usize| char::from(strips[reel][(stops[reel] + row) % strips[reel].len()]);
        let cells = (0..strips.len()).map(|reel| (0..heights[reel]).map(|row| shown(reel, row)).collect()).collect();
        Board { cells, strips, tops: stops.to_vec() }
    }

    pub fn spin_on(dice: &mut Dice, strips: &[&'static str], rows: usize) -> Board {
        let stops: Vec<_> = strips.iter().map(|strip| dice.below(strip.len())).collect();
        Board::at_stops(strips, &stops, &vec![rows; strips.len()])
    }

    pub fn spin(dice: &mut Dice, rows: usize) -> Board {
        Board::spin_on(dice, &STRIPS, rows)
    }

    /// The cells that show any of these letters, reel by reel from the top.
    pub fn find(&self, symbols: &str) -> Vec<Place> {
        let places = (0..self.cells.len()).flat_map(|reel| (0..self.cells[reel].len()).map(move |row| (reel, row)));
        places.filter(|&(reel, row)| symbols.contains(self.cells[reel][row])).collect()
    }

    pub fn count(&self, symbols: &str) -> f64 {
        self.find(symbols).len() as f64
    }

    pub fn count_on(&self, symbols: &str, reel: usize) -> f64 {
        self.cells[reel].iter().filter(|&&symbol| symbols.contains(symbol)).count() as f64
    }

    /// The ways across all the reels.
    pub fn ways(&self, symbols: &str) -> f64 {
        (0..self.cells.len()).map(|reel| self.count_on(symbols, reel)).product()
    }

    pub fn row(&self, row: usize) -> String {
        self.cells.iter().map(|reel| reel[row]).collect()
    }

    pub fn put(&mut self, places: &[Place], symbol: char) {
        for &(reel, row) in places {
            self.cells[reel][row] = symbol;
        }
    }

    pub fn turn(&mut self, symbols: &str, into: char) {
        self.put(&self.find(symbols), into);
    }

    /// Lets cells fall into the blanks, and gives the places that were filled from the strips.
    pub fn refill(&mut self) -> Vec<Place> {
        let mut new = Vec::new();
        for (reel, cells) in self.cells.iter_mut().enumerate() {
            let (height, strip) = (cells.len(), self.strips[reel]);
            cells.retain(|&symbol| symbol != BLANK);
            for row in 0..height - cells.len() {
                self.tops[reel] = (self.tops[reel] + strip.len() - 1) % strip.len();
                cells.insert(0, char::from(strip[self.tops[reel]]));
                new.push((reel, row));
            }
        }
        new
    }
}

/// A step table's entry for this count, or 0.
pub fn step(table: &[(u32, u32)], count: f64) -> f64 {
    table.iter().rfind(|entry| f64::from(entry.0) <= count).map_or(0.0, |entry| f64::from(entry.1))
}

/// `amount` if the test holds, and otherwise 0.
pub fn when(test: bool, amount: f64) -> f64 {
    if test { amount } else { 0.0 }
}
