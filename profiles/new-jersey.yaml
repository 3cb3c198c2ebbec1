# A design aid, from a stored copy that may be out of date. It is not legal advice.
format: 1
name: New Jersey
source: N.J.A.C. 13:69E-1.28A
certainty: From a stored copy of the primary text, which may no longer be in force
limits:
  every_mode:
    best_rtp: {at_least: 83%}            # under optimal play; expected progressive contributions count
  rtp_falls: {at_most: 0.5%}             # paragraph (d), which is second-hand
  base_mode:
    rarest_award_probability: {at_least: 1 in 1e8}
