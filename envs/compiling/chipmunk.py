"""Lets compiled rules call Chipmunk, the C engine inside pymunk.

Pymunk's Python wrappers would take as long as the physics does. Here a space, body or shape is its address,
and a vector is a pair of floats. Every function's signature is read from pymunk's own declarations.
"""

import sys
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from pymunk._chipmunk_cffi import ffi, lib

from .intrinsics import intrinsic

_ffi: Any = ffi
_FUNCTIONS = """
    cpArbiterGetShapes cpBodyActivate cpBodyFree cpBodyGetAngle cpBodyGetPosition cpBodyGetVelocity
    cpBodyIsSleeping cpBodyNew cpBodyNewStatic cpBodySetAngle cpBodySetPosition cpBodySetVelocity
    cpPolyShapeNewRaw cpSegmentShapeNew cpShapeFree cpShapeGetUserData cpShapeSetCollisionType
    cpShapeSetElasticity cpShapeSetFriction cpShapeSetUserData cpSpaceAddBody cpSpaceAddCollisionHandler
    cpSpaceAddShape cpSpaceFree cpSpaceNew cpSpaceRemoveBody cpSpaceRemoveShape cpSpaceSetCollisionBias
    cpSpaceSetCollisionSlop cpSpaceSetDamping cpSpaceSetGravity cpSpaceSetIdleSpeedThreshold
    cpSpaceSetIterations cpSpaceSetSleepTimeThreshold cpSpaceStep
""".split()  # noqa: SIM905
_ADDRESS, _DOUBLE = ir.IntType(64), ir.DoubleType()
_VECTOR = ir.LiteralStructType([_DOUBLE, _DOUBLE])
# Other systems pass a vector as its two floats.
_VECTORS_BY_ADDRESS = sys.platform == "win32"

# Cached code names these symbols, so it holds no address that differs between processes.
for _name in _FUNCTIONS:
    binding.add_symbol(f"swipegym_{_name}", int(_ffi.cast("uintptr_t", _ffi.addressof(lib, _name))))


def _numba_type(c_type: Any) -> Any:
    kinds = {"void": types.none, "double": types.float64, "cpVect": types.UniTuple(types.float64, 2)}
    return kinds.get(c_type.cname.removeprefix("struct ")) or getattr(types, f"uint{8 * _ffi.sizeof(c_type)}")


def _call(builder: Any, name: str, result: Any, values: list[Any]) -> Any:
    passed = []
    for value in values:
        if not isinstance(value.type, ir.ArrayType):
            passed.append(value)
        elif _VECTORS_BY_ADDRESS:
            passed.append(cgutils.alloca_once_value(builder, value))
        else:
            passed += cgutils.unpack_tuple(builder, value)
    if result is _VECTOR and _VECTORS_BY_ADDRESS:
        _call(builder, name, ir.VoidType(), [returned := cgutils.alloca_once(builder, _VECTOR), *passed])
        return builder.load(returned)
    kind = ir.FunctionType(result, [value.type for value in passed])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"swipegym_{name}"), passed)


@intrinsic(prefer_literal=True)
def call(_: Any, name: Any, arguments: Any) -> Any:
    """Call one of Chipmunk's functions, by its name, with a tuple of arguments."""
    if not isinstance(name, types.StringLiteral):
        return None
    declared = _ffi.typeof(_ffi.addressof(lib, name.literal_value))
    result, *wanted = map(_numba_type, (declared.result, *declared.args))

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        casts = zip(cgutils.unpack_tuple(builder, given[1], len(arguments)), arguments, wanted, strict=True)
        values = [context.cast(builder, *each) for each in casts]
        if result is types.none:
            _call(builder, name.literal_value, ir.VoidType(), values)
            return context.get_dummy_value()
        if isinstance(result, types.UniTuple):
            vector = _call(builder, name.literal_value, _VECTOR, values)
            return context.make_tuple(builder, result, cgutils.unpack_tuple(builder, vector, 2))
        return _call(builder, name.literal_value, context.get_value_type(result), values)

    return result(name, arguments), build


def _define_callback(module: Any) -> Any:
    pointer = _ADDRESS.as_pointer()
    kind = ir.FunctionType(ir.VoidType(), [_ADDRESS, _ADDRESS, pointer])
    callback = ir.Function(module, kind, module.get_unique_name("note_collision"))
    callback.linkage = "internal"
    builder, (arbiter, _, bits) = ir.IRBuilder(callback.append_basic_block()), callback.args
    shapes = [builder.alloca(_ADDRESS) for _ in range(2)]
    _call(builder, "cpArbiterGetShapes", ir.VoidType(), [arbiter, *shapes])
    for shape in shapes:
        own = _call(builder, "cpShapeGetUserData", _ADDRESS, [builder.load(shape)])
        builder.store(builder.or_(builder.load(bits), own), bits)
    builder.ret_void()
    return callback


@intrinsic
def note_collisions(_: Any, handler: Any, bits: Any) -> Any:
    """Make a collision handler set the bits of both shapes' user data in the integer at the address `bits`.

    That is all it does, since removing a body during a substep is not safe.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        callback = builder.ptrtoint(_define_callback(builder.module), _ADDRESS)
        for field, value in (("beginFunc", callback), ("userData", arguments[1])):
            address = builder.add(arguments[0], _ADDRESS(_ffi.offsetof("cpCollisionHandler", field)))
            builder.store(value, builder.inttoptr(address, _ADDRESS.as_pointer()))
        return context.get_dummy_value()

    return types.none(types.uint64, types.uint64), build
