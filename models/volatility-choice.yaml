# The player chooses between three packages of free spins, of nearly equal worth but unequal risk.
format: 1
name: Three Ways Up
bet: 25
max_win: 2500

grid: {reels: 5, rows: 3}
symbols: [W, PEAK, IBEX, TENT, ROPE, A, K, Q, J, T]

tables:
  gusts: {5: 38, 10: 37, 25: 20, 50: 5}        # the cliff's multipliers

reels:
  base: reels/volatility-choice.csv

wins:
  ways:
    type: ways
    wilds: [W]
    pays:
      IBEX: {3: 40, 4: 125, 5: 500}
      TENT: {3: 20, 4: 60, 5: 250}
      ROPE: {3: 15, 4: 50, 5: 150}
      A:    {3: 8, 4: 20, 5: 75}
      K:    {3: 6, 4: 20, 5: 60}
      Q:    {3: 5, 4: 12, 5: 40}
      J:    {3: 4, 4: 10, 5: 30}
      T:    {3: 4, 4: 10, 5: 25}

stages:
  base:
    reels: base
    each_spin:
      - when: count(PEAK) >= 3
        choose: route
        options:
          trail: [{play: trail}]
          ridge: [{play: ridge}]
          cliff: [{play: cliff}]
  trail:                    # many spins at a fixed multiplier
    reels: base
    spins: 22
    multiplier: 3
  ridge:                    # the multiplier climbs from 2 to 11
    reels: base
    spins: 10
    multiplier: spin + 1
  cliff:                    # a few spins, with one multiplier drawn for them all
    reels: base
    spins: 5
    vars: {gust: 1}
    multiplier: gust
    start:
      - draw: {gust: gusts}

strategies:
  cautious: {route: trail}
  steady: {route: ridge}
  bold: {route: cliff}
  undecided: {route: random}

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
