"""The window and gamepads, through pyglet."""
