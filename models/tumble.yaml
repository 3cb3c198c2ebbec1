# Six by five, paying anywhere, with multiplier bombs, an ante bet and a buy.
# Its cycle is too long to enumerate, so its figures are simulated, and say so.
format: 1
name: Orchard Storm
bet: 20
max_win: 2500

grid: {reels: 6, rows: 5}
symbols: [S, BOMB, MELON, PLUM, PEAR, LIME, RED, BLUE, GREEN, GOLD]
names:
  symbols: {S: Scatter, BOMB: Bomb}
  stages: {base: Base game, ante: Ante spin, free: Free spins}
  modes: {base: Base game, ante: Ante bet, buy: Feature buy}
values:
  BOMB: {2: 240, 3: 180, 5: 180, 8: 130, 10: 120, 25: 80, 50: 42, 100: 18}
reels:
  base: reels/tumble-base.csv
  ante: reels/tumble-ante.csv          # more scatters
  free: reels/tumble-free.csv          # the only reels with bombs

wins:
  fruit:
    type: anywhere
    pays:                   # a step table: 8 also covers 9
      MELON: {8: 100, 10: 250, 12: 1000}
      PLUM:  {8: 30, 10: 100, 12: 300}
      PEAR:  {8: 16, 10: 40, 12: 200}
      LIME:  {8: 12, 10: 24, 12: 100}
      RED:   {8: 8, 10: 16, 12: 60}
      BLUE:  {8: 6, 10: 10, 12: 40}
      GREEN: {8: 4, 10: 8, 12: 24}
      GOLD:  {8: 2, 10: 5, 12: 20}
  scatter:                  # not under `remove`, so it pays once, on the final board
    type: anywhere
    unit: bet
    pays:
      S: {4: 3, 5: 5, 6: 100}

stages:
  base:
    reels: base
    cascade: &tumble {remove: [fruit], max_drops: 30}
    each_spin: &trigger
      - when: count(S) >= 4
        play: free
        spins: 10
  ante:
    reels: {ante: 2, base: 5}          # a reel set is drawn for every spin; these weights tune the ante's RTP
    cascade: *tumble
    each_spin: *trigger
  free:
    reels: free
    max_spins: 50
    cascade:
      remove: [fruit]
      max_drops: 30
      final_multiplier: max(1, total(BOMB))      # the bombs that are left add up, and multiply the whole chain
    each_spin:
      - when: count(S) >= 3
        add_spins: 5

modes:
  base: {}
  ante: {cost: 1.25, play: ante}
  buy: {cost: 100, given: count(S) >= 4}

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
