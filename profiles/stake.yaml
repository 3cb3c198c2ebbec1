# A design aid, from a stored copy that may be out of date. It is not legal advice.
format: 1
name: Stake Engine
source: Stake's documentation, March 2026
certainty: From a stored copy. Later second-hand copies say 96.0% to 96.7%, and a hit rate of 1 in 50
limits:
  every_mode:
    rtp: {at_least: 90%, at_most: 98%}
    hit_rate: {at_least: 1 in 20}
    max_win_probability: {at_least: 1 in 1e7}
  mode_spread: {at_most: 0.5%}
