"""How Words looks and sounds."""
