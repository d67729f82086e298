"""Pictures, sound and video of the games. Nothing here touches OpenGL until a frame is drawn."""
