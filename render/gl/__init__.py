"""The OpenGL context, the shaders, and the painter that draws canvases with them."""
