"""What every part needs of its surroundings: safe writes, signals, cores and installed extras."""
