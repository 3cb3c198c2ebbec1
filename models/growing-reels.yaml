# Ways on reels of two to five rows. A spin starts with three reels, and one more is added for as long as the last is part of a win.
# Each added reel raises the multiplier. In the free spins that never resets, wilds stay, and won cells multiply later wins.
format: 1
name: Beanstalk Terraces
bet: 40
max_win: 10000

parameters: {scatters: 24.43, ante_scatters: 33.65}
tables:
  heights: {2: 1, 3: 4, 4: 4, 5: 1}
  usual: {S: scatters, W: 10, HARP: 60, GOOSE: 80, AXE: 100, POD: 110, A: 130, K: 140, Q: 160, J: 180}
  rich:  {S: 0, W: 30, HARP: 90, GOOSE: 100, AXE: 110, POD: 110, A: 130, K: 140, Q: 150, J: 160}
  richest: {S: 0, W: 30, HARP: 150, GOOSE: 150, AXE: 150, POD: 130, A: 110, K: 100, Q: 100, J: 100}
grid:                       # the most that the board can grow to
  reels: 10
  rows: [heights, heights, heights, heights, heights, heights, heights, heights, heights, heights]
symbols: [S, W, HARP, GOOSE, AXE, POD, A, K, Q, J]
reels:                      # no strips: each cell is a draw of its own
  base: {cells: usual}
  free: {cells: rich}
  clouds: {cells: richest}

wins:
  ways:
    type: ways
    wilds: [W]
    marks: product          # each way is multiplied by the marks under it
    pays:                   # a step table: 6 also covers 7 to 10
      HARP:  {3: 20, 4: 30, 5: 40, 6: 60}
      GOOSE: {3: 12, 4: 16, 5: 20, 6: 35}
      AXE:   {3: 9, 4: 10, 5: 16, 6: 20}
      POD:   {3: 6, 4: 8, 5: 10, 6: 15}
      A:     {3: 3, 4: 4, 5: 6, 6: 8}
      K:     {3: 3, 4: 4, 5: 6, 6: 8}
      Q:     {3: 2, 4: 3, 5: 4, 6: 6}
      J:     {3: 2, 4: 3, 5: 4, 6: 6}

stages:
  base:
    reels: base
    vars: {width: 3, times: 1}
    open: reel <= width
    final_multiplier: times
    before_spin: [{set: {width: 3}}]
    on_settle:
      - when: "width < 10 and wins(ways, win_count == width) > 0"
        set: {width: width + 1, times: times + 1}
    each_spin:
      - {when: count(S) >= 3, play: free}
  free:
    extends: base           # `times` and the marks last for a visit, and this one has many spins
    reels: if(times >= 16, clouds, free)
    spins: 12
    each_spin:
      - {for: W, where: new and reel <= 3, keep: true}     # a wild on the first three reels stays for one more spin
      - {for: [HARP, GOOSE], where: winning, mark: mark + 2}   # a harp or a goose that wins gilds its place

modes:
  base: {}
  ante: {cost: 1.5, parameters: {scatters: ante_scatters}}
  buy: {cost: 93.5, play: free}

tune:
  parameters: {scatters: {step: 0.01}, ante_scatters: {step: 0.01}}
  prices: {buy: {step: 0.5}}
  pays: {ways: {step: 1}}

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
