"""What a replay saw, and what the recorded replay saw at the same points."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .journal import Journal
from .values import Value


@dataclass
class Observation:
    """`Observation` in `src/execute/recording/format.rs` explains the fields."""

    kind: str
    cell: str
    call: int = 0
    turn: int = 0
    compiled: bool = False
    values: dict[str, Value] = field(default_factory=dict)
    before: dict[str, Value] = field(default_factory=dict)
    caller: str | None = None
    place: dict[str, Any] | None = None
    failure: dict[str, Any] | None = None
    random: bool = False
    carried: bool = False
    loose: bool = False
    changes_input: bool = False

    @property
    def key(self) -> tuple[str, str, int, int, bool]:
        return self.kind, self.cell, self.call, self.turn, self.compiled

    def entry(self) -> dict[str, Any]:
        return {name: content for name, content in vars(self).items() if content or name == "cell" or content == ""}

    def resembles(self, other: Observation) -> bool:
        if self.failure or self.values.keys() != other.values.keys():
            return False
        return all(value.resembles(other.values[name]) for name, value in self.values.items())


class Reference:
    """The observations to replay. While recording there are none at first."""

    def __init__(self, observations: list[Observation]) -> None:
        self._by_key = {observation.key: observation for observation in observations}

    @staticmethod
    def recorded(subject: dict[str, Any], journal: Journal) -> Reference:
        loaded: dict[Any, Value] = {}
        observations = []
        for entry in subject["observations"]:
            values = {}
            for name, stored in entry.get("values", {}).items():
                key = repr(stored)
                values[name] = loaded[key] = loaded.get(key) or journal.recorded_value(stored)
            observations.append(Observation(**{**entry, "values": values, "before": {}}))
        return Reference(observations)

    def get(self, kind: str, cell: str, call: int = 0, turn: int = 0, compiled: bool = False) -> Observation | None:
        return self._by_key.get((kind, cell, call, turn, compiled))

    def sampled(self, observation: Observation, size: int) -> Observation:
        """Keeps of each array the numbers that the recording has, or else at most `size` bytes."""
        recorded = self._by_key.get(observation.key) or self.get(*observation.key[:4])
        for values in (observation.values, observation.before):
            for name, value in values.items():
                other = recorded and recorded.values.get(name)
                values[name] = value.like(other) if other and other.shape == value.shape else value.spread(size)
        return observation
