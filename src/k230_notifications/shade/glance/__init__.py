"""The glance: the black screen that a cue wakes on, so that a pocket's touches reach no app."""
