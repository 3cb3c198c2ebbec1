# Free spins with one drawn symbol that expands over its reels and pays on every line, adjacent or not.
format: 1
name: Uncharted Coast
bet: 10
max_win: 2000

grid: {reels: 5, rows: 3}
symbols: [MAP, CAPTAIN, GLOBE, SEXTANT, QUILL, A, K, Q, J, T]
groups:
  PAYING: [CAPTAIN, GLOBE, SEXTANT, QUILL, A, K, Q, J, T]
reels:
  base: reels/expanding-symbol.csv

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
    wilds: [MAP]            # the map is both wild and scatter
    wilds_alone: best
    pays:
      CAPTAIN: {2: 8, 3: 60, 4: 400, 5: 2000}
      GLOBE:   {2: 5, 3: 40, 4: 150, 5: 750}
      SEXTANT: {3: 25, 4: 100, 5: 500}
      QUILL:   {3: 20, 4: 80, 5: 400}
      A:       {3: 8, 4: 30, 5: 150}
      K:       {3: 8, 4: 30, 5: 150}
      Q:       {3: 5, 4: 20, 5: 80}
      J:       {3: 5, 4: 20, 5: 80}
      T:       {3: 5, 4: 15, 5: 60}
  scatter:
    type: anywhere
    unit: bet
    pays:
      MAP: {3: 3, 4: 15, 5: 100}

stages:
  base:
    reels: base
    each_spin:
      - when: count(MAP) >= 3
        play: free
        spins: 8
  free:
    reels: base
    max_spins: 40
    vars: {special: A}
    start:
      - draw: {special: PAYING}
    each_spin:
      - pay: 10 * pays(line, special, reels(special))     # on all ten lines, after the line wins
        label: Expansion
      - when: count(MAP) >= 3
        add_spins: 8

variants:                   # the same pays on other strips
  rtp94:
    reels: {base: reels/expanding-symbol-94.csv}
  rtp88:
    reels: {base: reels/expanding-symbol-88.csv}
