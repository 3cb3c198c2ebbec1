# Ways on five by four. A stack of wilds that shows in part is nudged into full view, and each nudge raises its multiplier.
# In the free spins stacks of mysteries crawl down their reels from spin to spin, and the bonus never pays less than 10 bets.
format: 1
name: Lamplighter Lane
bet: 200
max_win: 10000

grid: {reels: 5, rows: 4}
symbols: [W, S, FOG, OWL, CAT, CLOCK, KEY, A, K, Q, J, T]
groups:
  PAYING: [OWL, CAT, CLOCK, KEY, A, K, Q, J, T]
reels:                      # wilds come in stacks of four, on reels 2, 3 and 4
  base: reels/nudging-wilds-base.csv
  ante: reels/nudging-wilds-ante.csv           # more scatters
  free: reels/nudging-wilds-free.csv           # the only reels with stacks of fog

wins:
  ways:
    type: ways
    wilds: {W: {multiplier: 2}}
    multiply: whole_win     # any wild doubles all the ways of a win, once
    wild_multipliers: max
    pays:
      OWL:   {3: 20, 4: 50, 5: 150}
      CAT:   {3: 15, 4: 30, 5: 80}
      CLOCK: {3: 10, 4: 20, 5: 50}
      KEY:   {3: 8, 4: 15, 5: 40}
      A:     {3: 4, 4: 8, 5: 20}
      K:     {3: 4, 4: 8, 5: 20}
      Q:     {3: 3, 4: 6, 5: 15}
      J:     {3: 2, 4: 5, 5: 10}
      T:     {3: 2, 4: 5, 5: 10}

stages:
  base:
    reels: base
    vars: {times: 1}
    final_multiplier: times
    on_land:
      - &nudge
        for: reels
        where: count(W, reel) > 0
        do:                            # a stack moves down from the top, or up from the bottom
          - while: count(W, reel) < 4
            set: {times: times + 1}
            nudge: if(at(reel, 1) == W, 1, -1)
    each_spin:
      - when: count(S) >= 3
        play: free
        spins: nth(count(S) - 2, 8, 10, 12)      # for 3, 4 and 5 scatters
  free:
    extends: base           # `times` lasts for a visit, and this one has many spins
    reels: free
    min_win: 10
    vars: {times: 1, shown: A}
    on_land:
      - {for: any, where: row == 1 and not new, nudge: 1}      # a reel that was held moves down by one stop
      - {for: FOG, hold: true}
      - draw: {shown: PAYING}          # all the fog lifts to show one symbol
        do: [{for: FOG, become: shown}]
      - *nudge
    each_spin: []

modes:
  base: {}
  ante: {cost: 1.5, reels: {base: ante}}
  buy: {cost: 108, play: free, spins: 8}

tune:
  strips: {base: {}, ante: {symbols: [S, PAYING]}}
  prices: {buy: {step: 1}}

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
