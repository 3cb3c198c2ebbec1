# A design aid, from a stored copy that may be out of date. It is not legal advice.
format: 1
name: Stake Engine
source: utils/rgs_verification.py of Stake's math-sdk, at 141b4e8
certainty: From a summary of that file; the platform itself may ask for more
limits:
  least_cost: {at_least: 1, at_most: 1}
  every_mode:
    rtp: {at_least: 95.995%, below: 96.705%}     # 96.0% to 96.7%, once rounded to four places
    cost: {at_most: 50000}
    max_win: {at_most: 1000000}
    off_tenths_probability: {at_most: 0}
  base_mode:
    std_dev: {at_least: 0.6}
risk_checks:
  top win: {every_mode: {max_win: {at_most: 100000}}}
  cost: {every_mode: {cost: {at_most: 5000}}}
  deviation: {every_mode: {std_dev: {at_most: 60}}}
  tail mean: {every_mode: {tail_mean: {at_most: 700}, tail_mean_in_bets: {at_most: 50000}}}
  RTP from large wins:
    every_mode:
      large_win_rtp: {at_most: 0.9}
      bands: {10000 or more: {rtp: {at_most: 0.8}}}
      large_win_rtp_sum: {at_most: 1.5}
      large_win_sum_in_bets: {at_most: 10000}
  odds of large wins:
    every_mode:
      bands:
        5000 or more: {probability: {at_most: 0.05}}
        10000 or more: {probability: {at_most: 0.01}}
        25000 or more: {probability: {at_most: 0.005}}
        50000 or more: {probability: {at_most: 0.001}}
        100000 or more: {probability: {at_most: 0.0005}}
largest_bet:                                     # by the number of failed checks, from 0
  at_most: 1000
  exposure: [5e7, 2.5e7, 1.5e7, 1e7, 5e6, 1e6, 5e5]
  round_cost: [5e5, 5e5, 2.5e5, 1e5, 5e4, 1e4, 1e4]
