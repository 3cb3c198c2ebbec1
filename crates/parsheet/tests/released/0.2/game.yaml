format: 1
stream: 2
names: {symbols: {W: Wild}, modes: {buy: Feature buy}}
round_win: {nearest: 1}
name: Kept slot
parameters: {file: game.xlsx, sheet: Parameters}
variants: {long: {parameters: {spins: 6}}}
bet: 10
max_win: 200
grid: {reels: 3, rows: 2}
symbols: [W, S, C, H, A, K]
groups: {LOW: [A, K]}
values: {C: values_of_C}
reels: {base: {file: game.xlsx, sheet: Strips base}}
wins:
  line: {type: lines, lines: {file: game.xlsx, sheet: Lines line}, wilds: [W], pays: {file: game.xlsx, sheet: Pays line}}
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

tables: {values_of_C: {file: game.xlsx, sheet: Table C, totals: false}}
