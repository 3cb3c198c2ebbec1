# A multiplier rises until it crashes. Every target has the same mean; only the variance grows.
format: 1
name: Crash
game: crash
return: 97%                 # the chance of reaching x is 97% / x

modes:
  double: {cash_out_at: 2}
  five: {cash_out_at: 5}
  ten: {cash_out_at: 10}
  hundred: {cash_out_at: 100}

wallet: {stakes: [1, 10], coin: 0.01, rounding: down}
