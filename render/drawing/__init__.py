"""The canvas, colours, shapes and text that views draw with. Nothing here touches OpenGL."""
