# Frequent and modest. Its twin, hold-rare.yaml, has the same base game and the same RTP.
format: 1
name: Pocket Change
bet: 5
grid: {reels: 5, rows: 3}
symbols: [C, H, A, K, Q]
values:
  C: {1: 6500, 2: 2500, 5: 1044, 10: 200}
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
      - when: count(C) >= 5
        play: hold
  hold:
    type: hold_and_win
    hold: [C]
    respins: 3
    lands: {C: 4, blank: 96}
    finish:
      - pay: total(C)
      - when: empty == 0
        pay: 100
        label: Grand
