"""How a search narrows its space. It is kept apart from the space, so it carries over to another chip or an edit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.errors import WorkbenchError
from workbench.hosts.config import Value, spell
from workbench.space.space import Space
from workbench.sweep.study import Study
from workbench.views.style import KIB

MOST_NAMED = 8


@dataclass(frozen=True)
class Choices:
    """Only what differs from the space's file."""

    knobs: Mapping[str, tuple[Value, ...]] = field(default_factory=dict)
    searched: tuple[str, ...] | None = None
    confirms: bool = True
    """The winner also runs the workloads that are not searched."""
    objective: Mapping[str, Any] = field(default_factory=dict)
    values: bool | None = None

    @classmethod
    def of(cls, narrowed: Space, whole: Space) -> "Choices":
        knobs = {
            name: knob.values
            for name, knob in narrowed.knobs.items()
            if name in whole.knobs and set(whole.knobs[name].values) - set(knob.values)
        }
        goal, usual = narrowed.objective.model_dump(), whole.objective.model_dump()
        return cls(
            knobs,
            None if set(searched_in(narrowed)) == set(searched_in(whole)) else searched_in(narrowed),
            len(narrowed.workloads) >= len(whole.workloads),
            {name: value for name, value in goal.items() if value != usual[name]},
            None if narrowed.file.values == whole.file.values else narrowed.file.values,
        )

    @classmethod
    def of_study(cls, study: Study, space: Space) -> "Choices":
        """A value that the space's file has gained since was not left out by choice."""
        return cls.of(study.space, study.manifest.before_narrowing(study.space) or space)

    def within(self, space: Space) -> "Choices":
        """Without the knobs, values and workloads that this space lacks."""
        shared = {
            name: tuple(value for value in space.knobs[name].values if value in kept)
            for name, kept in self.knobs.items()
            if name in space.knobs
        }
        searched = tuple(one.name for one in space.workloads if one.name in (self.searched or ()))
        return replace(self, knobs={name: kept for name, kept in shared.items() if kept}, searched=searched or None)

    def narrow(self, space: Space) -> Space:
        searched = searched_in(space) if self.searched is None else self.searched
        if not searched:
            raise WorkbenchError("Choose at least one search workload.")
        workloads = tuple(
            replace(one, role="search" if one.name in searched else "confirm" if one.role == "search" else one.role)
            for one in space.workloads
            if one.name in searched or self.confirms
        )
        return replace(space, workloads=workloads).narrow(self.knobs, values=self.values, **self.objective)


def searched_in(space: Space) -> tuple[str, ...]:
    return tuple(one.name for one in space.workloads if one.role == "search")


def differences(before: Space, now: Space) -> Iterator[str]:
    """In the words of the Set up tab."""
    old, new = _settings(before), _settings(now)
    for label in {**old, **new}:
        if old.get(label) != new.get(label):
            yield f"{label}: was {_listed(old.get(label, []))}; is now {_listed(new.get(label, []))}"


def _settings(space: Space) -> dict[str, list[str]]:
    goal = space.objective
    return {
        **{f"Knob {name}": list(map(spell, knob.values)) for name, knob in space.knobs.items()},
        "Search workloads": sorted(searched_in(space)),
        "Other workloads": sorted(one.name for one in space.workloads if one.role != "search"),
        **{f"{memory} cap": [f"{cap / KIB:g} KiB"] for memory, cap in goal.caps.items()},
        "Values": ["computed" if space.file.values else "skipped"],
        "Pareto search": ["on" if goal.pareto else "off"],
    }


def _listed(names: list[str]) -> str:
    return ", ".join(names if len(names) <= MOST_NAMED else [*names[:3], f"… {names[-1]} ({len(names)})"]) or "none"
