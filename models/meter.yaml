# A meter kept from one paid round to the next: each firefly goes in the jar, and a full jar starts free spins.
# A player who finds the jar nearly full has the advantage, and `check` says so.
format: 1
name: Firefly Jar
bet: 20
max_win: 1000

grid: {reels: 5, rows: 4}
symbols: [W, FIREFLY, MOTH, FERN, ACORN, A, K, Q, J, T]
state: {jar: 0}

reels:
  base: reels/meter.csv
  free: reels/meter-free.csv           # stacked wilds, and no fireflies

wins:
  line:
    type: lines
    lines:
      - [1, 1, 1, 1, 1]
      - [2, 2, 2, 2, 2]
      - [3, 3, 3, 3, 3]
      - [4, 4, 4, 4, 4]
      - [1, 2, 3, 2, 1]
      - [2, 3, 4, 3, 2]
      - [4, 3, 2, 3, 4]
      - [3, 2, 1, 2, 3]
      - [1, 2, 1, 2, 1]
      - [2, 1, 2, 1, 2]
      - [2, 3, 2, 3, 2]
      - [3, 2, 3, 2, 3]
      - [3, 4, 3, 4, 3]
      - [4, 3, 4, 3, 4]
      - [1, 1, 2, 1, 1]
      - [2, 2, 3, 2, 2]
      - [3, 3, 4, 3, 3]
      - [2, 2, 1, 2, 2]
      - [3, 3, 2, 3, 3]
      - [4, 4, 3, 4, 4]
    wilds: [W]
    pays:
      MOTH:  {3: 60, 4: 200, 5: 1000}
      FERN:  {3: 40, 4: 100, 5: 400}
      ACORN: {3: 25, 4: 80, 5: 250}
      A:     {3: 15, 4: 40, 5: 150}
      K:     {3: 15, 4: 40, 5: 120}
      Q:     {3: 10, 4: 30, 5: 100}
      J:     {3: 10, 4: 25, 5: 80}
      T:     {3: 10, 4: 20, 5: 60}

stages:
  base:
    reels: base
    each_spin:
      - set: {jar: jar + count(FIREFLY)}
      - when: jar >= 50
        set: {jar: jar - 50}           # spare fireflies start the next jar
        play: free
  free:
    reels: free
    spins: 10
    multiplier: 2
