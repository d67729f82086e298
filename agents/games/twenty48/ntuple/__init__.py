"""An n-tuple network for 2048, learnt by afterstate temporal differences. It needs no torch."""
