"""`obs_type="pixels"`: sprites that are drawn once, with whole numbers alone, and copied by compiled code."""
