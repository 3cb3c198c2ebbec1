# Rare and rich. Its twin, hold-frequent.yaml, has the same base game and the same RTP.
format: 1
name: Long Wait
bet: 5
grid: {reels: 5, rows: 3}
symbols: [C, H, A, K, Q]
values:
  C: {10: 5000, 20: 2500, 50: 1200, 200: 657}
reels:
  base:
    - cells: {C: 3, H: 2, A: 5, K: 6, Q: 7}
    - cells: {C: 3, H: 2, A: 5, K: 6, Q: 7}
    - cells: {C: 3, H: 2, A: 5, K: 6, Q: 7}
    - cells: {C: 3, H: 2, A: 5, K: 6, Q: 7}
    - cells: {C: 3, H: 2, A: 5, K: 6, Q: 7}
wins:
  ways:
    type: ways
    pays:
      H: {3: 10, 4: 30, 5: 100}
      A: {4: 2, 5: 4}
      K: {4: 1, 5: 2}
      Q: {5: 1}
stages:
  base:
    reels: base
    each_spin:
      - when: count(C) >= 7
        play: hold
  hold:
    type: hold_and_win
    hold: [C]
    respins: 3
    lands: {C: 6, blank: 94}
    finish:
      - pay: total(C)
      - when: empty == 0
        pay: 2000
        label: Grand
