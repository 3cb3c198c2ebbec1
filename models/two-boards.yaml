# Two boards in one spin: five by four, and a tall one of five by eight. A full stack of wilds on the first is copied to the second.
# Scatters count across both. Each line of three keys opens a chest. In the free spins, wilds multiply each other, even alone.
format: 1
name: Twin Belfries
bet: 40
max_win: 10000

grid: {reels: 5, rows: 4}
symbols: [W, S, KEY, BELL, RAVEN, ROPE, CANDLE, A, K, Q, J]
tables:
  chest: {2: 500, 5: 300, 10: 140, 25: 50, 100: 9, 1000: 1}        # bets: weight
reels:
  base: reels/two-boards-short.csv
  tall: reels/two-boards-tall.csv
  free: reels/two-boards-short-free.csv          # more stacks of wilds
  ante: reels/two-boards-short-ante.csv          # more scatters

wins:
  short:
    type: lines
    lines: reels/two-boards-short-lines.csv
    wilds: [W]
    paid_by: first_symbol   # wilds that lead a line never pay in place of the symbol that follows them
    wilds_alone: multiplied
    pays:
      BELL:   {3: 25, 4: 80, 5: 250}
      RAVEN:  {3: 20, 4: 50, 5: 150}
      ROPE:   {3: 15, 4: 40, 5: 100}
      CANDLE: {3: 10, 4: 30, 5: 80}
      A:      {3: 5, 4: 15, 5: 50}
      K:      {3: 5, 4: 15, 5: 40}
      Q:      {3: 4, 4: 10, 5: 30}
      J:      {3: 4, 4: 10, 5: 25}
  tall: {extends: short, lines: reels/two-boards-tall-lines.csv}
  short_free: {extends: short, wilds: {W: {multiplier: 3}}}
  tall_free: {extends: tall, wilds: {W: {multiplier: 3}}}
  keys: {type: lines, lines: reels/two-boards-short-lines.csv, unit: none, pays: {KEY: {3: 1}}}

stages:
  base:
    reels: base
    wins: [short]
    vars: {more: 0, prize: 0}
    each_spin:
      - {play: tall, returns: {more: scatters}}
      - {for: {win: keys}, draw: {prize: chest}, pay: prize, label: Chest}
      - when: count(S) + more >= 4
        play: free
        spins: nth(count(S) + more - 3, 8, 12, 20)       # for 4, 5 and 6 scatters
  tall:
    grid: {reels: 5, rows: 8}
    reels: tall
    wins: [tall]
    vars: {scatters: 0, stack: 0}
    start:                  # on the short board, which the tall one starts from
      - for: reels
        where: count(W, reel) == 4
        set: {stack: reel}
        do: [{for: any, where: reel == stack, become: W, keep: true}]
    each_spin: [{set: {scatters: count(S)}}]
  free:
    reels: free
    wins: [short_free]
    each_spin: [{play: tall_free}]
  tall_free: {extends: tall, wins: [tall_free]}

modes:
  base: {}
  ante: {cost: 1.25, reels: {base: ante}}
  buy: {cost: 81.5, play: free, spins: 8}

tune:
  strips: {base: {}, ante: {}}
  prices: {buy: {step: 0.5}}

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
