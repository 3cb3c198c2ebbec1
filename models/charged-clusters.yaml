# Clusters on seven by seven. A firefly is a wild that hops on after each win, and multiplies more each time.
# Large clusters leave wilds. Won cells charge a lantern, which goes off when the wins run out.
format: 1
name: Firefly Marsh
bet: 16
max_win: 10000

parameters: {scatters: 62.6, ante_scatters: 72.35}
grid: {reels: 7, rows: 7}
symbols: [S, FIREFLY, W, HERON, OTTER, FROG, NEWT, LILY, REED, MOSS, PEBBLE]
groups:
  LOW: [LILY, REED, MOSS, PEBBLE]
  PAYING: [HERON, OTTER, FROG, NEWT, LOW]
values: {FIREFLY: 1}
reels:                      # no strips: each cell is a draw of its own
  base: {cells: {S: scatters, FIREFLY: 10, HERON: 600, OTTER: 700, FROG: 850, NEWT: 1000, LILY: 1450, REED: 1600, MOSS: 1800, PEBBLE: 1950}}
  free: {cells: {HERON: 600, OTTER: 700, FROG: 850, NEWT: 1000, LILY: 1450, REED: 1600, MOSS: 1800, PEBBLE: 1950}}

wins:
  cluster:
    type: cluster
    wilds: {W: {}, FIREFLY: {multiplier: value}}
    pays:
      HERON: {5: 40, 6: 50, 7: 90, 9: 200, 12: 600, 15: 2000}
      OTTER: {5: 30, 6: 40, 7: 60, 9: 120, 12: 400, 15: 1000}
      FROG:  {5: 20, 6: 30, 7: 40, 9: 80, 12: 200, 15: 600}
      NEWT:  {5: 15, 6: 20, 7: 30, 9: 60, 12: 150, 15: 400}
      LOW:   {5: 10, 6: 15, 7: 20, 9: 50, 12: 80, 15: 200}

stages:
  base:
    reels: base
    vars: {charge: 0, effect: 0, kind: LILY}
    cascade: {remove: [cluster], max_drops: 30}
    on_win:
      - set: {charge: charge + cells(winning)}
      - for: {win: cluster}            # each cluster of seven or more leaves a wild
        where: win_count >= 7
        do: [{for: PAYING, where: in_win, pick: 1, become: W}]
      - {for: FIREFLY, where: winning, become: FIREFLY, value: value + 1, move: {neighbour: symbol == PAYING}}
    on_settle:
      - when: charge >= 25
        draw: {effect: {1: 1, 2: 1, 3: 1}}
        set: {charge: 0}
        do:
          - when: effect == 1          # a giant of three by three
            do: [{for: PAYING, where: reel <= 5 and row <= 5, pick: 1, cover: 3}]
          - when: effect == 2          # one low symbol, and the low ones that it is joined to, all become the same
            draw: {kind: LOW}
            do: [{for: LOW, pick: 1, do: [{for: connected, where: symbol == LOW, limit: 12, become: kind}]}]
          - {when: effect == 3, for: PAYING, pick: 4, become: W}
    each_spin:
      - {when: count(S) >= 3, play: free, spins: 2 * count(S)}
  free:
    extends: base           # the charge lasts for a visit, and this one has many spins
    reels: free
    spins: 6
    on_land: [{when: spin == 1, for: any, pick: 2, become: FIREFLY}]
    each_spin: [{for: FIREFLY, keep: true}]

modes:
  base: {}
  ante: {cost: 1.25, parameters: {scatters: ante_scatters}}
  buy: {cost: 117.5, play: free}

tune:
  parameters: {scatters: {step: 0.01}, ante_scatters: {step: 0.01}}
  pays: {cluster: {step: 5}}
  prices: {buy: {step: 0.5}}

variants:
  stake: {round_win: {nearest: 1}}      # Stake Engine takes only wins in tenths of the bet
