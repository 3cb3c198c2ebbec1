# Ten lines and a hold-and-win feature, with four jackpots, a multiplier and a buy.
format: 1
name: Mint Condition
bet: 10
max_win: 1500

grid: {reels: 5, rows: 3}
symbols: [W, C, X, CROWN, RING, CUP, A, K, Q, J]
names:                      # what sheets show
  symbols: {W: Wild, C: Coin, X: Booster, CROWN: Crown, RING: Ring, CUP: Cup}
  stages: {base: Base game, hold: Hold and win}
  modes: {base: Base game, buy: Feature buy}

tables:
  # value in bets: weight. A labelled entry gets its own row in the PAR sheet.
  coins:
    1: 3200
    2: 2800
    3: 1800
    5: 1300
    10: 620
    Mini: {value: 20, weight: 200}
    Minor: {value: 50, weight: 70}
    Major: {value: 200, weight: 10}
values: {C: coins}          # each coin draws its value as it lands

reels:
  base: reels/hold-and-win.csv

wins:
  line:
    type: lines
    lines:
      - [2, 2, 2, 2, 2]
      - [1, 1, 1, 1, 1]
      - [3, 3, 3, 3, 3]
      - [1, 2, 3, 2, 1]
      - [3, 2, 1, 2, 3]
      - [1, 1, 2, 3, 3]
      - [3, 3, 2, 1, 1]
      - [2, 1, 1, 1, 2]
      - [2, 3, 3, 3, 2]
      - [1, 2, 2, 2, 1]
    wilds: [W]
    pays:
      W:     {3: 80, 4: 350, 5: 1500}
      CROWN: {3: 30, 4: 120, 5: 400}
      RING:  {3: 25, 4: 70, 5: 200}
      CUP:   {3: 12, 4: 40, 5: 125}
      A:     {3: 8, 4: 20, 5: 70}
      K:     {3: 4, 4: 16, 5: 50}
      Q:     {3: 4, 4: 12, 5: 45}
      J:     {3: 4, 4: 12, 5: 40}

stages:
  base:
    reels: base
    each_spin:
      - when: count(C) >= 6
        play: hold          # it starts with the coins that show: six, seven or more
  hold:
    type: hold_and_win
    hold: [C, X]
    respins: 3              # anything that lands sets the counter back to this
    lands:                  # for each empty cell, by the number of cells held
      by_held:
        0:  {C: 70, X: 2, blank: 928}
        13: {C: 30, X: 1, blank: 969}
    finish:
      - pay: total(C) * (1 + count(X))       # each X pays the coins once more
      - when: empty == 0
        pay: 1000
        label: Grand

modes:
  base: {}
  buy:
    cost: 43
    # The bought spin is a natural one that triggers, so it brings the natural mix of starting counts.
    given: count(C) >= 6

# `parsheet check` exits with 1 if the game misses one of these.
targets:
  base_mode:
    rtp: {near: 96%, within: 0.1%}
    hit_rate: {at_least: 30%}
    stages: {hold: {trigger_probability: {at_least: 1 in 120, at_most: 1 in 80}}}
  mode_spread: {at_most: 0.5%}

# What `parsheet tune` may change to meet them.
tune:
  strips:
    base:
      symbols: [C, CROWN, RING, CUP, A, K, Q, J]      # the wilds stay where they are
      counts: {C: {at_least: 3, at_most: 9}}
  tables:
    coins: {step: 10, only: [1, 2, 3, 5, 10]}         # the jackpots keep their weights
  prices:
    buy: {step: 0.1}
