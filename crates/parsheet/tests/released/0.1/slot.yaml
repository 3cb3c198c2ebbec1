format: 1
name: Kept slot
parameters: {spins: 4}
variants: {long: {parameters: {spins: 6}}}
bet: 10
max_win: 200
grid: {reels: 3, rows: 2}
symbols: [W, S, C, H, A, K]
groups: {LOW: [A, K]}
values: {C: {1: 9, Mini: {value: 10, weight: 1}}}
reels: {base: strips.csv}
wins:
  line: {type: lines, lines: [[1, 1, 1], [2, 2, 2]], wilds: [W], pays: {W: {3: 200}, H: {3: 150}, LOW: {3: 10}}}
stages:
  base:
    reels: base
    each_spin:
      - {when: count(S) >= 3, play: free, spins: spins}
      - {when: count(C) >= 3, play: hold}
  free: {reels: base, cascade: {remove: [line], max_drops: 3, multiplier: [2, 4]}}
  hold:
    type: hold_and_win
    hold: [C]
    respins: 2
    lands: {C: 1, blank: 9}
    finish: [{pay: total(C)}, {when: empty == 0, pay: 50, label: Grand}]
modes: {base: {}, buy: {cost: 10, given: count(C) >= 3}}
targets: {base_mode: {hit_rate: {at_least: 5%}}}
