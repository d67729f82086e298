"""Single-move tasks for language models: making them, rewarding replies to them, and scoring agents."""
