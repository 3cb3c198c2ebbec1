//! Changes the counts and stacks on a strip as a designer would: in few stops, and keeping each symbol evenly spread.

use parsheet_load::{StripRules, TunableStrip, stacks_of};
use parsheet_model::Symbol;

/// So many of the best places for one change are tried against the rules.
const MOST_PLACES: usize = 200;

pub(super) fn count_of(stops: &[Symbol], symbol: Symbol) -> usize {
    stops.iter().filter(|&&shown| shown == symbol).count()
}

pub(super) struct Layout<'a> {
    strip: &'a TunableStrip,
    original: &'a [Symbol],
    ordinary: &'a [Symbol],
    /// The strip's rules on stacks and spacing, with any counts allowed.
    rules: StripRules,
    /// This stands in a stop that has lost its symbol, until that gets another.
    vacant: Symbol,
}

/// Returns the distance from each stop to the nearest other stop that shows this symbol.
fn distances(stops: &[Symbol], symbol: Symbol) -> Vec<usize> {
    let (length, mut nearest) = (stops.len(), vec![stops.len(); stops.len()]);
    for is_forwards in [true, false] {
        let mut since = length;
        for stop in (0..2 * length).map(|turn| if is_forwards { turn % length } else { length - 1 - turn % length }) {
            nearest[stop] = nearest[stop].min(since + 1);
            since = if stops[stop] == symbol { 0 } else { since + 1 };
        }
    }
    nearest
}

/// Returns how far each stop is from others of this symbol, from 0 beside one to 1 at half its mean gap or more.
fn clearances(stops: &[Symbol], symbol: Symbol) -> Vec<f64> {
    let enough = (stops.len() as f64 / (2.0 * count_of(stops, symbol).max(1) as f64)).max(2.0);
    distances(stops, symbol).into_iter().map(|distance| ((distance - 1) as f64 / enough).min(1.0)).collect()
}

impl<'a> Layout<'a> {
    pub fn new(strip: &'a TunableStrip, original: &'a [Symbol], ordinary: &'a [Symbol]) -> Layout<'a> {
        let (mut rules, vacant) = (strip.rules.clone(), strip.rules.counts.len());
        rules.counts = vec![0..=usize::MAX; vacant + 1];
        rules.stacks.push(1..=usize::MAX);
        Layout { strip, original, ordinary, rules, vacant: vacant as Symbol }
    }

    fn lowest(&self, symbol: Symbol) -> usize {
        *self.rules.stacks[usize::from(symbol)].start()
    }

    /// Whether a stop of this symbol may make way for another, and be put back elsewhere.
    fn may_make_way(&self, symbol: Symbol) -> bool {
        self.strip.movable.contains(&symbol)
            && self.lowest(symbol) == 1
            && (self.ordinary.contains(&symbol) || self.ordinary.is_empty())
    }

    /// Returns what it costs to show another symbol at a stop: least where that undoes a change.
    fn cost_at(&self, stops: &[Symbol], stop: usize, symbol: Symbol) -> f64 {
        let weights = &self.strip.weights;
        let oddness = if self.strip.is_weighted {
            (weights[stop] as f64 * weights.len() as f64 / weights.iter().sum::<u64>() as f64 - 1.0).abs()
        } else {
            0.0
        };
        match self.original.get(stop).filter(|_| self.original.len() == stops.len()) {
            Some(&was) if was == symbol => oddness - 2.0,
            Some(&was) if was != stops[stop] => oddness - 0.7,
            _ => oddness,
        }
    }

    /// Makes the cheapest of these changes that breaks no more rules than the strip does, and returns it.
    fn cheapest<C: Copy>(
        &self,
        stops: &mut Vec<Symbol>,
        mut changes: Vec<(f64, C)>,
        make: impl Fn(&mut Vec<Symbol>, C),
    ) -> Option<C> {
        changes.sort_by(|one, other| one.0.total_cmp(&other.0));
        let broken = self.rules.breaches(stops).len();
        let tried = changes.into_iter().take(MOST_PLACES).map(|(_, change)| {
            let mut changed = stops.clone();
            make(&mut changed, change);
            (change, changed)
        });
        let (change, changed) =
            { tried }.find(|(_, changed)| !changed.is_empty() && self.rules.breaches(changed).len() <= broken)?;
        *stops = changed;
        Some(change)
    }

    /// Returns the strip with each symbol's count changed by so much, and with so many more of its stops stacked. What the
    /// rules leave no place for is left undone.
    pub fn changed(&self, first: &[Symbol], counts: &[i64], stacking: &[(Symbol, i64)]) -> Vec<Symbol> {
        let (mut stops, symbols) = (first.to_vec(), 0..self.vacant);
        let wanted: Vec<i64> = (0..=self.vacant)
            .map(|symbol| count_of(first, symbol) as i64 + counts.get(usize::from(symbol)).unwrap_or(&0))
            .collect();
        let needs = |stops: &[Symbol]| {
            let mut needs = wanted.clone();
            stops.iter().for_each(|&symbol| needs[usize::from(symbol)] -= 1);
            needs
        };
        let length = (first.len() as i64 + counts.iter().sum::<i64>()).max(1) as usize;
        let length = if self.strip.length.start() == self.strip.length.end() && self.strip.length.contains(&first.len())
        {
            first.len()
        } else {
            length
        };
        for symbol in symbols.clone().filter(|&symbol| self.lowest(symbol) > 1) {
            while let Some(surplus) =
                usize::try_from(-needs(&stops)[usize::from(symbol)]).ok().filter(|&surplus| surplus > 0)
            {
                let Some(()) = self.vacate(&mut stops, symbol, surplus) else { break };
            }
        }
        let more = length.saturating_sub(first.len());
        for new in 0..more {
            // The golden ratio spreads the new stops of this change and of later ones.
            let (stacks, share) = (stacks_of(&stops), ((first.len() + new) as f64 * 0.618_034).fract());
            stops.insert(stacks[(share * stacks.len() as f64) as usize].1, self.vacant);
        }
        let mut has_no_place = Vec::new();
        for _ in 0..4 * counts.iter().map(|count| count.abs()).sum::<i64>() {
            let needs = needs(&stops);
            let lacking =
                symbols.clone().filter(|symbol| needs[usize::from(*symbol)] > 0 && !has_no_place.contains(symbol));
            let hardest =
                |&symbol: &Symbol| (self.lowest(symbol), !self.ordinary.contains(&symbol), needs[usize::from(symbol)]);
            let Some(symbol) = lacking.max_by_key(hardest) else { break };
            has_no_place.extend(self.place(&mut stops, symbol, &needs).is_none().then_some(symbol));
        }
        while stops.len() > length {
            let (needs, all) = (needs(&stops), 0..stops.len());
            let spare = all.filter(|&stop| needs[usize::from(stops[stop])] < 0);
            let places = spare
                .map(|stop| {
                    (((stop + stops.len()) as f64 * 0.618_034).fract() - f64::from(stops[stop] == self.vacant), stop)
                })
                .collect();
            let Some(_) = self.cheapest(&mut stops, places, |stops, stop| _ = stops.remove(stop)) else { break };
        }
        while let Some(stop) = stops.iter().position(|&shown| shown == self.vacant) {
            let fillers =
                self.strip.movable.iter().filter(|&&symbol| self.may_make_way(symbol) && stops.contains(&symbol));
            let fillers = fillers.map(|&symbol| (-clearances(&stops, symbol)[stop], symbol)).collect();
            let Some(_) = self.cheapest(&mut stops, fillers, |stops, symbol| stops[stop] = symbol) else {
                return first.to_vec();
            };
        }
        for &(symbol, steps) in stacking {
            (0..steps.abs()).try_for_each(|_| self.restack(&mut stops, symbol, steps > 0));
        }
        stops
    }

    /// Takes a stop off a stack that can spare one, or else a whole stack where the symbol lies closest.
    fn vacate(&self, stops: &mut Vec<Symbol>, symbol: Symbol, surplus: usize) -> Option<()> {
        let (length, lowest) = (stops.len(), self.lowest(symbol));
        let own: Vec<_> = stacks_of(stops).into_iter().filter(|stack| stack.0 == symbol).collect();
        let gap = |at: usize| (own[(at + 1) % own.len()].1 + length - own[(at + own.len() - 1) % own.len()].1) % length;
        let of_stack = |(at, &(_, start, height)): (usize, &(Symbol, usize, usize))| match height > lowest {
            true => Some((-(height as f64), (start, 1))),
            false => (height <= surplus).then(|| (1.0 + gap(at) as f64 / length as f64, (start, height))),
        };
        let places = own.iter().enumerate().filter_map(of_stack).collect();
        self.cheapest(stops, places, |stops, (start, height)| {
            (start..start + height).for_each(|stop| stops[stop % length] = self.vacant)
        })
        .map(drop)
    }

    /// Puts one more stop of a symbol on the strip, or one more of its lowest stacks.
    fn place(&self, stops: &mut Vec<Symbol>, symbol: Symbol, needs: &[i64]) -> Option<()> {
        let (length, lowest, is_ordinary) = (stops.len(), self.lowest(symbol), self.ordinary.contains(&symbol));
        let apart = clearances(stops, symbol);
        let of_others: Vec<Vec<f64>> = (0..=self.vacant)
            .map(|other| if needs[usize::from(other)] < 0 { clearances(stops, other) } else { Vec::new() })
            .collect();
        let has_surplus = needs.iter().any(|&need| need < 0);
        let cost_of_stop = |stop: usize| {
            let (shown, cost) = (stops[stop], self.cost_at(stops, stop, symbol));
            match of_others[usize::from(shown)].get(stop) {
                _ if shown == self.vacant => Some(cost - 3.0),
                // A stop is best taken from where its symbol lies close, but not out of a stack.
                Some(&clearance) if self.lowest(shown) == 1 => {
                    Some(cost + if clearance == 0.0 { 2.0 } else { clearance })
                }
                _ if shown != symbol && has_surplus && self.may_make_way(shown) => {
                    Some(cost + if is_ordinary && lowest == 1 { 5.0 } else { 1.8 })
                }
                _ => None,
            }
        };
        let heights = [lowest, 1]
            .into_iter()
            .take(1 + usize::from(lowest > 1))
            .filter(|&height| height as i64 <= needs[usize::from(symbol)]);
        let of_place = |(start, height): (usize, usize)| {
            let clearance = apart[start].min(apart[(start + height - 1) % length]);
            // A stop that is lower than the lowest stack can only lengthen one.
            (height == lowest || clearance == 0.0).then_some(())?;
            let crowding = if clearance == 0.0 { 4.0 } else { -clearance * if is_ordinary { 2.0 } else { 4.0 } };
            Some((
                crowding + (start..start + height).map(|stop| cost_of_stop(stop % length)).sum::<Option<f64>>()?,
                (start, height),
            ))
        };
        let places =
            heights.flat_map(|height| (0..length).map(move |start| (start, height))).filter_map(of_place).collect();
        self.cheapest(stops, places, |stops, (start, height)| {
            (start..start + height).for_each(|stop| stops[stop % length] = symbol)
        })
        .map(drop)
    }

    /// Moves a lone stop of a symbol on to another of its stacks if it `joins`, and else one from a stack to a place of its own.
    fn restack(&self, stops: &mut Vec<Symbol>, symbol: Symbol, joins: bool) -> Option<()> {
        let (length, near) = (stops.len(), clearances(stops, symbol));
        let own = stacks_of(stops).into_iter().filter(|stack| stack.0 == symbol && (stack.2 == 1) == joins);
        let mut moves = Vec::new();
        for (_, from, height) in own.take(20) {
            let mut without = stops.clone();
            without[from] = self.vacant;
            let apart = clearances(&without, symbol);
            for to in (0..length)
                .filter(|&to| stops[to] != symbol && self.may_make_way(stops[to]) && (apart[to] == 0.0) == joins)
            {
                let changes = self.cost_at(stops, to, symbol) + self.cost_at(stops, from, stops[to]);
                moves.push((changes + near[from] - 3.0 * apart[to] - height as f64, (from, to)));
            }
        }
        self.cheapest(stops, moves, |stops, (from, to)| stops.swap(from, to)).map(drop)
    }
}
