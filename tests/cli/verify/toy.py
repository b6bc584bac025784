"""A small library of layers. TOY_RELEASE chooses the release, and 2.0 changes what TOY_CHANGE names."""

import os
import random

__version__ = os.environ["TOY_RELEASE"]
is_differentiating = False
# Each release draws other numbers, and each run of a test the same ones.
random.seed(__version__)


def has_changed(what):
    return __version__ == "2.0.0" and os.getenv("TOY_CHANGE") == what


class Tensor:
    def __init__(self, numbers, dtype="float64"):
        self.numbers = list(numbers)
        self.dtype = dtype

    @property
    def shape(self):
        return (len(self.numbers),)

    def __add__(self, other):
        return Tensor([a + b for a, b in zip(self.numbers, other.numbers)], self.dtype)

    def __mul__(self, other):
        return Tensor([a * b for a, b in zip(self.numbers, other.numbers)], self.dtype)

    def __truediv__(self, divisor):
        if self.dtype == "int64" and not has_changed("division"):
            return floor_div(self, divisor)
        return Tensor([number / divisor for number in self.numbers])

    def copy(self):
        return self if has_changed("copy") else Tensor(self.numbers, self.dtype)

    def double(self):
        error = 1e-5 if has_changed("rounding") else 0
        return Tensor([number * (1 + error) for number in self.numbers])


def floor_div(tensor, divisor):
    return Tensor([number // divisor for number in tensor.numbers], tensor.dtype)


def noise(count):
    return Tensor([random.uniform(1, 2) for _ in range(count)])


class Weight(Tensor):
    pass


class Cell:
    def __init__(self):
        pass

    def __call__(self, *args, **kwargs):
        return self.construct(*args, **kwargs)


class Scale(Cell):
    def __init__(self, count):
        super().__init__()
        self.weight = Weight(noise(count).numbers)

    def construct(self, x):
        if has_changed("raise"):
            raise TypeError("no longer <b>supported</b>")
        if has_changed("gradient") and is_differentiating:
            return x * self.weight * self.weight
        return x * self.weight


class Dropout(Cell):
    def construct(self, x):
        return x * Tensor([random.choice([0, 2]) for _ in x.numbers])


class SGD(Cell):
    def __init__(self, weights, rate):
        super().__init__()
        self.weights = weights
        self.first_rate = rate
        self.steps = Weight([0])

    def rate(self):
        decay = 0.25 if has_changed("schedule") else 0.5
        return self.first_rate * decay ** self.steps.numbers[0]

    def construct(self, gradients):
        rate = self.rate() * (2 if has_changed("update") else 1)
        for weight, gradient in zip(self.weights, gradients):
            weight.numbers = [a - rate * b for a, b in zip(weight.numbers, gradient.numbers)]
        self.steps.numbers[0] += 1


def grad(function, tensors):
    """Of the sum of the function's result, by finite differences."""
    global is_differentiating
    is_differentiating = True
    try:
        return [Tensor([_slope(function, tensor, at) for at in range(len(tensor.numbers))]) for tensor in tensors]
    finally:
        is_differentiating = False


def _slope(function, tensor, at):
    before, kept = sum(function().numbers), tensor.numbers[at]
    tensor.numbers[at] += 1e-4
    after = sum(function().numbers)
    tensor.numbers[at] = kept
    return (after - before) / 1e-4
