# A design aid, from a stored copy that may be out of date. It is not legal advice.
format: 1
name: Brazil
source: Portaria SPA/MF 1.207/2024
certainty: Second-hand; the primary text was not seen
limits:
  every_mode:
    rtp: {at_least: 85%}
