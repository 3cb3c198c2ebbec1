# Pick three to ten numbers. Eleven of the 45 balls are drawn, and the hits pay by the risk that was chosen.
# `parsheet tune` made the pays from the targets. Each list runs from no hits to all.
format: 1
name: Lantern Keno
game: keno
balls: 45
drawn: 11

settings:
  risk: [low, medium, high]
  picks: 3..10

# A list gives a limit for each number of picks.
targets:
  every_mode: {rtp: {near: 97%, within: 0.15%}}
  modes:
    low:
      max_win: {near: [10, 20, 40, 75, 125, 200, 300, 500], within: 0}
      hit_rate: {at_least: 40%}
    medium:
      max_win: {near: [28, 60, 150, 300, 500, 800, 1200, 2000], within: 0}
      hit_rate: {at_least: 14%, at_most: 50%}
    high:
      max_win: {near: [72, 250, 600, 1200, 2500, 4000, 6000, 10000], within: 0}
      std_dev: {at_least: 3}
tune:
  pays: {step: 0.1}

pays:
  low:
    3: [0, 0.9, 3.5, 10]
    4: [0, 1, 1.5, 4.6, 20]
    5: [0, 0.8, 1.3, 2.6, 8, 40]
    6: [0, 0, 1.5, 2.7, 6, 17, 75]
    7: [0, 0, 1.3, 2, 3.2, 8, 25, 125]
    8: [0, 0, 1.1, 1.6, 2.5, 4.5, 12, 40, 200]
    9: [0, 0, 1, 1.3, 2, 3.2, 7, 18, 60, 300]
    10: [0, 0, 0.9, 1.2, 1.5, 2.7, 4.5, 9.5, 26, 90, 500]
  medium:
    3: [0, 0, 4.9, 28]
    4: [0, 0, 2.3, 9.6, 60]
    5: [0, 0, 1.5, 4.3, 20, 150]
    6: [0, 0, 1.3, 2.5, 7.7, 35, 300]
    7: [0, 0, 0, 2.4, 8.7, 26, 100, 500]
    8: [0, 0, 0, 2, 4.7, 12, 40, 150, 800]
    9: [0, 0, 0, 1.7, 3, 6.8, 18, 55, 200, 1200]
    10: [0, 0, 0, 1.5, 2.3, 4, 8.5, 20, 63, 300, 2000]
  high:
    3: [0, 0, 1, 72]
    4: [0, 0, 0.9, 6.1, 250]
    5: [0, 0, 1.2, 3, 21, 600]
    6: [0, 0, 1.2, 2, 7.4, 60, 1200]
    7: [0, 0, 1, 1.8, 4, 16, 130, 2500]
    8: [0, 0, 1, 1.5, 2.4, 7, 28, 200, 4000]
    9: [0, 0, 0, 1.4, 3, 8, 28, 110, 700, 6000]
    10: [0, 0, 0, 0.8, 2.3, 6, 20, 70, 250, 1400, 10000]
