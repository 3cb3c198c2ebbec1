# A design aid, from a stored copy that may be out of date. It is not legal advice.
format: 1
name: Netherlands
source: None was seen
certainty: Second-hand; the primary text was not seen
limits:
  bought_modes: {at_most: 0}
