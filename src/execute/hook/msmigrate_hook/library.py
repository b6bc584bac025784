"""What a pack's `hook.py` tells about its library. It defines a subclass named `Hook`."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import Any, Callable

from .values import Value


class Library:
    """A library without optimizers, gradients or a compiler needs only the first group of members."""

    # The base class of layers and networks.
    cell_class: Any
    # The method of a cell that computes its result.
    body = "__call__"

    def version(self) -> str:
        raise NotImplementedError

    def children(self, cell: Any) -> dict[str, Any]:
        """By names that are the same in every release. A wrapper names its one child with an empty string."""
        raise NotImplementedError

    def weights(self, cell: Any) -> dict[str, Any]:
        """The cell's own, without those of its children."""
        raise NotImplementedError

    def array_class(self, kind: type) -> str | None:
        """The public name of a class of arrays. None for any other class."""
        raise NotImplementedError

    def dtype(self, array: Any) -> str:
        """A name such as `float32`."""
        raise NotImplementedError

    def read(self, array: Any) -> Value:
        raise NotImplementedError

    def make(self, value: Value) -> Any:
        raise NotImplementedError

    def overwrite(self, array: Any, value: Value) -> None:
        """Changes an array or a weight in place."""
        raise NotImplementedError

    # Training.

    def rounds_coarsely(self, cell: Any) -> bool:
        """Whether the layer magnifies rounding errors, so that its output needs a wider tolerance."""
        return False

    def is_lazy(self, array: Any) -> bool:
        """Whether reading it would be the first thing to give it values."""
        return False

    def is_trainable(self, weight: Any) -> bool:
        return True

    def is_training(self, cell: Any) -> bool:
        return False

    def set_training(self, cell: Any, training: bool) -> None:
        """For this cell alone."""

    def is_differentiated(self, cell: Any) -> bool:
        """Whether the call that is about to be made is part of a gradient."""
        return False

    def gradients(self, function: Callable[..., list[Any]], inputs: list[Any], weights: list[Any]) -> list[Any]:
        """Of a fixed weighted sum of the arrays that `function(*inputs)` returns: by each input, then each weight."""
        raise NotImplementedError

    def is_optimizer(self, cell: Any) -> bool:
        return False

    def optimized(self, optimizer: Any) -> list[Any]:
        """The weights that it updates."""
        raise NotImplementedError

    def learning_rates(self, optimizer: Any) -> list[float]:
        """Those of the next step. Asking must change nothing."""
        return []

    def made_up_step(self, optimizer: Any) -> tuple[Any, ...]:
        """Arguments for a step whose own are hidden in compiled code."""
        raise NotImplementedError

    def trained(self, cell: Any) -> Any:
        """The cell that gets this one's arguments, if this is one of the library's own training steps."""
        return None

    # Replays.

    def replaying(self) -> None:
        """Called once, when the program has ended. From now on dropout should be a fixed function."""

    def draws(self) -> object:
        """Something that changes whenever the library draws random numbers, dropout aside."""
        return None

    def dropouts(self) -> int:
        """How often dropout has run in replays."""
        return 0

    # Compiling.

    def compiles(self) -> bool:
        """Whether a cell that is called now is compiled as a whole, so that its children's calls cannot be seen."""
        return False

    def mode(self, compiles: bool) -> AbstractContextManager[None]:
        return nullcontext()

    def forget_compiled(self, cell: Any) -> None:
        """Makes the next compiled call see the cell's attributes as they are now."""

    def watch_compiled(self, intercept: Callable[[Any, Any, Any, Callable[[], Any]], Any]) -> None:
        """Makes each call of a compiled function return `intercept(plain_function, args, kwargs, run_compiled)`."""

    def can_run_plainly(self, function: Any) -> bool:
        """Whether a compiled function may hold the user's code, and also runs without the compiler."""
        return True
