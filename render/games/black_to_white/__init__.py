"""How Black To White looks and sounds."""
