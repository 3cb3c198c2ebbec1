# 243 ways, with free spins on other reels whose wilds multiply.
format: 1
name: Winter Wood
bet: 25

grid: {reels: 5, rows: 3}
symbols: [W, X, S, FOX, OWL, HARE, A, K, Q, J, T]
reels:
  # Wilds are kept off reel 1, so that every way has a real symbol.
  base: reels/ways-base.csv
  free: reels/ways-free.csv

wins:
  ways:
    type: ways
    # X shows only in the free spins. Two of them in one way multiply it by 4.
    wilds: {W: {}, X: {multiplier: 2}}
    pays:                   # reels from the left: credits for each way
      FOX:  {3: 45, 4: 125, 5: 450}
      OWL:  {3: 25, 4: 90, 5: 250}
      HARE: {3: 20, 4: 50, 5: 150}
      A:    {3: 10, 4: 20, 5: 50}
      K:    {3: 8, 4: 20, 5: 50}
      Q:    {3: 5, 4: 15, 5: 35}
      J:    {3: 5, 4: 15, 5: 35}
      T:    {3: 5, 4: 8, 5: 30}
  scatter:
    type: anywhere
    unit: bet
    pays:
      S: {3: 2, 4: 10, 5: 50}

stages:
  base:
    reels: base
    each_spin:
      - when: count(S) >= 3
        play: free
        spins: 10
  free:
    reels: free
    max_spins: 30           # retriggers stop here, which bounds the largest win
    each_spin:
      - when: count(S) >= 3
        add_spins: 10

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
