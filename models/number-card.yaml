# A card of five by five numbers. Each spin calls one ball for each column, which marks its number if that is on the card.
# A joker lets the player mark any number of its column. After ten spins the player may buy more. Full lines climb a ladder.
format: 1
name: Village Fete
bet: 1
max_win: 5000

grid: {reels: 5, rows: 5}
symbols: [NUMBER, DAUB]
tables:
  balls: {1: 20, 2: 20, 3: 20, 4: 20, 5: 20, 0: 223, 6: 14}        # 1 to 5 are the card's rows, 0 isn't on the card, and 6 is a joker
  tombola: {1: 646, 2: 384, 5: 91, 20: 22, 200: 3}
reels:
  card: {cells: {NUMBER: 1}}

wins:
  across:                   # the rows and diagonals; the columns are counted by a rule
    type: lines
    unit: none
    lines: [[1, 1, 1, 1, 1], [2, 2, 2, 2, 2], [3, 3, 3, 3, 3], [4, 4, 4, 4, 4], [5, 5, 5, 5, 5], [1, 2, 3, 4, 5], [5, 4, 3, 2, 1]]
    pays: {DAUB: {5: 1}}

stages:
  card:
    reels: card
    spins: 10
    max_spins: 15
    vars: {column: 0, ball: 0, lines: 0, times: 1}
    on_land:
      - for: reels
        draw: {ball: balls}
        set: {column: reel}
        do:
          - {for: NUMBER, where: reel == column and row == ball, become: DAUB}
          - {when: ball == 6, for: NUMBER, where: reel == column, choose: joker, become: DAUB}
    each_spin:
      - {for: DAUB, keep: true}
      - set: {lines: wins(across)}
      - {for: reels, where: "count(DAUB, reel) == 5", set: {lines: lines + 1}}
      - when: spin >= 10 and spin < 15 and lines < 12
        choose: extra_spin
        options:
          buy: [{stake: "nth(lines + 1, 0.4, 1.3, 4.4, 12.5, 32.5, 37.5, 39, 47, 70)", add_spins: 1}]
          collect: []
    finish:
      - {when: lines >= 3, draw: {times: tombola}}         # from three lines, a tombola multiplies the prize
      - {pay: "times * nth(lines + 1, 0, 1, 4, 5, 12, 50, 100, 150, 200, 300, 500, 500, 1000)", label: Ladder}

strategies:
  keen:
    joker: &best {highest: "count(DAUB, reel) - abs(row - 3)"}
    extra_spin: {buy: lines >= 3, collect: otherwise}
  thrifty: {joker: *best, extra_spin: collect}
  careless: {joker: random, extra_spin: random}

tune:
  tables: {tombola: {only: [1, 2, 5]}}

variants:
  # Stake Engine takes one bet for a round, and only wins in tenths of it. So no extra spin is bought.
  stake: {round_win: {nearest: 1}, strategies: {keen: {extra_spin: collect}}}
