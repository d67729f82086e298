"""The machinery of `obs_type="pixels"`. Sprites are drawn once, in integers, and copied by compiled code."""
