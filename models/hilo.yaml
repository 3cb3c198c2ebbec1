# Call the next card higher or lower, as often as you dare. The edge is taken once, and the rounding at every call.
format: 1
name: Hi-Lo
game: hilo
ranks: 13                   # ace low
return: 99%
round_odds: {down: 2}       # a button with k winning ranks stores 13/k, to 2 places
round_payout: {down: 2}     # the product of the stored odds, times the return

# Each mode is a way to play.
modes:
  likelier: {button: likelier, calls: 1}
  unlikelier: {button: unlikelier, calls: 1}
  random: {button: random, calls: 1}
  cheapest: {button: cheapest, calls: 1}
  dearest: {button: dearest, calls: 1}
  safe_ten: {button: 12, calls: 10}           # skip cards until a button with 12 winning ranks shows
  safe_100: {button: 12, cash_out_at: 100}    # that takes sixty calls
  even_ten: {button: 7, calls: 10}
  same_three: {button: 1, calls: 3}           # 13/1 needs no rounding, so the edge stays at 1%

variants:
  stake: {round_win: {down: 1}}         # Stake Engine takes only wins in tenths of the bet
