# Turn tiles one by one, and cash out before a mine is found. There is a mode for each number of mines and each cash-out.
format: 1
name: Quarry Mines
game: mines
tiles: 25
return: 98%                 # a cash-out pays this, divided by the chance of getting so far
round_payout: {down: 2}
max_win: 10000
at_cap: cash_out            # a round that reaches the cap ends there

settings:
  mines: 1..24

variants:
  # Stake Engine takes only wins in tenths of the bet.
  stake: {round_win: {down: 1}}
