# A design aid, from a stored copy that may be out of date. It is not legal advice.
format: 1
name: Italy, online
source: The rules of the ADM
certainty: Second-hand; the primary text was not seen
limits:
  every_mode:
    rtp: {at_least: 90%}
