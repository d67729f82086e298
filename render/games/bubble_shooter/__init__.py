"""How Bubble Shooter looks and sounds, and how a person aims in it."""
