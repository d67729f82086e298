"""Playing by hand: the window, its input and menus, and saves."""
