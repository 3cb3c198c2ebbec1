# Lines that pay both ways, and wilds that fill their reels. Two wild reels stick for respins.
format: 1
name: Firefly Hollow
bet: 10
max_win: 300

grid: {reels: 5, rows: 3}
symbols: [W, MOTH, BEETLE, CRICKET, SNAIL, FERN, ACORN, MOSS]
reels:
  base: reels/sticky-wild-respins.csv     # wilds are on reels 2, 3 and 4

wins:
  line:
    type: lines
    direction: both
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
    wilds: [W]
    pays:
      MOTH:    {3: 30, 4: 80, 5: 250}
      BEETLE:  {3: 20, 4: 50, 5: 150}
      CRICKET: {3: 12, 4: 30, 5: 80}
      SNAIL:   {3: 8, 4: 15, 5: 40}
      FERN:    {3: 4, 4: 8, 5: 20}
      ACORN:   {3: 3, 4: 6, 5: 15}
      MOSS:    {3: 2, 4: 5, 5: 15}

stages:
  base:
    reels: base
    modifiers:
      - expand: W
    each_spin:
      - when: reels(W) >= 2
        play: sticky
        spins: 3
  sticky:
    reels: base
    vars: {held: 0}
    modifiers:
      - expand: W
      - stick: W
    start:
      - {for: W, keep: true}              # the wild reels that started it
      - set: {held: reels(W)}
    each_spin:
      - when: reels(W) > held             # a new wild reel adds a respin
        set: {held: reels(W)}
        add_spins: 1
