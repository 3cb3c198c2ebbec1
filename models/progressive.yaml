# Two progressive jackpots, each with a seed and a share of every bet, paid outside the cap.
format: 1
name: Stargazer's Ledger
bet: 10
max_win: 1000

grid: {reels: 5, rows: 3}
symbols: [W, STAR, MOON, SCOPE, GLOBE, CHART, A, K, Q, J]

jackpots:                   # seeds are in bets
  Comet: {seed: 25, contribution: 1.5%, outside_cap: true}
  Galaxy: {seed: 1500, contribution: 2%, outside_cap: true}

reels:
  base: reels/progressive.csv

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
      - [2, 3, 2, 1, 2]
    wilds: [W]
    pays:
      SCOPE: {3: 40, 4: 150, 5: 600}
      GLOBE: {3: 20, 4: 60, 5: 250}
      CHART: {3: 15, 4: 50, 5: 150}
      A:     {3: 10, 4: 25, 5: 100}
      K:     {3: 8, 4: 20, 5: 80}
      Q:     {3: 5, 4: 15, 5: 60}
      J:     {3: 5, 4: 12, 5: 50}

stages:
  base:
    reels: base
    each_spin:
      - {when: count(STAR) == 4, play: Comet}
      - {when: count(STAR) == 5, play: Galaxy}
      - {when: count(MOON) >= 3, play: free}
  free:
    reels: base
    spins: 15
    multiplier: 4
