"""The replay of a cell: each call with all of its children, then its gradients, then the compiled form."""

from __future__ import annotations

import contextlib
from typing import Any

from . import codec
from .experiment import Experiment
from .observations import Observation, Reference
from .subjects import Call
from .trace import Trace
from .values import largest_share, leaves, map_leaves

MAX_DIFFERENTIATED = 24
MAX_RECOMPILED = 16


class CellReplay(Experiment):
    def run(self) -> None:
        self.adopt_state()
        calls = self.calls()
        traces = self._trace(calls, self.reference, with_buffers=True)
        if not traces:
            return
        if not self.is_verifying:
            self._fit(traces)
            self.reference = Reference(self.observations)
            self._mark_unrepeatable(calls, traces)
        if self.subject.is_differentiated or self.is_verifying:
            self._differentiate(traces[0])
        if self.subject.is_compiled or self.has_compiled_function:
            self._compile(calls, traces)

    def _trace(self, calls: list[Call], reference: Reference, with_buffers: bool) -> list[Trace]:
        traces = []
        self.state.restore()
        for index, arguments in enumerate(self.arguments(calls)):
            trace = Trace(self.cells, self.state.tree, index, reference, max(self.room // len(calls) // 4, 64))
            traces.append(trace)
            args, kwargs = codec.split(arguments)
            # The trace has noted the failure.
            with self.intercepting(trace.intercept), contextlib.suppress(Exception):
                self.subject.cell(*args, **kwargs)
            if with_buffers:
                self.observations.extend(trace.observations)
            if any(observation.failure for observation in trace.observations):
                break
            if with_buffers:
                self._observe_buffers(trace)
        return traces

    def _observe_buffers(self, trace: Trace) -> None:
        """Weights that a call changes by itself, such as running means."""
        is_loose = any(observation.carried for observation in trace.observations)
        for path, weights in self.state.weights.items():
            buffers = {name: weight for name, weight in weights.items() if not self.library.is_trainable(weight)}
            if buffers and path in trace.arguments:
                values = codec.read(self.library, buffers)
                self.add(Observation("state", path, trace.call, values=values, loose=is_loose))
                self.observations[-1].random = path in trace.drawing

    def _fit(self, traces: list[Trace]) -> None:
        """Samples the largest arrays, until all fit the room."""
        observations = [observation for trace in traces for observation in trace.observations]
        distinct = {id(value): value for observation in observations for value in observation.values.values()}
        share = largest_share([value.size for value in distinct.values()], self.room * 3 // 4)
        sampled = {key: value.spread(share) for key, value in distinct.items()}
        for observation in observations:
            observation.values = {name: sampled[id(value)] for name, value in observation.values.items()}

    def _mark_unrepeatable(self, calls: list[Call], traces: list[Trace]) -> None:
        """A cell that gives something else the second time has a source of randomness that the hook does not know."""
        # Every call is repeated, since a kernel with a race goes wrong only now and then.
        again = self._trace(calls, self.reference, with_buffers=False)
        unrepeatable = set()
        for observation in (each for trace in again for each in trace.observations):
            first = self.reference.get(*observation.key)
            if first is None or not (first.failure or observation.resembles(first)):
                unrepeatable.add(_author(observation))
        for observation in self.observations:
            if observation.kind in ("input", "output", "state") and _author(observation) in unrepeatable:
                observation.random = True
        for path in unrepeatable:
            traces[0].drawing.update(_with_callers(path, traces[0]))

    def _inputs(self, path: str, trace: Trace) -> Any:
        """The recorded arguments of a cell's first turn, if they fit the program's containers."""
        recorded = self.reference.get("input" if path else "arguments", path, trace.call)
        if recorded is None or path not in trace.arguments:
            return None
        if not recorded.values.keys() <= leaves(trace.arguments[path]).keys():
            return None
        return codec.with_values(self.library, trace.arguments[path], recorded.values)

    def _differentiate(self, trace: Trace) -> None:
        """Each cell on its own, the innermost first."""
        finished = [one.cell for one in trace.observations if one.kind == "output" and not one.turn and not one.failure]
        if self.is_verifying:
            paths = [path for path in finished if self.reference.get("gradient", path)]
        else:
            paths = self._one_of_each_kind([path for path in finished if path not in trace.drawing])
        self.state.restore()
        for path in paths:
            arguments = self._inputs(path, trace)
            # A gradient that the program itself needs and cannot get ends its run, and is told as that.
            with self.intercepting(), contextlib.suppress(Exception):
                gradients = self._gradients(self.state.tree[path], arguments)
                self.add(Observation("gradient", path, values=codec.read(self.library, gradients)))

    def _one_of_each_kind(self, paths: list[str]) -> list[str]:
        kinds: dict[Any, str] = {}
        for path in paths:
            cell = self.state.tree[path]
            kinds.setdefault(type(cell) if path else None, path)
        chosen = list(kinds.values())
        return chosen if len(chosen) <= MAX_DIFFERENTIATED else [*chosen[: MAX_DIFFERENTIATED - 1], chosen[-1]]

    def _gradients(self, cell: Any, arguments: dict[Any, Any]) -> dict[str, Any]:
        inputs = {name: leaf for name, leaf in leaves(arguments).items() if self._is_differentiable(leaf)}
        weights = self.state.weights_within(cell)

        def outputs(*arrays: Any) -> list[Any]:
            args, kwargs = codec.split(map_leaves(arguments, dict(zip(inputs, arrays)).get))
            return [leaf for leaf in leaves(cell(*args, **kwargs)).values() if self._is_differentiable(leaf)]

        gradients = self.library.gradients(outputs, list(inputs.values()), list(weights.values()))
        return dict(zip([*(f"input {name}" for name in inputs), *weights], gradients))

    def _is_differentiable(self, item: Any) -> bool:
        is_librarys = self.cells.places.is_library(self.library.array_class(type(item)))
        return is_librarys and "float" in self.library.dtype(item)

    def _compile(self, calls: list[Call], traces: list[Trace]) -> None:
        """In compiled code nothing can be replaced, so dropout is switched off, and only the result is seen."""
        if self.is_verifying:
            kinds = [kind for kind in ("output", "inference") if self.reference.get(kind, "", compiled=True)]
        else:
            has_failed = any(observation.failure for observation in traces[-1].observations)
            is_random = any(trace.drawing or trace.dropping for trace in traces)
            kinds = ["inference" if has_failed or is_random else "output"]
        for kind in kinds:
            results = self._run_compiled(kind, "", list(self.arguments(calls)))
            if self.is_verifying:
                self._look_closer(results, traces)
            elif not self._is_repeatable(kind, calls, results[0]):
                return
            self.observations.extend(results)

    def _is_repeatable(self, kind: str, calls: list[Call], first: Observation) -> bool:
        if first.failure:
            return False
        self._prepare(kind)
        with self.intercepting(compiles=self.subject.is_compiled):
            again = self.result(Observation(kind, "", compiled=True), self.subject.cell, next(self.arguments(calls)))
        return Reference([first]).sampled(again, self.room).resembles(first)

    def _prepare(self, kind: str) -> None:
        self.state.restore()
        if kind == "inference":
            for cell in self.state.tree.values():
                self.library.set_training(cell, False)

    def _run_compiled(self, kind: str, path: str, calls: list[Any]) -> list[Observation]:
        self._prepare(kind)
        for cell in self.state.tree.values():
            self.library.forget_compiled(cell)
        results = []
        with self.intercepting(compiles=self.subject.is_compiled):
            for index, arguments in enumerate(calls):
                observation = Observation(kind, path, index, compiled=True, loose=True)
                self.result(observation, self.state.tree[path], arguments)
                results.append(self.reference.sampled(observation, max(self.room // 16 // len(calls), 64)))
                if observation.failure:
                    break
        return results

    def _look_closer(self, whole: list[Observation], traces: list[Trace]) -> None:
        """Compiles single cells: to find the innermost that differs, and to clear those that differ only uncompiled."""
        callers = traces[0].callers
        observations = [observation for trace in traces for observation in trace.observations]
        pending = [_author(observation) for observation in observations if self._differs(observation)]
        if any(self._differs(observation) for observation in whole):
            pending += self._callees("", callers)
        done = {""}
        while pending and len(done) <= MAX_RECOMPILED:
            path = pending.pop(0)
            if path in done:
                continue
            done.add(path)
            if any(path in trace.drawing or path in trace.dropping for trace in traces):
                pending += self._callees(path, callers)
                continue
            calls = [self._inputs(path, trace) for trace in traces]
            recorded = [self.reference.get("input", path, trace.call) for trace in traces]
            is_called_once = self.reference.get("input", path, 0, turn=1) is None
            if None in calls or not all(one and all(value.is_whole for value in one.values.values()) for one in recorded):
                continue
            results = self._run_compiled("output", path, calls if is_called_once else calls[:1])
            self.observations.extend(results)
            if any(self._differs(observation) for observation in results):
                pending += self._callees(path, callers)

    def _callees(self, path: str, callers: dict[str, str]) -> list[str]:
        """The user's own cells come first, then containers."""
        callees = [callee for callee, caller in callers.items() if caller == path]
        tree = self.state.tree
        return sorted(callees, key=lambda one: (not self.cells.is_users(tree[one]), one not in callers.values()))

    def _differs(self, observation: Observation) -> bool:
        recorded = self.reference.get(*observation.key) or self.reference.get(*observation.key[:4])
        if recorded is None or recorded.failure or recorded.random or observation.random:
            return False
        return not observation.resembles(recorded)


def _author(observation: Observation) -> str:
    """The cell whose code computed the values."""
    return observation.cell if observation.caller is None else observation.caller


def _with_callers(path: str, trace: Trace) -> list[str]:
    chain = [path]
    while chain[-1] in trace.callers and trace.callers[chain[-1]] not in chain:
        chain.append(trace.callers[chain[-1]])
    return chain
