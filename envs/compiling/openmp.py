"""Runs a rule on the threads of another library's OpenMP runtime.

Numba's `prange` may load a runtime of its own. Idle threads spin, so two runtimes take each other's cores.
"""

import ctypes
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .intrinsics import intrinsic

ONE_THREAD = (0, 0, 0)
_FUNCTIONS = ("GOMP_parallel", "omp_get_thread_num", "omp_get_num_threads")
_WORD, _UNSIGNED = ir.IntType(64), ir.IntType(32)
_WORKER = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t])
_GOMP_PARALLEL = ir.FunctionType(
    ir.VoidType(), [_WORKER.as_pointer(), cgutils.voidptr_t, _UNSIGNED, _UNSIGNED]
)
_COUNTER = ir.FunctionType(_UNSIGNED, [])


def _define_worker(context: Any, module: Any, job_type: Any, compiled: Any) -> Any:
    """Define what each thread runs. A thread always takes the same parts, whose data is then in its cache."""
    worker = ir.Function(module, _WORKER, module.get_unique_name("worker"))
    worker.linkage = "internal"
    builder = ir.IRBuilder(worker.append_basic_block())
    job = builder.bitcast(worker.args[0], job_type.as_pointer())
    _, runtime, parts, arguments = cgutils.unpack_tuple(builder, builder.load(job), 4)
    launcher, *counters = cgutils.unpack_tuple(builder, runtime)
    first, stride = (cgutils.alloca_once_value(builder, _WORD(alone)) for alone in (0, 1))
    with builder.if_then(cgutils.is_not_scalar_zero(builder, launcher)):
        for address, slot in zip(counters, (first, stride), strict=True):
            count = builder.call(builder.inttoptr(address, _COUNTER.as_pointer()), [])
            builder.store(builder.zext(count, _WORD), slot)
    with cgutils.for_range_slice(builder, builder.load(first), parts, builder.load(stride)) as (part, _):
        values = [part, parts, *cgutils.unpack_tuple(builder, arguments)]
        status, _ = context.call_internal_no_propagate(builder, compiled.fndesc, compiled.signature, values)
        with builder.if_then(status.is_error):
            builder.store(_WORD(1), cgutils.gep_inbounds(builder, job, 0, 0))
    builder.ret_void()
    return worker


@intrinsic
def run_parts(_: Any, span: Any, runtime: Any, threads: Any, parts: Any, arguments: Any) -> Any:
    """Call `span(part, parts, *arguments)` for each part, and return 1 if any call raised an error.

    `runtime` is as from `runtime_of`.
    """
    compiled = span.dispatcher.get_compile_result(types.none(types.int64, types.int64, *arguments))

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        context.add_linking_libs([compiled.library])
        fields = cgutils.make_anonymous_struct(builder, [_WORD(0), values[1], *values[3:]])
        job, launcher = cgutils.alloca_once_value(builder, fields), builder.extract_value(values[1], 0)
        worker = _define_worker(context, builder.module, fields.type, compiled)
        data = builder.bitcast(job, cgutils.voidptr_t)
        with builder.if_else(cgutils.is_scalar_zero(builder, launcher)) as (alone, together):
            with alone:
                builder.call(worker, [data])
            with together:
                launch = builder.inttoptr(launcher, _GOMP_PARALLEL.as_pointer())
                builder.call(launch, [worker, data, builder.trunc(values[2], _UNSIGNED), _UNSIGNED(0)])
        return builder.load(cgutils.gep_inbounds(builder, job, 0, 0))

    return types.int64(span, runtime, types.int64, types.int64, arguments), build


def runtime_of(library: str) -> tuple[int, ...]:
    """Find the OpenMP functions that a library is linked to. If it lacks them, return `ONE_THREAD`."""
    found = [getattr(ctypes.CDLL(library), name, None) for name in _FUNCTIONS]
    return (
        tuple(ctypes.cast(each or 0, ctypes.c_void_p).value or 0 for each in found)
        if all(found)
        else ONE_THREAD
    )
