# A 3x3 hold and win: the keepers stay on the middle reel, and each gathers every honey coin that lands beside them.
format: 1
name: Keeper of the Hives
bet: 5
max_win: 2000

grid: {reels: 3, rows: 3}
symbols: [W, KEEPER, HONEY, QUEEN, HIVE, POPPY, DAISY, CLOVER]

tables:
  coins:                    # value in bets: weight
    1: 385
    2: 270
    3: 165
    5: 105
    10: 50
    Mini: {value: 25, weight: 18}
    Minor: {value: 75, weight: 6}
    Major: {value: 250, weight: 1}
  outer: {HONEY: 8, blank: 92}
  middle: {KEEPER: 3, blank: 97}
values: {HONEY: coins}

reels:
  base: reels/collector-3x3.csv        # honey on reels 1 and 3, keepers on reel 2

wins:
  line:
    type: lines
    lines:
      - [2, 2, 2]
      - [1, 1, 1]
      - [3, 3, 3]
      - [1, 2, 3]
      - [3, 2, 1]
    wilds: [W]
    pays:
      QUEEN:  {3: 100}
      HIVE:   {3: 30}
      POPPY:  {3: 12}
      DAISY:  {3: 6}
      CLOVER: {3: 4}

stages:
  base:
    reels: base
    each_spin:
      - when: reels(HONEY) == 2 and count(KEEPER) > 0
        play: harvest
  harvest:
    type: hold_and_win
    hold: [KEEPER]
    passing: [HONEY]        # a coin is gathered, and leaves its cell free
    respins: 3
    lands: {by_reel: [outer, middle, outer]}
    start:
      - pay: total(HONEY) * count(KEEPER)
    each_spin:
      - when: count(HONEY) > 0
        pay: total(HONEY) * count(KEEPER)
        respins: 3
