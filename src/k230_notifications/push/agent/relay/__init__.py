"""The relay's client: enrolling, reading events and turning them into cards, and answering."""
