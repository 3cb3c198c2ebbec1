# The return rises with the target. Each target is priced on its own, which works only as a menu of fixed bets:
# `parsheet check` shows that no single crash point could give this table.
format: 1
name: Sliding crash
game: crash
return: {1.5: 96.2%, 2: 97%, 5: 98%, 10: 98.9%}      # from this target up: this return

modes:
  low: {cash_out_at: 1.5}
  double: {cash_out_at: 2}
  five: {cash_out_at: 5}
  ten: {cash_out_at: 10}

wallet: {stakes: [1, 10], coin: 0.01, rounding: down}
