# Wilds carry multipliers, which add up along a line. In the free spins they stick, and keep their multipliers.
format: 1
name: Paper Lanterns
bet: 20
max_win: 2500

grid: {reels: 5, rows: 3}
symbols: [W, S, DRAGON, KOI, CRANE, FAN, A, K, Q, J]
values:
  W: {2: 70, 3: 25, 5: 5}   # multiplier: weight
reels:                      # wilds are on reels 2, 3 and 4
  base: reels/sticky-multiplier-wilds-base.csv
  free: reels/sticky-multiplier-wilds-free.csv

wins:
  line:
    type: lines
    lines:
      - [2, 2, 2, 2, 2]
      - [1, 1, 1, 1, 1]
      - [3, 3, 3, 3, 3]
      - [1, 2, 3, 2, 1]
      - [3, 2, 1, 2, 3]
      - [2, 1, 1, 1, 2]
      - [2, 3, 3, 3, 2]
      - [1, 1, 2, 3, 3]
      - [3, 3, 2, 1, 1]
      - [1, 2, 2, 2, 1]
      - [3, 2, 2, 2, 3]
      - [2, 1, 2, 3, 2]
      - [2, 3, 2, 1, 2]
      - [1, 2, 1, 2, 1]
      - [3, 2, 3, 2, 3]
      - [2, 2, 1, 2, 2]
      - [2, 2, 3, 2, 2]
      - [1, 1, 2, 1, 1]
      - [3, 3, 2, 3, 3]
      - [2, 1, 2, 1, 2]
    wilds: {W: {multiplier: value}}
    wild_multipliers: sum
    pays:
      DRAGON: {3: 40, 4: 120, 5: 500}
      KOI:    {3: 25, 4: 80, 5: 250}
      CRANE:  {3: 20, 4: 50, 5: 150}
      FAN:    {3: 12, 4: 30, 5: 100}
      A:      {3: 8, 4: 20, 5: 60}
      K:      {3: 6, 4: 15, 5: 50}
      Q:      {3: 5, 4: 12, 5: 40}
      J:      {3: 4, 4: 10, 5: 30}

stages:
  base:
    reels: base
    each_spin:
      - when: count(S) == 3             # on reels 1, 3 and 5
        play: free
        spins: 8
  free:
    reels: free
    modifiers:
      - stick: W

modes:
  base: {}
  buy: {cost: 55, play: free, spins: 8}

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
