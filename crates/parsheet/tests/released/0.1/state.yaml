format: 1
name: Kept state
bet: 1
grid: {reels: 2, rows: 1}
symbols: [A, B, G]
state: {meter: 0}
jackpots: {Pot: {seed: 5, contribution: 1%}}
reels: {base: {cells: {A: 3, B: 4, G: 1}}}
wins: {ways: {type: ways, pays: {A: {2: 2}, B: {2: 1}}}}
stages:
  base:
    reels: base
    on_land: [{chance: 1/10, for: B, become: A}]
    each_spin:
      - set: {meter: meter + count(G)}
      - {when: meter >= 3, set: {meter: 0}, choose: prize, options: {sure: [{pay: 1}], risky: [{chance: 1/2, pay: 2}]}}
      - {when: count(G) == 2, play: Pot}
strategies: {careful: {prize: sure}}
