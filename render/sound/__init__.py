"""Music and effects, all synthesised. Only `speaker` opens a sound device."""
