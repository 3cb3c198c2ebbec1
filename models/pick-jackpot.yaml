# Pick lanterns until three show the same jackpot. The bet levels are variants: each costs more credits for the
# same ways pays, and adds a higher jackpot to the lanterns.
format: 1
name: Heron Lanterns
bet: 40

grid: {reels: 5, rows: 3}
symbols: [W, HERON, KOI, LOTUS, A, K, Q, J, T]

tables:
  lanterns:                 # each jackpot in bets, and the lanterns that hide it
    Mini: {value: 20, weight: 6}
    Minor: {value: 50, weight: 4}

reels:
  base: reels/pick-jackpot.csv

wins:
  ways:
    type: ways
    wilds: [W]
    pays:
      HERON: {3: 75, 4: 200, 5: 1000}
      KOI:   {3: 40, 4: 120, 5: 400}
      LOTUS: {3: 30, 4: 80, 5: 250}
      A:     {3: 15, 4: 40, 5: 120}
      K:     {3: 10, 4: 30, 5: 100}
      Q:     {3: 10, 4: 25, 5: 80}
      J:     {3: 8, 4: 20, 5: 60}
      T:     {3: 8, 4: 15, 5: 50}

stages:
  base:
    reels: base
    each_spin:
      - when: count(W) > 0
        chance: 1/30
        play: pick
  pick:
    type: bonus
    spins: 9                # enough for three of one of four jackpots
    vars: {jackpot: 0}
    each_spin:
      - take: {jackpot: lanterns}
      - {when: taken(jackpot) == 3, pay: jackpot, end: true}

variants:                   # the model as it stands is level 1
  level_2:
    bet: 45
    tables:
      lanterns:
        Mini: {value: 20, weight: 7}
        Minor: {value: 50, weight: 5}
        Major: {value: 150, weight: 3}
  level_3:
    bet: 50
    tables:
      lanterns:
        Mini: {value: 20, weight: 11}
        Minor: {value: 50, weight: 7}
        Major: {value: 150, weight: 4}
        Grand: {value: 500, weight: 3}
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
