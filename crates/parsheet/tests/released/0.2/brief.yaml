format: 1
name: Kept brief
bet: 1
grid: {reels: 3, rows: 1}
symbols: [H, L, BLANK]
reels: {base: {length: {at_least: 20, at_most: 30}}}
wins: {line: {type: lines, lines: [[1, 1, 1]], pay_order: {symbols: [H, L], counts: [3], step: 1}}}
stages: {base: {reels: base}}
targets: {base_mode: {rtp: {near: 95%, within: 0.5%}}}
