# A design aid, from a stored copy that may be out of date. It is not legal advice.
format: 1
name: GLI-19
source: GLI-19 v3.0, 4.7
certainty: Second-hand; the primary text was not seen
limits:
  every_mode:
    rtp: {at_least: 75%}
  base_mode:
    top_award_probability: {at_least: 1 in 1e8}  # take this out if the game shows those odds
