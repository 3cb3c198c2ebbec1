# A pay-anywhere tumble. In the free spins, the multipliers on every winning spin add to a total that lasts to the end.
format: 1
name: Comet Foundry
bet: 20
max_win: 2500

parameters:
  scatters: 211             # their weight in the base game
  comets: 328               # and theirs in the free spins

grid: {reels: 6, rows: 5}
symbols: [S, COMET, SUN, MOON, STAR, ANVIL, GOLD, COPPER, IRON, TIN, LEAD]
values:
  COMET: {2: 50, 3: 25, 4: 12, 5: 8, 10: 4, 25: 1}
tables:
  base_mix: {S: scatters, SUN: 600, MOON: 700, STAR: 800, ANVIL: 900, GOLD: 1100, COPPER: 1200, IRON: 1400, TIN: 1500, LEAD: 1600}
  free_mix: {S: 150, COMET: comets, SUN: 600, MOON: 700, STAR: 800, ANVIL: 900, GOLD: 1100, COPPER: 1200, IRON: 1400, TIN: 1700, LEAD: 1900}
reels:                      # no strips: each cell is a draw of its own
  base: {cells: base_mix}
  free: {cells: free_mix}

wins:
  tumble:
    type: anywhere
    pays:
      SUN:    {8: 200, 10: 500, 12: 1000}
      MOON:   {8: 150, 10: 300, 12: 800}
      STAR:   {8: 100, 10: 200, 12: 500}
      ANVIL:  {8: 80, 10: 160, 12: 400}
      GOLD:   {8: 50, 10: 120, 12: 300}
      COPPER: {8: 40, 10: 100, 12: 240}
      IRON:   {8: 30, 10: 80, 12: 200}
      TIN:    {8: 24, 10: 60, 12: 150}
      LEAD:   {8: 16, 10: 40, 12: 100}

stages:
  base:
    reels: base
    cascade: {remove: [tumble], max_drops: 30}
    each_spin:
      - when: count(S) >= 4
        play: free
        spins: 12
  free:
    reels: free
    max_spins: 30
    vars: {banked: 0}
    cascade:
      remove: [tumble]
      max_drops: 30
      final_multiplier: max(1, banked + total(COMET))
    each_spin:
      - when: win > 0
        set: {banked: banked + total(COMET)}
      - when: count(S) >= 3
        add_spins: 3

modes:
  base: {}
  ante:
    cost: 1.25
    parameters: {scatters: 246}
  buy: {cost: 80, play: free, spins: 12}
