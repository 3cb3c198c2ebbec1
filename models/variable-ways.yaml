# Six reels of changing height under a top reel, with cascades.
# In the free spins each cascade raises a multiplier that never resets.
format: 1
name: Switchback Summit
bet: 20
max_win: 2500

tables:
  outer: {2: 21, 3: 29, 4: 25, 5: 15, 6: 7, 7: 3}     # rows: weight
  inner: {3: 30, 4: 30, 5: 22, 6: 12, 7: 6}           # these include the top reel's cell
grid: {reels: 6, rows: [outer, inner, inner, inner, inner, outer]}
symbols: [W, S, YAK, EAGLE, TENT, ROPE, A, K, Q, J, T]
reels:
  base:
    strips: reels/variable-ways.csv
    top:                    # wilds show only here
      reels: [2, 3, 4, 5]
      strip: Q YAK J A W T TENT K ROPE Q J EAGLE T A K TENT Q ROPE J T W A YAK K Q TENT J EAGLE A T ROPE K

wins:
  ways:
    type: ways
    wilds: [W]
    pays:
      YAK:   {3: 20, 4: 50, 5: 100, 6: 250}
      EAGLE: {3: 15, 4: 25, 5: 50, 6: 100}
      TENT:  {3: 8, 4: 15, 5: 25, 6: 50}
      ROPE:  {3: 6, 4: 10, 5: 20, 6: 40}
      A:     {3: 3, 4: 5, 5: 10, 6: 20}
      K:     {3: 3, 4: 5, 5: 10, 6: 20}
      Q:     {3: 2, 4: 4, 5: 6, 6: 12}
      J:     {3: 2, 4: 4, 5: 6, 6: 12}
      T:     {3: 2, 4: 3, 5: 5, 6: 10}

stages:
  base:
    reels: base
    cascade: {remove: [ways], max_drops: 30}
    each_spin:
      - when: count(S) >= 3
        play: free
        spins: nth(count(S) - 2, 14, 18, 22)      # for 3, 4, and 5 or more scatters
  free:
    reels: base
    max_spins: 32
    cascade:
      remove: [ways]
      max_drops: 30
      multiplier: {start: 1, step: 1, max: 20}
      keep_multiplier: true
    each_spin:
      - when: count(S) >= 3
        add_spins: 6

modes:
  base: {}
  buy: {cost: 40, play: free, spins: 14}

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
