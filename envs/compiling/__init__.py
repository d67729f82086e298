"""Compiles rules to machine code. All code that uses numba's internals is in this package."""

from .compiler import compile_kernel, from_python, rule, shared_rule
from .diagnosis import RuleError

__all__ = ["RuleError", "compile_kernel", "from_python", "rule", "shared_rule"]
