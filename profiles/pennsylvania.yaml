# A design aid, from a stored copy that may be out of date. It is not legal advice.
format: 1
name: Pennsylvania video terminals
source: 58 Pa. Code 1112a.7
certainty: From a stored copy of the primary text, which may no longer be in force
limits:
  every_mode:
    reset_rtp: {at_least: 85%, below: 100%}      # progressives count at their reset value only
  base_mode:
    rarest_award_probability: {at_least: 1 in 5e7}
