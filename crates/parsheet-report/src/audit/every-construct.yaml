# A game for tests, with everything that the formulas of a workbook follow.
format: 1
name: Every construct
bet: 4
grid: {reels: 3, rows: 2, stop_row: 2}
symbols: [W, V, S, C, X, A, K]
parameters: {big: 1}
tables: {deck: {Low: {value: 2, weight: 3}, High: {value: 9, weight: 2}}}
values: {C: {1: 3, 4: 1}, X: {2: 1, 3: 1}}
reels:
  one: [A K S C C A W K V, K W A C S K C A, {strip: A C K S W C A V, weights: [3, 1, 2, 1, 1, 2, 1, 1]}]
  two: [A K S C K, K V C S A W, A C K S]
wins:
  line: {type: lines, lines: [[1, 1, 1], [2, 1, 2]], direction: both, wilds: {W: {multiplier: 2}, V: {}}, pays: {W: {3: 9}, A: {2: 1, 3: 4}, K: {3: 3}}}
  ways: {type: ways, direction: both, wilds: {W: {multiplier: 2}, V: {multiplier: 3}}, wild_multipliers: sum, pays: {A: {2: 1, 3: 2}, K: {3: 1}}}
  scatter: {type: anywhere, unit: bet, wilds: [V], pays: {S: {3: 2}}}
stages:
  base:
    reels: {one: 3, two: 1}
    each_spin:
      - {when: count(C) == 2, pay: total(C)}
      - {when: count(C) >= 3, play: hold}
      - {when: count(S) >= 2, play: free, spins: 'nth(count(S) - 1, 2, 4)', with: {times: big}}
      - {when: count(W) >= 2, chance: 1/3, play: wheel}
  free:
    reels: two
    max_spins: 7
    vars: {times: 1, extra: 1}
    multiplier: times * extra
    start: [{draw: {extra: {1: 3, 2: 1}}}]
    each_spin: [{when: count(S) >= 2, add_spins: 'if(count(S) == 2, 1, 3)'}, {when: count(C) == 3, play: pick}]
  rising:
    reels: one
    spins: 2
    max_spins: 4
    vars: {level: 1}
    multiplier: level + spin
    each_spin: [{when: count(W) >= 1, set: {level: level + 1}, add_spins: 1}, {when: count(S) == 3, pay: spin}]
    finish: [{pay: level}]
  wheel:
    type: bonus
    vars: {wedge: 0, prize: 0}
    each_spin:
      - draw: {wedge: {0: 4, 1: 1, 2: 1}}
      - {when: wedge == 0, draw: {prize: {3: 2, 7: 1}}, pay: prize}
      - {when: wedge == 1, add_spins: 1}
      - {when: wedge == 2, play: rising}
  pick:
    type: bonus
    vars: {got: 0, done: 0}
    each_spin:
      - {while: done == 0, take: {got: deck}, do: [{when: taken(got) == 2, set: {done: 1}, pay: got}]}
  hold:
    type: hold_and_win
    hold: [C, X]
    respins: 2
    vars: {m: 1}
    lands: {C: 3, X: 1, blank: 20}
    finish:
      - draw: {m: {1: 5, 2: big}}
      - pay: total(C) * m * max(1, total(X)) + count(X)
      - {when: empty == 0, pay: 50, play: pick}
modes:
  base: {}
  buy: {cost: 20, given: count(C) >= 3, parameters: {big: 3}}
  some: {cost: 9, given: count(S) == 2}
  mixed: {cost: 30, entries: [{weight: 2, play: free, spins: 3}, {weight: 1, play: hold}, {weight: 1, play: wheel}]}
