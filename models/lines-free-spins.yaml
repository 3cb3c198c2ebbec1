# Twenty lines, and free spins that retrigger: how one stage calls another.
format: 1
name: Harbour Lights
bet: 20                     # one credit on each line
max_win: 1000               # in bets; without it, retriggers would leave the largest win unbounded

grid: {reels: 5, rows: 3}
symbols: [W, S, LAMP, SHIP, GULL, A, K, Q, J]
reels:
  base: reels/lines-free-spins.csv     # a column for each reel

wins:
  line:
    type: lines
    lines:                  # the row on each reel, from the top
      - [2, 2, 2, 2, 2]
      - [1, 1, 1, 1, 1]
      - [3, 3, 3, 3, 3]
      - [1, 2, 3, 2, 1]
      - [3, 2, 1, 2, 3]
      - [1, 1, 2, 3, 3]
      - [3, 3, 2, 1, 1]
      - [2, 1, 1, 1, 2]
      - [2, 3, 3, 3, 2]
      - [1, 2, 2, 2, 1]
      - [3, 2, 2, 2, 3]
      - [2, 1, 2, 3, 2]
      - [2, 3, 2, 1, 2]
      - [1, 2, 1, 2, 1]
      - [3, 2, 3, 2, 3]
      - [2, 2, 1, 2, 2]
      - [2, 2, 3, 2, 2]
      - [1, 1, 3, 1, 1]
      - [3, 3, 1, 3, 3]
      - [1, 3, 3, 3, 1]
    wilds: [W]              # stands for every symbol in this rule's pays, so not for S
    pays:                   # run: credits
      W:    {3: 90, 4: 500, 5: 2000}
      LAMP: {3: 45, 4: 175, 5: 800}
      SHIP: {3: 24, 4: 90, 5: 350}
      GULL: {3: 16, 4: 50, 5: 175}
      A:    {3: 10, 4: 25, 5: 100}
      K:    {3: 8, 4: 24, 5: 90}
      Q:    {3: 5, 4: 15, 5: 75}
      J:    {3: 4, 4: 15, 5: 50}
  scatter:
    type: anywhere
    unit: bet               # these pays are in bets, not credits
    pays:
      S: {3: 2, 4: 10, 5: 50}

stages:
  base:                     # a round starts at the first stage
    reels: base
    each_spin:
      - when: count(S) >= 3
        play: free
        spins: nth(count(S) - 2, 8, 12, 20)      # for 3, 4 and 5 scatters
  free:
    reels: base
    multiplier: 3
    each_spin:
      - when: count(S) >= 3
        add_spins: 8

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
