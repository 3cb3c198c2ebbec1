# A three-reel stepper with one line: the smallest complete model, and the one to read first.
format: 1
name: Brass Sevens
bet: 1                      # credits in a bet; win rules pay in credits

# The player sees three rows. The stop that is drawn shows in the middle one.
grid: {reels: 3, rows: 3, stop_row: 2}
symbols: [W, 7, BAR3, BAR2, BAR1, BELL, x]     # x is a blank

reels:
  # Each physical stop has a weight, as on a virtual reel. Reel 3 holds the top symbols back.
  base:
    - strip:   W x BAR1 x 7 x BAR2 x BELL x BAR3 x BAR1 x BAR2 x BAR1 x BELL x
      weights: [2, 3, 4, 3, 3, 3, 3, 3, 2, 3, 5, 3, 4, 3, 3, 3, 4, 3, 1, 4]
    - strip:   W x BAR2 x BAR1 x 7 x BELL x BAR1 x BAR3 x BAR2 x BELL x BAR1 x
      weights: [2, 3, 3, 3, 4, 3, 3, 3, 1, 4, 4, 3, 4, 3, 3, 4, 1, 4, 4, 3]
    - strip:   W x BAR1 x BAR3 x BELL x BAR2 x BAR1 x 7 x BAR1 x BELL x BAR2 x
      weights: [1, 4, 4, 4, 4, 3, 1, 4, 3, 3, 4, 4, 2, 3, 4, 4, 1, 4, 3, 4]

wins:
  line:
    type: lines
    lines: [[2, 2, 2]]      # the row on each reel
    wilds: {W: {multiplier: 2}}
    # A line pays its best combo. A wild stands only where it is listed, and each one doubles the pay.
    combos:
      - {match: [W, W, W], pays: 1000}
      - {match: [[7, W], [7, W], [7, W]], pays: 150}
      - {match: [[BELL, W], [BELL, W], [BELL, W]], pays: 75}
      - {match: [[BAR3, W], [BAR3, W], [BAR3, W]], pays: 50}
      - {match: [[BAR2, W], [BAR2, W], [BAR2, W]], pays: 25}
      - {match: [[BAR1, W], [BAR1, W], [BAR1, W]], pays: 10}
      - {match: [[BAR1, BAR2, BAR3, W], [BAR1, BAR2, BAR3, W], [BAR1, BAR2, BAR3, W]], pays: 5}
      - {match: [BELL, BELL, any], pays: 10}
      - {match: [BELL, any, any], pays: 2}
      - {match: [any, BELL, any], pays: 2}
      - {match: [any, any, BELL], pays: 2}

stages:
  base: {reels: base}
