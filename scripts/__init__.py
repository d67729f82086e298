"""The `swipegym` command, with a module for each subcommand."""
