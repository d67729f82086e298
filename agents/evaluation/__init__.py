"""Plays whole episodes, here or on a cluster, and summarises them."""
