"""Compiles a rule only as far as its callers need, which halves the time to compile a kernel.

Numba would optimise every rule together with all that it calls, and turn it into machine code, at each level
of the calls. Only the kernel at the top is ever run, so only that needs the work.
"""

from typing import Any

from llvmlite import binding
from numba.core import codegen, compiler


class _InlinedLibrary(codegen.JITCodeLibrary):
    """Holds a rule's intermediate code, for callers to link."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        whole = self._get_module_for_linking()
        # Numba stores each function's environment, which `print` needs, in a variable in machine code.
        variables = [str(each) for each in whole.global_variables if each.linkage == binding.Linkage.common]
        self._final_module = binding.parse_assembly("\n".join(variables))
        self._final_module.triple, self._final_module.data_layout = whole.triple, whole.data_layout
        super()._finalize_final_module()


class InlinedCompiler(compiler.Compiler):
    """Numba's compiler, for a function that only compiled code calls."""

    def define_pipelines(self) -> Any:
        self.state.library = _InlinedLibrary(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()
