"""The agent's client of a relay: enrolling, turning its events into cards, and answering."""
