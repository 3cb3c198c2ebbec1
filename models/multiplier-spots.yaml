# Clusters on seven by seven. Each win marks its spots, and a spot that has won twice or more multiplies the next win on it.
# The spots clear after a base spin, but last through all the free spins.
format: 1
name: Tide Pools
bet: 20
max_win: 1500

grid: {reels: 7, rows: 7}
symbols: [S, PEARL, CRAB, URCHIN, CORAL, CONCH, CLAM, KELP]
tables:
  base_mix: {S: 76, PEARL: 800, CRAB: 1000, URCHIN: 1200, CORAL: 1400, CONCH: 1600, CLAM: 1900, KELP: 2100}
  free_mix: {S: 75, PEARL: 700, CRAB: 800, URCHIN: 1000, CORAL: 1200, CONCH: 1700, CLAM: 2260, KELP: 2572}
reels:                      # no strips: each cell is a draw of its own
  base: {cells: base_mix}
  free: {cells: free_mix}

wins:
  cluster:
    type: cluster
    marks: sum              # the multipliers under a cluster add up
    pays:
      PEARL:  {5: 80, 6: 120, 7: 160, 8: 250, 10: 500, 12: 1000, 15: 2000}
      CRAB:   {5: 50, 6: 80, 7: 100, 8: 160, 10: 300, 12: 600, 15: 1200}
      URCHIN: {5: 40, 6: 50, 7: 80, 8: 120, 10: 200, 12: 400, 15: 800}
      CORAL:  {5: 25, 6: 40, 7: 50, 8: 80, 10: 150, 12: 300, 15: 600}
      CONCH:  {5: 20, 6: 25, 7: 40, 8: 50, 10: 100, 12: 200, 15: 400}
      CLAM:   {5: 12, 6: 20, 7: 25, 8: 40, 10: 80, 12: 150, 15: 300}
      KELP:   {5: 10, 6: 15, 7: 20, 8: 30, 10: 60, 12: 100, 15: 200}

stages:
  base:
    reels: base
    cascade: {remove: [cluster], max_drops: 30}
    on_win:
      - for: any
        where: winning
        mark: min(mark + 1, 10)
    each_spin:
      - when: count(S) >= 3
        play: free
        spins: 12
  free:
    extends: base           # marks last for a visit, and this one has many spins
    reels: free
    max_spins: 30
    each_spin:
      - when: count(S) >= 3
        add_spins: 5

modes:
  base: {}
  buy: {cost: 50, play: free, spins: 12}

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
