# A design aid, from a stored copy that may be out of date. It is not legal advice.
format: 1
name: Australia and New Zealand
source: The national standard for gaming machines
certainty: Second-hand; the primary text was not seen
limits:
  base_mode:
    rarest_award_probability: {at_least: 1 in 7e6}
