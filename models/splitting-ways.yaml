# Ways on six by four with cascades. Geodes crack into several of one symbol, saws split their row, and kegs are wilds that blow up.
# Each keg raises a multiplier, which lasts through all the free spins. The super buy has a higher cap of its own.
format: 1
name: Saltpetre Quarry
bet: 100
max_win: 20000

parameters: {scatters: 12.83, ante_scatters: 15.02}
grid: {reels: 6, rows: 4}
symbols: [S, KEG, SAW, GEODE, MULE, CART, LAMP, BOOT, A, K, Q, J, T]
groups:
  ORE: [MULE, CART, LAMP, BOOT, A, K, Q, J, T]
tables:
  pieces: {2: 60, 3: 30, 4: 10}
  outer: {S: scatters, GEODE: 10, MULE: 60, CART: 50, LAMP: 130, BOOT: 50, A: 200, K: 50, Q: 200, J: 50, T: 190}
  inner: {S: scatters, KEG: 6, SAW: 4, GEODE: 12, MULE: 70, CART: 130, LAMP: 60, BOOT: 150, A: 60, K: 190, Q: 60, J: 190, T: 60}
  rich:  {S: 12, KEG: 40, SAW: 9, GEODE: 28, MULE: 70, CART: 130, LAMP: 60, BOOT: 150, A: 60, K: 190, Q: 60, J: 190, T: 60}
reels:                      # no strips: each cell is a draw of its own
  base: [{cells: outer}, {cells: inner}, {cells: inner}, {cells: inner}, {cells: inner}, {cells: outer}]
  free: [{cells: outer}, {cells: rich}, {cells: rich}, {cells: rich}, {cells: rich}, {cells: outer}]

wins:
  ways:
    type: ways
    wilds: [KEG]
    pays:
      MULE: {3: 75, 4: 140, 5: 250, 6: 400}
      CART: {3: 40, 4: 75, 5: 150, 6: 300}
      LAMP: {3: 30, 4: 60, 5: 100, 6: 200}
      BOOT: {3: 25, 4: 60, 5: 80, 6: 150}
      A:    {3: 15, 4: 25, 5: 40, 6: 80}
      K:    {3: 15, 4: 25, 5: 40, 6: 75}
      Q:    {3: 10, 4: 20, 5: 30, 6: 60}
      J:    {3: 10, 4: 15, 5: 25, 6: 50}
      T:    {3: 10, 4: 15, 5: 25, 6: 50}

stages:
  base:
    reels: base
    vars: {times: 1, ore: A, parts: 0, cut: 0}
    cascade: {remove: [ways], max_drops: 40, multiplier: times}
    on_land: &split
      - when: count(GEODE) + count(SAW) > 0
        draw: {ore: ORE}               # one symbol for all the geodes and saws that came together
        do:
          - {for: GEODE, draw: {parts: pieces}, become: ore, size: parts}
          - for: SAW                   # a saw doubles every paying symbol on its row, and then counts as two itself
            set: {cut: row}
            become: ore
            do: [{for: ORE, where: row == cut, size: 2 * size}]
    on_drop: *split
    on_win:                            # a keg in a win blows up at once; scatters and other kegs survive the blast
      - for: KEG
        where: winning
        set: {times: times + 1}
        do: &blast [{for: neighbours, where: symbol == ORE, become: blank}]
    on_settle:                         # the other kegs blow up when the wins run out, and the cascade goes on
      - for: KEG
        set: {times: times + 1}
        become: blank
        do: *blast
    each_spin:
      - when: count(S) >= 3
        play: free
        spins: nth(count(S) - 2, 12, 14, 16)      # for 3, 4, and 5 or more scatters
  free:
    extends: base           # `times` lasts for a visit, and this one has many spins
    reels: free
    max_spins: 30
    each_spin:
      - {when: count(S) >= 3, add_spins: 4}

modes:
  base: {}
  ante: {cost: 1.25, parameters: {scatters: ante_scatters}}
  buy: {cost: 100, play: free, spins: 12}
  super_buy: {cost: 430, max_win: 40000, play: free, spins: 12, with: {times: 20}}

tune:
  parameters: {scatters: {step: 0.01}, ante_scatters: {step: 0.01}}
  prices: {super_buy: {step: 1}}
  pays: {ways: {step: 5}}

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
