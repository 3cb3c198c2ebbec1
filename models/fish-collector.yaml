# Fish carry values, and in the free spins each heron collects them all.
# Every fourth heron is a new level, with more spins and a higher multiplier on the fish.
format: 1
name: Heron Creek
bet: 10
max_win: 1000

grid: {reels: 5, rows: 3}
symbols: [HERON, S, OTTER, FROG, LILY, FISH, A, K, Q, J]
values:
  FISH: {1: 480, 2: 280, 3: 120, 5: 80, 10: 28, 25: 10, 100: 2}    # bets: weight
reels:
  base: reels/fish-collector-base.csv
  free: reels/fish-collector-free.csv     # the only reels with herons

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
      - [1, 2, 2, 2, 1]
    wilds: [HERON]
    wilds_alone: best
    pays:
      OTTER: {2: 5, 3: 80, 4: 300, 5: 1500}
      FROG:  {2: 4, 3: 50, 4: 200, 5: 750}
      LILY:  {2: 4, 3: 40, 4: 150, 5: 500}
      FISH:  {3: 30, 4: 100, 5: 300}
      A:     {3: 20, 4: 75, 5: 200}
      K:     {3: 20, 4: 75, 5: 200}
      Q:     {3: 15, 4: 40, 5: 150}
      J:     {3: 12, 4: 40, 5: 120}

stages:
  base:
    reels: base
    each_spin:
      - when: count(S) >= 3
        play: free
        spins: nth(count(S) - 2, 9, 12, 18)       # for 3, 4 and 5 scatters
  free:
    reels: free
    vars: {herons: 0, level: 1}
    each_spin:
      - pay: count(HERON) * total(FISH) * nth(level, 1, 2, 3, 5)
        label: Catch
      - when: level < 4
        set: {herons: herons + count(HERON)}
      - when: level < 4 and herons >= 4
        set: {herons: herons - 4, level: level + 1}
        add_spins: 5

modes:
  base: {}
  buy: {cost: 50, given: count(S) >= 3}
