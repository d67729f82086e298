"""What views draw with. Nothing here touches OpenGL."""
