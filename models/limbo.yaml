# Name a multiplier. It is paid if the number that comes up is at least as high.
format: 1
name: High Wire
game: limbo
return: 98%                 # the chance of reaching x is 98% / x
round_point: {down: 2}

settings:
  target: [1.1, 1.5, 2, 3, 5, 10, 25, 100, 1000, 10000]
