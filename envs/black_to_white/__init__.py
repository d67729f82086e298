"""Black To White: turn the box, and touching tiles of one pattern vanish."""
