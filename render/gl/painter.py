"""Draws canvases with OpenGL.

A painter owns every GL object of its context, and keeps a bounded number of them. Envs own none, so they can
be copied, closed and collected at any moment.
"""

import ctypes
from array import array
from collections.abc import Hashable, Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram

from ..drawing.atlas import Atlas, AtlasFullError
from ..drawing.canvas import CLIP, Backdrop, Canvas, Draw
from ..drawing.geometry import Letterbox, Point

_SHADERS = Path(__file__).parent / "shaders"
# For each kind of piece: its shader's file, and the macro that selects it.
_PROGRAMS = {"recess": ("block", "#define RECESS"), "marked_sphere": ("sphere", "#define MARKED")}
_MAX_TARGETS = 12
_Runs = list[tuple[str, list[float]]]


def _generate(generator: Any) -> int:
    name = gl.GLuint()
    generator(1, name)
    return name.value


def _new_texture(layout: int, width: int, height: int) -> int:
    texture = _generate(gl.glGenTextures)
    gl.glBindTexture(gl.GL_TEXTURE_2D, texture)
    gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, layout, width, height, 0, gl.GL_RED, gl.GL_UNSIGNED_BYTE, None)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
    for wrap in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
        gl.glTexParameteri(gl.GL_TEXTURE_2D, wrap, gl.GL_CLAMP_TO_EDGE)
    return texture


class _Target:
    """An off-screen framebuffer, stored top row first."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size
        self.texture = _new_texture(gl.GL_RGBA8, *size)
        self.buffer = _generate(gl.glGenFramebuffers)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self.buffer)
        gl.glFramebufferTexture2D(
            gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D, self.texture, 0
        )

    def copy_to(self, buffer: int, flipped: bool = False) -> None:
        width, height = self.size
        first, last = (height, 0) if flipped else (0, height)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self.buffer)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, buffer)
        gl.glBlitFramebuffer(
            0, 0, width, height, 0, first, width, last, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST
        )

    def read(self) -> np.ndarray:
        pixels = np.empty((*self.size[::-1], 4), np.uint8)
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self.buffer)
        gl.glReadPixels(
            0, 0, *self.size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, ctypes.c_void_p(pixels.ctypes.data)
        )
        return pixels

    def delete(self) -> None:
        gl.glDeleteFramebuffers(1, gl.GLuint(self.buffer))
        gl.glDeleteTextures(1, gl.GLuint(self.texture))


class _Program:
    """A shader that draws a quad for each instance. Its inputs are all `vec4`."""

    def __init__(self, kind: str) -> None:
        name, defines = _PROGRAMS.get(kind, (kind, ""))
        source = "".join((_SHADERS / f"{file}.glsl").read_text() for file in ("common", name))
        header = f"#version 330 core\n{defines}\n"
        vertex = Shader(f"{header}#define VERTEX\n{source}", "vertex")
        self._program = ShaderProgram(vertex, Shader(header + source, "fragment"))
        self._to_clip, self._pixel = (
            gl.glGetUniformLocation(self._program.id, n) for n in (b"to_clip", b"pixel")
        )
        self._inputs = source.count("layout(location")
        self._layout, self._buffer = _generate(gl.glGenVertexArrays), _generate(gl.glGenBuffers)
        self._fit: Any = None
        gl.glBindVertexArray(self._layout)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffer)
        for location in range(self._inputs):
            gl.glEnableVertexAttribArray(location)
            gl.glVertexAttribPointer(location, 4, gl.GL_FLOAT, False, 16 * self._inputs, 16 * location)
            gl.glVertexAttribDivisor(location, 1)

    def draw(self, values: list[float], size: tuple[int, int], letterbox: Letterbox) -> None:
        gl.glUseProgram(self._program.id)
        if (size, letterbox) != self._fit:
            self._fit = (width, height), (scale, left, top) = size, letterbox
            offset = (2 * left / width - 1, 2 * top / height - 1)
            gl.glUniform4f(self._to_clip, 2 * scale / width, 2 * scale / height, *offset)
            gl.glUniform1f(self._pixel, 1 / scale)
        data = array("f", values)
        gl.glBindVertexArray(self._layout)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffer)
        gl.glBufferData(
            gl.GL_ARRAY_BUFFER, gl.GLsizeiptr(4 * len(data)), data.buffer_info()[0], gl.GL_STREAM_DRAW
        )
        gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, len(data) // (4 * self._inputs))

    def delete(self) -> None:
        gl.glDeleteBuffers(1, gl.GLuint(self._buffer))
        self._program.delete()


class Painter:
    """Draws frames in one OpenGL context, which must be current when the painter is made or used."""

    def __init__(self) -> None:
        self._programs: dict[str, _Program] = {}
        self._targets: dict[Hashable, _Target] = {}
        self._kept_on: tuple[_Target, Atlas] | None = None
        self._kept_runs: _Runs = []
        self._last_runs: _Runs = []
        self._atlas_texture = 0
        self._use_atlas(1024)
        gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 1)
        gl.glPixelStorei(gl.GL_PACK_ALIGNMENT, 1)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)

    def pictures(
        self, size: tuple[int, int], backdrop: Backdrop, draws: Iterable[Draw]
    ) -> Iterator[np.ndarray]:
        """Draw frames off screen, and give each as a new RGBA array.

        OpenGL fills one frame while Python lays out the next, so draw nothing else until the last is given.
        """
        frame = None
        for draw in draws:
            still, runs = self._still(size, backdrop), self._runs(size, draw, backdrop.extent)
            finished = frame and frame.read()
            frame = self._paint(still, runs, backdrop)
            if finished is not None:
                gl.glFlush()
                yield finished
        if frame:
            yield frame.read()

    def present(self, size: tuple[int, int], backdrop: Backdrop, draw: Draw) -> None:
        """Draw a frame into the window's back buffer."""
        still = self._still(size, backdrop)
        self._paint(still, self._runs(size, draw, backdrop.extent), backdrop).copy_to(0, flipped=True)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)

    def delete(self) -> None:
        """Free the textures and buffers. Pyglet's contexts share them, so they would outlive this context."""
        for owned in (*self._targets.values(), *self._programs.values()):
            owned.delete()
        gl.glDeleteTextures(1, gl.GLuint(self._atlas_texture))

    def _still(self, size: tuple[int, int], backdrop: Backdrop) -> _Target:
        drawn = (backdrop.key, size) in self._targets
        still = self._target((backdrop.key, size), size)
        if not drawn:
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, still.buffer)
            gl.glClearColor(*backdrop.page)
            gl.glClear(gl.GL_COLOR_BUFFER_BIT)
            try:
                self._draw(still, self._runs(size, backdrop.draw, backdrop.extent), backdrop.extent)
            except BaseException:
                self._targets.pop((backdrop.key, size)).delete()
                raise
        return still

    def _paint(self, still: _Target, runs: _Runs, backdrop: Backdrop) -> _Target:
        """Draw runs over a backdrop. The first are often the last frame's, so their pixels are kept."""
        kept = self._target((backdrop.key, still.size, "kept"), still.size)
        if self._kept_on != (kept, self._atlas) or runs[: len(self._kept_runs)] != self._kept_runs:
            self._kept_on, self._kept_runs = (kept, self._atlas), []
        pairs = zip(runs, self._last_runs, strict=False)
        alike = [run for run, _ in takewhile(lambda pair: pair[0] == pair[1] and pair[0][0] != CLIP, pairs)]
        if len(alike) > len(self._kept_runs):
            if not self._kept_runs:
                still.copy_to(kept.buffer)
            self._draw(kept, alike[len(self._kept_runs) :], backdrop.extent)
            self._kept_runs = alike
        self._last_runs, frame = runs, self._target(still.size, still.size)
        (kept if self._kept_runs else still).copy_to(frame.buffer)
        self._draw(frame, runs[len(self._kept_runs) :], backdrop.extent)
        return frame

    def _target(self, key: Hashable, size: tuple[int, int]) -> _Target:
        """Find or make the target for a key, and delete the least recently used if there are too many."""
        target = self._targets[key] = self._targets.pop(key, None) or _Target(size)
        if len(self._targets) > _MAX_TARGETS:
            self._targets.pop(next(iter(self._targets))).delete()
        return target

    def _use_atlas(self, side: int) -> None:
        gl.glDeleteTextures(1, gl.GLuint(self._atlas_texture))
        self._atlas, self._atlas_texture = Atlas(side), _new_texture(gl.GL_R8, side, side)

    def _runs(self, size: tuple[int, int], draw: Draw, extent: Point) -> _Runs:
        cleared, scale = False, Letterbox.fit(*size, extent).scale
        while True:
            canvas = Canvas(self._atlas, scale)
            try:
                draw(canvas)
            except AtlasFullError:
                self._use_atlas(self._atlas.side * (2 if cleared else 1))
                cleared = True
            else:
                return canvas.runs

    def _draw(self, target: _Target, runs: _Runs, extent: Point) -> None:
        letterbox = Letterbox.fit(*target.size, extent)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._atlas_texture)
        while self._atlas.unsent:
            x, y, image = self._atlas.unsent.pop()
            gl.glTexSubImage2D(
                gl.GL_TEXTURE_2D, 0, x, y, *image.size, gl.GL_RED, gl.GL_UNSIGNED_BYTE, image.tobytes()
            )
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, target.buffer)
        gl.glViewport(0, 0, *target.size)
        for kind, values in runs:
            if kind != CLIP:
                self._program(kind).draw(values, target.size, letterbox)
            elif values:
                x, y, width, height = (round(length * letterbox.scale) for length in values)
                gl.glEnable(gl.GL_SCISSOR_TEST)
                gl.glScissor(letterbox.left + x, letterbox.top + y, width, height)
            else:
                gl.glDisable(gl.GL_SCISSOR_TEST)

    def _program(self, kind: str) -> _Program:
        if kind not in self._programs:
            self._programs[kind] = _Program(kind)
        return self._programs[kind]
