format: 1
name: Kept Hi-Lo
game: hilo
ranks: 5
return: 99%
round_odds: {down: 2}
modes: {base: {button: 3, calls: 2}}
wallet: {stakes: [1], coin: 0.01, rounding: carry}
