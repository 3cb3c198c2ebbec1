# Crash as a server runs it: the edge is an instant bust, the point has two places, and wins are capped.
format: 1
name: Crash at 96.5%
game: crash
return: 100%
instant_bust: 3.5%          # these rounds are lost before a point is drawn, which leaves 96.5%
round_point: {down: 2}
max_win: 1000               # a higher target is cashed out here

modes:
  double: {cash_out_at: 2}
  between: {cash_out_at: 1.505}      # the point must show 1.51, so this target returns a little less
  ten: {cash_out_at: 10}
  moon: {cash_out_at: 5000}

wallet: {stakes: [1, 10], coin: 0.01, rounding: down}

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
