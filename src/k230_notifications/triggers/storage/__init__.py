"""triggers.cbor."""
