# A design aid, from a stored copy that may be out of date. It is not legal advice.
format: 1
name: GLI-11
source: GLI-11, 4.8.2
certainty: Second-hand; the primary text was not seen
limits:
  every_mode:
    rtp: {at_least: 75%}
  base_mode:
    rarest_award_probability: {at_least: 1 in 1e8}  # every advertised award
