"""Everything that is said to a relay, or made from what it says."""
