"""The hook of the pack for `toy`."""

import struct

import toy
from msmigrate_hook.library import Library
from msmigrate_hook.values import Value

FORMATS = {"float64": "d", "int64": "q"}


class Hook(Library):
    cell_class = toy.Cell
    body = "construct"

    def version(self):
        return toy.__version__

    def children(self, cell):
        return {name: child for name, child in vars(cell).items() if isinstance(child, toy.Cell)}

    def weights(self, cell):
        return {name: weight for name, weight in vars(cell).items() if isinstance(weight, toy.Weight)}

    def array_class(self, kind):
        return "toy.Tensor" if issubclass(kind, toy.Tensor) else None

    def dtype(self, array):
        return array.dtype

    def read(self, array):
        data = struct.pack(f"<{len(array.numbers)}{FORMATS[array.dtype]}", *array.numbers)
        return Value("tensor", array.dtype, array.shape, data)

    def make(self, value):
        return toy.Tensor(struct.unpack(f"<{value.shape[0]}{FORMATS[value.dtype]}", value.data), value.dtype)

    def overwrite(self, array, value):
        array.numbers = self.make(value).numbers

    def is_differentiated(self, cell):
        return toy.is_differentiating

    def gradients(self, function, inputs, weights):
        return toy.grad(lambda: function(*inputs)[0], inputs + weights)

    def is_optimizer(self, cell):
        return isinstance(cell, toy.SGD)

    def optimized(self, optimizer):
        return optimizer.weights

    def learning_rates(self, optimizer):
        return [optimizer.rate()]
