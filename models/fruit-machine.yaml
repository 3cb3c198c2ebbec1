# A pub machine: three reels and a multiplier reel, with nudges, and holds that last into the next round.
# Three stars open a top game on five reels, which pays the better side of each line and has double symbols.
format: 1
name: Last Orders
bet: 5
max_win: 5000

parameters: {nudge_chance: 0.07}
grid: {reels: 4, rows: 3, stop_row: 2}
symbols: [W, STAR, SEVEN, BAR1, BAR2, BELL, PLUM, LEMON, CHERRY, X1, X2, X5, X10]
groups:
  BAR: [BAR1, BAR2]
reels:
  base: reels/fruit-machine.csv        # the fourth reel has only multipliers
  top: reels/fruit-machine-top.csv

wins:
  line:
    type: lines
    lines: [[2, 2, 2, 2]]
    unit: bet
    wilds: {W: {multiplier: 2}}
    multipliers: {X2: 2, X5: 5, X10: 10}
    pays: {SEVEN: {3: 50}, BAR2: {3: 20}, BAR1: {3: 10}, BELL: {3: 6}, PLUM: {3: 4}, LEMON: {3: 2}, CHERRY: {2: 1, 3: 2}}
    combos: [{match: [[BAR, W], [BAR, W], [BAR, W], any], pays: 3, multiplied: false}]      # wilds don't double mixed bars
  top:
    type: lines
    lines: [[2, 2, 2, 2, 2], [1, 1, 1, 1, 1], [3, 3, 3, 3, 3], [1, 2, 3, 2, 1], [3, 2, 1, 2, 3]]
    direction: better
    ties: shorter
    wilds: {W: {multiplier: 3}}
    pays:                   # doubles can make a run of up to ten
      SEVEN:  {3: 50, 4: 150, 5: 500, 6: 1000, 7: 2500, 8: 10000}
      BAR:    {3: 20, 4: 50, 5: 150, 6: 300, 7: 750, 8: 1500}
      BELL:   {3: 15, 4: 40, 5: 100, 6: 200, 7: 400, 8: 800}
      PLUM:   {3: 10, 4: 20, 5: 50, 6: 100, 7: 200, 8: 400}
      LEMON:  {3: 5, 4: 15, 5: 40, 6: 75, 7: 150, 8: 300}
      CHERRY: {3: 5, 4: 10, 5: 25, 6: 50, 7: 100, 8: 200}

stages:
  base:
    reels: base
    wins: [line]
    vars: {nudges: 0}
    on_land:
      - when: wins(line) == 0
        chance: nudge_chance
        draw: {nudges: {1: 4, 2: 3, 3: 2, 4: 1}}
        do:
          - while: nudges > 0 and wins(line) == 0
            set: {nudges: nudges - 1}
            do: [{for: reels, where: reel <= 3, choose: nudge, nudge: 1}]
    each_spin:
      - {when: count(STAR) == 3, play: top, end: true}
      - when: win == 0 and at(1, 2) == at(2, 2) and count(STAR) == 0       # a pair that lost may be held for the next round
        chance: 1/4
        choose: hold
        options:
          pair: [{for: reels, where: reel <= 2, hold: across_rounds}]
          none: []
  top:
    grid: {reels: 5, rows: 3}
    reels: top
    wins: [top]
    spins: 5
    on_land: [{for: [SEVEN, BAR, BELL, PLUM, LEMON, CHERRY], do: [{chance: 1/5, size: 2}]}]

strategies:
  keen:                     # it nudges a reel that would then match another, and always holds
    nudge: {highest: "if(at(reel, 1) == at(if(reel == 1, 2, 1), 2), 1, 0)"}
    hold: pair
  careless: {nudge: random, hold: none}

modes:
  base: {}
  buy: {cost: 96, play: top}

tune:
  parameters: {nudge_chance: {step: 0.005, at_most: 1}}
  prices: {buy: {step: 1}}
