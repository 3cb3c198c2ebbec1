# Cascades on twenty lines, with a multiplier ladder. The stops fix each chain, so the whole cycle is solved exactly.
format: 1
name: Rockfall
bet: 20
max_win: 500

grid: {reels: 5, rows: 3}
symbols: [W, S, RUBY, OPAL, JADE, A, K, Q, J]
reels:
  base: reels/cascade.csv   # gaps fill from the strip above what has been shown

wins:
  line:
    type: lines
    lines:
      - [2, 2, 2, 2, 2]
      - [1, 1, 1, 1, 1]
      - [3, 3, 3, 3, 3]
      - [1, 2, 3, 2, 1]
      - [3, 2, 1, 2, 3]
      - [1, 1, 2, 3, 3]
      - [3, 3, 2, 1, 1]
      - [2, 1, 1, 1, 2]
      - [2, 3, 3, 3, 2]
      - [1, 2, 2, 2, 1]
      - [3, 2, 2, 2, 3]
      - [2, 1, 2, 3, 2]
      - [2, 3, 2, 1, 2]
      - [1, 2, 1, 2, 1]
      - [3, 2, 3, 2, 3]
      - [2, 2, 1, 2, 2]
      - [2, 2, 3, 2, 2]
      - [1, 1, 3, 1, 1]
      - [3, 3, 1, 3, 3]
      - [1, 3, 3, 3, 1]
    wilds: [W]
    pays:
      RUBY: {3: 25, 4: 120, 5: 600}
      OPAL: {3: 16, 4: 60, 5: 250}
      JADE: {3: 8, 4: 30, 5: 120}
      A:    {3: 4, 4: 12, 5: 45}
      K:    {3: 4, 4: 10, 5: 40}
      Q:    {3: 2, 4: 8, 5: 24}
      J:    {3: 2, 4: 8, 5: 20}

stages:
  base:
    reels: base
    cascade:
      remove: [line]        # its winning cells go, and it pays again on the new board
      max_drops: 20         # required, since a chain on a strip can loop for ever
      multiplier: [1, 2, 3, 5]     # each refill climbs a rung, and the last rung holds
    each_spin:              # rules see the final board, so scatters that fall in count
      - when: count(S) >= 3
        play: free
        spins: 10
  free:
    reels: base
    cascade:
      remove: [line]
      max_drops: 20
      multiplier: [3, 6, 10, 15]

modes:
  base: {}
  buy: {cost: 20, play: free, spins: 10}

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
