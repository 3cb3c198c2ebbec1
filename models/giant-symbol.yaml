# In the free spins the middle three reels show one giant symbol. In the base game two reels are sometimes linked.
format: 1
name: Troll Bridge
bet: 20
max_win: 500

grid: {reels: 5, rows: 3}
symbols: [W, S, TROLL, GOAT, BRIDGE, A, K, Q, J]
reels:
  base: reels/giant-symbol.csv
  twins: {strips: base, linked: [[2, 3]]}       # reel 3 shows what reel 2 does, so it has no scatter
  giants:
    strips: base
    giant: {reels: [2, 3, 4], rows: 3, strip: TROLL J A Q GOAT K J BRIDGE Q A W J K Q GOAT J A BRIDGE K Q}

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
      - [3, 2, 2, 2, 3]
      - [2, 1, 2, 3, 2]
      - [2, 3, 2, 1, 2]
      - [1, 2, 1, 2, 1]
      - [3, 2, 3, 2, 3]
      - [2, 2, 1, 2, 2]
      - [2, 2, 3, 2, 2]
      - [1, 1, 2, 1, 1]
      - [3, 3, 2, 3, 3]
      - [2, 1, 2, 1, 2]
    wilds: [W]
    pays:
      TROLL:  {3: 50, 4: 150, 5: 400}
      GOAT:   {3: 30, 4: 80, 5: 200}
      BRIDGE: {3: 25, 4: 60, 5: 150}
      A:      {3: 12, 4: 30, 5: 100}
      K:      {3: 10, 4: 25, 5: 80}
      Q:      {3: 8, 4: 20, 5: 60}
      J:      {3: 6, 4: 15, 5: 50}

stages:
  base:
    reels: {base: 85, twins: 15}       # drawn for every spin
    each_spin:
      - when: count(S) == 3            # on reels 1, 3 and 5
        play: free
        spins: 7
  free:
    reels: giants

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
