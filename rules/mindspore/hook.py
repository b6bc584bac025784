"""What `msmigrate record` and `msmigrate verify` need to know of MindSpore."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import re
import sys
from typing import Any, Callable, Iterator

from msmigrate_hook.library import Library
from msmigrate_hook.values import WORD_BYTES, Value

# Loaded by name, as the type checker's environment has neither.
ms: Any = importlib.import_module("mindspore")
np: Any = importlib.import_module("numpy")
# From 2.9 on, importing it by its old name prints a warning.
api: Any = sys.modules.get("mindspore.graph.api") or importlib.import_module("mindspore.common.api")

DROPOUT = re.compile(r"Dropout(2D|3D)?$")
RANDOM = re.compile(
    r"(Func|Inplace)?(Bernoulli|Cauchy$|Dropout(?!Grad)|Exponential|Fractional(Avg|Max)Pool$|Gamma$|LogNormal"
    r"|LogUniform|Multinomial|Normal(Float|Tensor|$)|Parameterized|Poisson$|Rand|RRelu|Standard|Truncated|Uniform)"
)
# What mixed precision puts around a cell.
CASTING_WRAPPERS = ("_OutputTo16", "_OutputTo32")


class Hook(Library):
    cell_class = ms.nn.Cell
    body = "construct"

    def __init__(self) -> None:
        self._draws = 0
        self._dropouts = 0
        self._array_classes: dict[type, str | None] = {}

    def version(self) -> str:
        return str(ms.__version__)

    def children(self, cell: Any) -> dict[str, Any]:
        children = {name: child for name, child in cell._cells.items() if child is not None}
        if type(cell).__name__ in CASTING_WRAPPERS and len(children) == 1:
            return {"": next(iter(children.values()))}
        return children

    def weights(self, cell: Any) -> dict[str, Any]:
        weights = {name: weight for name, weight in cell._params.items() if weight is not None}
        # The members of a `ParameterTuple` are listed under their own names, which releases make up differently.
        for name, group in {**vars(cell), **vars(cell).get("_params_list", {})}.items():
            if isinstance(group, (tuple, list)) and group and all(isinstance(one, ms.Parameter) for one in group):
                members = set(map(id, group))
                weights = {key: weight for key, weight in weights.items() if id(weight) not in members}
                weights.update({f"{name}.{index}": weight for index, weight in enumerate(group)})
        return weights

    def array_class(self, kind: type) -> str | None:
        if kind not in self._array_classes:
            self._array_classes[kind] = _array_class(kind)
        return self._array_classes[kind]

    def dtype(self, array: Any) -> str:
        return str(array.dtype).lower()

    def read(self, array: Any) -> Value:
        dtype = self.dtype(array)
        is_numpy = isinstance(array, (np.ndarray, np.generic))
        kind = "tensor" if not is_numpy else "ndarray" if isinstance(array, np.ndarray) else "numpy scalar"
        shape = tuple(array.shape)
        if dtype not in WORD_BYTES:
            return Value(kind, dtype, shape)
        if dtype == "bfloat16" and not is_numpy:
            numbers = array.astype(ms.float32).asnumpy().reshape(-1).view(np.uint32) >> 16
            return Value(kind, dtype, shape, numbers.astype("<u2").tobytes())
        if 0 in shape:
            return Value(kind, dtype, shape, b"")
        numbers = np.asarray(array) if is_numpy else array.asnumpy()
        return Value(kind, dtype, shape, numbers.astype(np.dtype(dtype).newbyteorder("<"), copy=False).tobytes())

    def make(self, value: Value) -> Any:
        if value.dtype == "bfloat16":
            widened = np.frombuffer(value.data, "<u2").astype(np.uint32) << 16
            return ms.Tensor(widened.view(np.float32).reshape(value.shape), ms.bfloat16)
        numbers = np.frombuffer(value.data, np.dtype(value.dtype).newbyteorder("<")).astype(value.dtype)
        numbers = numbers.reshape(value.shape)
        if value.kind == "tensor":
            return ms.Tensor(numbers)
        return numbers if value.kind == "ndarray" else numbers[()]

    def overwrite(self, array: Any, value: Value) -> None:
        if isinstance(array, ms.Parameter):
            array.set_data(self.make(value))
        else:
            array[...] = self.make(value)

    def rounds_coarsely(self, cell: Any) -> bool:
        # A variance taken as a difference of squares loses digits where the mean is far from zero.
        is_batchs = cell.training and type(cell).__name__.startswith("BatchNorm")
        return is_batchs or isinstance(cell, (ms.nn.LayerNorm, ms.nn.GroupNorm))

    def is_lazy(self, array: Any) -> bool:
        return bool(getattr(array, "has_init", False))

    def is_trainable(self, weight: Any) -> bool:
        return bool(weight.requires_grad)

    def is_training(self, cell: Any) -> bool:
        return bool(cell.training)

    def set_training(self, cell: Any, training: bool) -> None:
        if cell.training != training:
            cell.add_flags(training=training)
            cell.phase = "train" if training else "predict"

    def is_differentiated(self, cell: Any) -> bool:
        return bool(cell.requires_grad or api._pynative_executor.grad_flag())

    def gradients(self, function: Callable[..., list[Any]], inputs: list[Any], weights: list[Any]) -> list[Any]:
        def total(*arrays: Any) -> Any:
            # A copy, since a cell may change its input in place, which is refused for a leaf of the graph.
            outputs = function(*(array * 1 for array in arrays))
            sums = [(output.astype(ms.float32) * _pattern(output.shape)).sum() for output in outputs]
            return functools.reduce(ms.ops.add, sums)

        derive = ms.ops.GradOperation(get_all=bool(inputs), get_by_list=bool(weights))
        try:
            result = derive(total, ms.ParameterTuple(weights))(*inputs) if weights else derive(total)(*inputs)
        except Exception:
            _leave_gradient()
            raise
        return [*result[0], *result[1]] if inputs and weights else list(result)

    def is_optimizer(self, cell: Any) -> bool:
        # `experimental.optim` has a base class of its own.
        return any(base.__name__ == "Optimizer" and _is_mindspores(base) for base in type(cell).__mro__)

    def optimized(self, optimizer: Any) -> list[Any]:
        return list(optimizer.parameters)

    def learning_rates(self, optimizer: Any) -> list[float]:
        if not isinstance(optimizer, ms.nn.Optimizer):
            rates = [group["lr"] for group in optimizer.param_groups]
        else:
            rates = list(optimizer.learning_rate) if optimizer.is_group_lr else [optimizer.learning_rate]
            rates = [rate(optimizer.global_step) if isinstance(rate, ms.nn.Cell) else rate for rate in rates]
        return [float(rate.asnumpy().reshape(-1)[0] if hasattr(rate, "asnumpy") else rate) for rate in rates]

    def made_up_step(self, optimizer: Any) -> tuple[Any, ...]:
        return (tuple(_pattern(weight.shape, 0.1).astype(weight.dtype) for weight in optimizer.parameters),)

    def trained(self, cell: Any) -> Any:
        is_step = isinstance(cell, ms.nn.TrainOneStepCell) and _is_mindspores(type(cell).construct)
        return cell.network if is_step else None

    def replaying(self) -> None:
        _leave_gradient()
        # Each class's own method is looked up before any is replaced, since one may inherit from another.
        classes = [kind for kind in _subclasses(ms.ops.Primitive) if RANDOM.match(kind.__name__)]
        for kind, call in [(kind, kind.__call__) for kind in classes if _is_mindspores(kind)]:
            kind.__call__ = self._fixed_dropout() if DROPOUT.match(kind.__name__) else self._counted(call)

    def _fixed_dropout(self) -> Any:
        def call(operator: Any, array: Any, *rest: Any) -> Any:
            self._dropouts += 1
            # Scaling keeps the result dependent on the rate.
            kept = (array * float(operator.keep_prob)).astype(array.dtype)
            return kept, ms.Tensor(np.ones(array.shape, np.bool_))

        return call

    def _counted(self, original: Any) -> Any:
        def call(*args: Any, **kwargs: Any) -> Any:
            self._draws += 1
            return original(*args, **kwargs)

        return call

    def draws(self) -> object:
        _, keys, position, *_ = np.random.get_state()
        return self._draws, int(keys[0]), position

    def dropouts(self) -> int:
        return self._dropouts

    def compiles(self) -> bool:
        return bool(ms.get_context("mode") == ms.GRAPH_MODE) and os.getenv("MS_JIT") != "0"

    @contextlib.contextmanager
    def mode(self, compiles: bool) -> Iterator[None]:
        wanted = ms.GRAPH_MODE if compiles else ms.PYNATIVE_MODE
        if ms.get_context("mode") != wanted:
            ms.set_context(mode=wanted)
        yield

    def forget_compiled(self, cell: Any) -> None:
        # The time is part of the key under which a compiled graph is kept.
        cell._create_time += 1

    def watch_compiled(self, intercept: Callable[[Any, Any, Any, Callable[[], Any]], Any]) -> None:
        for name in ("_MindsporeFunctionExecutor", "_JitExecutor"):
            if hasattr(api, name):
                _watch_executor(getattr(api, name), intercept)

    def can_run_plainly(self, function: Any) -> bool:
        # In graph mode, `grad` and its kin return a compiled `after_grad`.
        return hasattr(function, "__code__") and (not _is_mindspores(function) or function.__name__ == "after_grad")


def _array_class(kind: type) -> str | None:
    if issubclass(kind, np.ndarray):
        return "numpy.ndarray"
    if issubclass(kind, np.generic):
        return f"numpy.{kind.__name__}"
    if issubclass(kind, ms.Parameter):
        return "mindspore.Parameter"
    # On some releases an operator returns a stand-in, or the native base class.
    is_stand_in = kind.__name__ in ("StubTensor", "Tensor", "TensorPy") and _is_mindspores(kind)
    return "mindspore.Tensor" if is_stand_in or issubclass(kind, ms.Tensor) else None


def _is_mindspores(definition: Any) -> bool:
    return str(getattr(definition, "__module__", "")).partition(".")[0] == "mindspore"


def _subclasses(kind: type) -> set[Any]:
    return {kind}.union(*map(_subclasses, kind.__subclasses__()))


def _pattern(shape: tuple[int, ...], scale: float = 1.0) -> Any:
    """Fixed numbers of both signs. With equal ones, the gradient of a softmax or of a normalisation would be zero."""
    positions = np.arange(int(np.prod(shape)), dtype=np.int64)
    return ms.Tensor(((positions * 37 % 101 - 40.5) / 60 * scale).astype(np.float32).reshape(shape))


def _leave_gradient() -> None:
    """An exception within `grad` can leave its graph open."""
    if api._pynative_executor.grad_flag():
        api._pynative_executor.clear_res()
        api._pynative_executor.set_grad_flag(False)


def _watch_executor(executor: Any, intercept: Callable[[Any, Any, Any, Callable[[], Any]], Any]) -> None:
    original = executor.__call__

    def call(*args: Any, **kwargs: Any) -> Any:
        return intercept(args[0].fn, args[1:], kwargs, lambda: original(*args, **kwargs))

    executor.__call__ = call
