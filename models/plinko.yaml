# A ball falls through rows of pegs. Each mode is a risk table of its own.
format: 1
name: Plinko
game: plinko

modes:
  # The reference: 1, 6, 15, 20, 15, 6, 1 paths out of 64 return exactly 97.1875%.
  base: {rows: 6, pays: [8, 2, 0.5, 0.36, 0.5, 2, 8]}
  calm: {rows: 8, pays: [6, 2.1, 1.1, 0.95, 0.5, 0.95, 1.1, 2.1, 6]}
  wild: {rows: 12, pays: [220, 30, 7, 1.8, 0.6, 0.2, 0.2, 0.2, 0.6, 1.8, 7, 30, 220]}
  # `bias` is the chance of going right at a peg, so here the left edge is the rarer one.
  leaning: {rows: 6, bias: 55%, pays: [14, 3, 0.6, 0.35, 0.4, 1.5, 5]}

wallet:
  stakes: [5, 25, 100]      # the first is the default
  coin: 1
  rounding: carry           # 5 coins at 0.36 is 1.80: 1 is credited, and 0.80 waits in the reserve
  balance: 1000
  reset_below: 5

variants:
  stake: {round_win: {down: 1}}         # Stake Engine takes only wins in tenths of the bet
