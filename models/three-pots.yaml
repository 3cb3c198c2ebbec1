# Twenty lines and a hold and win. Each coloured coin among those that start it lights a pot, in any combination:
# green brings boosters, red brings giant coins, and blue brings doublers.
format: 1
name: Hedge Witch's Hearth
bet: 20
max_win: 10000

grid: {reels: 5, rows: 4}
symbols: [W, C, GREEN, RED, BLUE, BOOST, GIANT, DOUBLE, KETTLE, LADLE, HERB, A, K, Q, J, T]
groups:
  DRAWN: [C, GREEN, RED, BLUE, DOUBLE]
  COIN: [DRAWN, BOOST, GIANT]

tables:
  coins:                    # value in bets: weight
    1: 5400
    2: 1740
    3: 1030
    5: 630
    Mini: {value: 15, weight: 110}
    Minor: {value: 50, weight: 34}
    Major: {value: 500, weight: 6}
values: {DRAWN: coins, BOOST: {1: 6, 2: 3, 5: 1}, GIANT: {2: 6, 3: 3, 10: 1}}

reels:
  base: reels/three-pots.csv
  ante: reels/three-pots-ante.csv      # more coins

wins:
  line:
    type: lines
    lines: reels/three-pots-lines.csv
    wilds: [W]
    pays:
      W:      {3: 60, 4: 250, 5: 1000}
      KETTLE: {3: 40, 4: 120, 5: 500}
      LADLE:  {3: 25, 4: 80, 5: 250}
      HERB:   {3: 20, 4: 50, 5: 150}
      A:      {3: 8, 4: 25, 5: 80}
      K:      {3: 8, 4: 20, 5: 60}
      Q:      {3: 5, 4: 15, 5: 50}
      J:      {3: 5, 4: 15, 5: 40}
      T:      {3: 5, 4: 12, 5: 40}

stages:
  base:
    reels: base
    each_spin:
      - when: count(COIN) >= 7
        play: hearth
        with: {g: "min(1, count(GREEN))", r: "min(1, count(RED))", b: "min(1, count(BLUE))"}
  hearth:
    type: hold_and_win
    hold: [COIN]
    respins: 3
    vars: {g: 0, r: 0, b: 0, gift: 0, x: 0, y: 0, w: 0, h: 0}   # g, r and b are 1 for a pot that is lit
    lands: {C: 44, BOOST: 6 * g, GIANT: 12 * r, DOUBLE: 16 * b, blank: 950}
    each_spin:
      - for: GIANT          # it grows over empty cells, right and then down, to at most 3 by 3, and has one value
        where: new
        set: {x: reel, y: row, w: 1, h: 1}
        do:
          - {while: "w < 3 and cells(symbol == blank and row == y and reel == x + w) == 1", set: {w: w + 1}}
          - {while: "h < 3 and cells(symbol == blank and row == y + h and reel >= x and reel < x + w) == w", set: {h: h + 1}}
          - {value: value * w * h, cover: {reels: w, rows: h}}
      - for: BOOST          # it adds its value to every coin
        where: new
        set: {gift: value}
        do: [{for: COIN, where: first_cell, value: value + gift}]
      - for: DOUBLE         # it doubles every coin
        where: new
        do: [{for: COIN, where: first_cell, value: 2 * value}]
    finish:
      - pay: total(COIN)
      - for: any            # each full row pays a prize
        where: reel == 1
        set: {y: row}
        do: [{when: cells(row == y and symbol == COIN) == 5, pay: 10, label: Row}]
      - {when: empty == 0, pay: 1000, label: Grand}

modes:
  base: {}
  ante: {cost: 1.25, reels: {base: ante}}
  buy: {cost: 84, given: count(COIN) >= 7}

tune:
  strips: {base: {}, ante: {}}
  tables: {coins: {step: 10, only: [1, 2, 3, 5]}}
  prices: {buy: {step: 1}}

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
