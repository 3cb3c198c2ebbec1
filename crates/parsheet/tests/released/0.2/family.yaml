format: 1
name: Kept mines
game: mines
tiles: 6
return: 97%
round_payout: {down: 2}
settings: {mines: 1..2, cash_out_after: 1..2}
