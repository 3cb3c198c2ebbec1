# A design aid, from a stored copy that may be out of date. It is not legal advice.
format: 1
name: Great Britain
source: Gambling Commission notice of 17 January 2020, citing RTS 3A and 14A
certainty: From a stored copy of the primary text, which may no longer be in force
limits:
  bought_modes: {at_most: 0}             # there is no minimum RTP
