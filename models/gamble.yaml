# After any win the player may gamble it on the colour of a card, double or nothing: at most five times, and for a
# prize of at most 200 bets. The card is fair, so a strategy changes the hit rate and the deviation but not the RTP.
format: 1
name: Magpie's Dare
bet: 10

grid: {reels: 5, rows: 3}
symbols: [W, MAGPIE, WATCH, SPOON, KEY, THIMBLE, BUTTON, PIN]

reels:
  base: reels/gamble.csv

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
    wilds: [W]
    pays:
      MAGPIE:  {3: 100, 4: 400, 5: 2000}
      WATCH:   {3: 40, 4: 150, 5: 600}
      SPOON:   {3: 25, 4: 80, 5: 300}
      KEY:     {3: 15, 4: 50, 5: 150}
      THIMBLE: {3: 10, 4: 30, 5: 120}
      BUTTON:  {3: 8, 4: 25, 5: 80}
      PIN:     {3: 5, 4: 15, 5: 50}

stages:
  base:
    reels: base
    credit_wins: false      # the gamble pays what is left of the win
    each_spin:
      - when: win > 0
        play: gamble
        with: {stake: win}
  gamble:
    type: bonus
    spins: 5
    vars: {stake: 0, card: 0}
    each_spin:
      - {when: stake == 0 or 2 * stake > 200, end: true}
      - choose: offer
        options:
          collect: [{end: true}]
          double: [{draw: {card: {2: 1, 0: 1}}, set: {stake: stake * card}}]      # the right colour is 2, the wrong one 0
    finish:
      - pay: stake

strategies:
  never: {offer: collect}
  once: {offer: {double: spin == 1, collect: otherwise}}
  small_wins: {offer: {double: stake < 5, collect: otherwise}}
  always: {offer: double}
