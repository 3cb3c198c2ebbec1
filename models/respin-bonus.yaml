# A respin bonus with payers and collectors that act once or at every respin, an extra life, and rows that unlock.
format: 1
name: Fathom Salvage
bet: 20
max_win: 1000

grid: {reels: 5, rows: 3}
symbols: [W, PEARL, DIVER, NET, SUB, TRAWLER, AIR, WRECK, HELM, ANCHOR, A, K, Q, J]
groups:
  PAYER: [DIVER, SUB]
  COLLECTOR: [NET, TRAWLER]
  PERSISTENT: [SUB, TRAWLER]
  PRIZE: [PEARL, PAYER, COLLECTOR]

values:                     # in bets
  PEARL: {1: 27, 2: 30, 3: 20, 5: 16, 10: 6, 25: 1}
  DIVER: {1: 8, 2: 2}
  SUB: 1
  COLLECTOR: 1

reels:
  base: reels/respin-bonus.csv

wins:
  line:
    type: lines
    lines:
      - [2, 2, 2, 2, 2]
      - [1, 1, 1, 1, 1]
      - [3, 3, 3, 3, 3]
      - [1, 2, 3, 2, 1]
      - [3, 2, 1, 2, 3]
      - [2, 1, 1, 1, 2]
      - [2, 3, 3, 3, 2]
      - [1, 1, 2, 3, 3]
      - [3, 3, 2, 1, 1]
      - [2, 3, 2, 1, 2]
      - [2, 1, 2, 3, 2]
      - [1, 2, 2, 2, 1]
      - [3, 2, 2, 2, 3]
      - [1, 2, 1, 2, 1]
      - [3, 2, 3, 2, 3]
      - [2, 2, 1, 2, 2]
      - [2, 2, 3, 2, 2]
      - [1, 1, 2, 1, 1]
      - [3, 3, 2, 3, 3]
      - [1, 3, 1, 3, 1]
    wilds: [W]
    pays:
      WRECK:  {3: 60, 4: 200, 5: 1000}
      HELM:   {3: 40, 4: 120, 5: 400}
      ANCHOR: {3: 25, 4: 80, 5: 250}
      A:      {3: 12, 4: 40, 5: 120}
      K:      {3: 10, 4: 30, 5: 100}
      Q:      {3: 8, 4: 25, 5: 80}
      J:      {3: 8, 4: 20, 5: 60}

stages:
  base:
    reels: base
    each_spin:
      - when: count(PEARL) >= 6
        play: dive
  dive:
    type: hold_and_win
    grid: {reels: 5, rows: 6}
    open: row <= rows
    hold: [PEARL]
    passing: [AIR]
    respins: 3
    vars: {rows: 3, lives: 3, gift: 0}
    lands: {PEARL: 480, DIVER: 35, NET: 35, SUB: 3, TRAWLER: 2, AIR: 15, blank: 9430}
    each_spin:
      - for: [PAYER, COLLECTOR]        # they act from the top row down
        where: new or symbol == PERSISTENT
        order: row
        set: {gift: value}
        do:
          - {when: symbol == PAYER, for: PEARL, value: value + gift}   # adds its value to every pearl
          - {when: symbol == COLLECTOR, value: value + total(PEARL)}   # adds every pearl to its value
      - set: {rows: 2 + floor(count(PRIZE) / 5)}       # a row unlocks at 10, 15 and 20 prizes
      - when: landed(AIR) > 0          # the extra life: the counter goes back to 4 from now on
        set: {lives: 4}
      - when: landed(any) > 0
        respins: lives
    finish:
      - pay: total(PRIZE)

modes:
  base: {}
  buy: {cost: 50, given: count(PEARL) >= 6}

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
