"""The views and sprites that suit any game of tiles on a grid."""
