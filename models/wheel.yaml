# A wheel bonus. A wedge pays credits, gives free spins, steps up to an inner wheel, or doubles what follows and
# spins again.
format: 1
name: Tin Pony Fair
bet: 15
max_win: 2500

grid: {reels: 5, rows: 3}
symbols: [W, TICKET, HORSE, DRUM, KITE, A, K, Q, J, CREDITS, DOUBLE, FREE, INNER]      # the last four are wedges

tables:
  wedges: {CREDITS: 13, DOUBLE: 3, FREE: 5, INNER: 3}
  outer_prizes: {15: 30, 20: 28, 25: 20, 40: 14, 60: 8}       # in bets
  inner_prizes:
    60: 45
    80: 30
    120: 17
    Major: {value: 250, weight: 7}
    Grand: {value: 1000, weight: 1}

reels:
  base: reels/wheel.csv     # tickets on reels 1, 3 and 5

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
    wilds: [W]
    pays:
      HORSE: {3: 50, 4: 150, 5: 750}
      DRUM:  {3: 25, 4: 75, 5: 300}
      KITE:  {3: 20, 4: 50, 5: 150}
      A:     {3: 10, 4: 25, 5: 75}
      K:     {3: 8, 4: 20, 5: 60}
      Q:     {3: 8, 4: 20, 5: 50}
      J:     {3: 5, 4: 15, 5: 40}

stages:
  base:
    reels: base
    each_spin:
      - when: count(TICKET) == 3
        play: wheel
  wheel:
    type: bonus
    vars: {wedge: CREDITS, prize: 0, times: 1}
    each_spin:
      - draw: {wedge: wedges}
      - {when: wedge == CREDITS, draw: {prize: outer_prizes}, pay: prize * times}
      - {when: wedge == DOUBLE, set: {times: "min(2 * times, 8)"}, add_spins: 1}
      - {when: wedge == FREE, play: free, with: {times: times}}
      - {when: wedge == INNER, play: inner_wheel, with: {times: times}}
  inner_wheel:
    type: bonus
    vars: {prize: 0, times: 1}
    each_spin:
      - {draw: {prize: inner_prizes}, pay: prize * times}
  free:
    reels: base
    spins: 12
    vars: {times: 1}
    multiplier: 5 * times

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
