"""What every part needs of its surroundings: safe writes, signals, processes, cores and installed extras."""
