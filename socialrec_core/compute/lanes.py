"""Sixteen float32 numbers that a kernel handles as one value.

numba vectorises long loops, but the factor models' loops are 5 to 64 long and must keep their sums in
registers. LLVM maps this type to whatever the processor has: one AVX-512 register, two AVX, four NEON.
`benchmarks/intrinsics.py` measures what this buys over plain numba.
Offsets count elements from the start of a C-contiguous float32 array, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic as _intrinsic
from numba.extending import models, overload, register_model

LANES = 16
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES  # type: ignore[attr-defined]
SUMS = 8 if "+avx512f" in _FEATURES else 4
"""How many running sums a kernel can keep in registers, with room left for what it adds to them."""
# numba's own annotations keep the typing context in the signature, which callers do not pass.
intrinsic: Callable[..., Callable[..., Any]] = _intrinsic
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def lane_zeros(rows: int, columns: int) -> np.ndarray:
    """A float32 matrix widened to whole lanes, each lane on one cache line."""
    width = -(-columns // LANES) * LANES
    memory = np.zeros(rows * width + LANES, np.float32)
    skip = -memory.ctypes.data % 64 // 4
    return memory[skip : skip + rows * width].reshape(rows, width)


def to_lanes(matrix: np.ndarray) -> np.ndarray:
    """A copy of `matrix` in the layout of `lane_zeros`."""
    widened = lane_zeros(*matrix.shape)
    widened[:, : matrix.shape[1]] = matrix
    return widened


def _is_flat(array: Any) -> bool:
    return isinstance(array, types.Array) and array.dtype == types.float32 and array.layout == "C"


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])


def _broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _llvm(builder: Any, name: str, result: Any, args: Any) -> Any:
    kind = ir.FunctionType(result, [each.type for each in args])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, args, fastmath=("reassoc", "contract"))


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, args), _VECTOR.as_pointer())
        return builder.load(address, align=4, typ=_VECTOR)

    return (_lanes(array, types.intp), code) if _is_flat(array) else None


@intrinsic
def load_one(typing: Any, array: Any, offset: Any) -> Any:
    """One element, in every lane."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _broadcast(
            builder, builder.load(_address(context, builder, signature, args), typ=ir.FloatType())
        )

    return (_lanes(array, types.intp), code) if _is_flat(array) else None


@intrinsic
def store(typing: Any, array: Any, offset: Any, value: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), _VECTOR.as_pointer())
        builder.store(args[2], address, align=4)

    return (types.none(array, types.intp, _lanes), code) if _is_flat(array) else None


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    """A number, in every lane."""
    return _lanes(types.float32), lambda context, builder, signature, args: _broadcast(builder, args[0])


@intrinsic
def root(typing: Any, value: Any) -> Any:
    return _lanes(_lanes), lambda context, builder, signature, args: _llvm(builder, "sqrt", _VECTOR, args)


@intrinsic
def larger(typing: Any, left: Any, right: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *args), *args)

    return _lanes(_lanes, _lanes), code


@intrinsic
def total(typing: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _llvm(builder, "vector.reduce.fadd", ir.FloatType(), [ir.FloatType()(-0.0), args[0]])

    return types.float32(_lanes), code


@intrinsic
def above(typing: Any, left: Any, right: Any) -> Any:
    """A bit for each lane in which `left` is greater."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        mask = builder.bitcast(builder.fcmp_ordered(">", *args), ir.IntType(LANES))
        return builder.zext(mask, ir.IntType(64))

    return types.int64(_lanes, _lanes), code


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The first lane in a mask from `above`."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.cttz(
        args[0], cgutils.true_bit
    )


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args, flags=("contract",))

        return _lanes(_lanes, _lanes), code

    @overload(operation)
    def choose(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if left == right == _lanes else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
