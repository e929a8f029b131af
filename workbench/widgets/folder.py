"""From an operator project's folder to a space, as `workbench new` does it."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import ipywidgets

from workbench.errors import WorkbenchError
from workbench.hosts.config import Value, spell
from workbench.hosts.project import Port, Project
from workbench.hosts.tensors import literal
from workbench.scaffold.native import NewSpace, other_constants
from workbench.scaffold.project import ProjectRequest, project_space, project_space_path
from workbench.views import cards
from workbench.widgets.background import Latest
from workbench.widgets.parts import Note, button, heading, row, set_visible
from workbench.widgets.state import State

SPACES = Path("search_spaces")


class KnobTick(ipywidgets.Box):
    def __init__(self, name: str, values: list[Value], about: str, is_ticked: bool) -> None:
        self.tick = ipywidgets.Checkbox(is_ticked, description=name, indent=False)
        self.values = ipywidgets.Text(", ".join(map(spell, values)), tooltip=f"The values of {name}")
        super().__init__([self.tick, self.values, ipywidgets.Label(about)])
        self.add_class("wb-row").add_class("wb-tick")

    def typed(self) -> list[Value]:
        words = self.values.value.replace("\N{FULLWIDTH COMMA}", ",").replace(",", " ").split()
        try:
            values = [literal(word) for word in words]
        except (ValueError, SyntaxError):
            values = []
        if not values or not all(isinstance(value, int | float) for value in values):
            raise WorkbenchError(f"Give {self.tick.description} numbers, such as 8, 16, 32.")
        return values


class FolderForm(ipywidgets.Accordion):
    """Three steps. An edit to one hides those after it, which were made from what it said before."""

    def __init__(self, state: State, open_space: Callable[[Path], object]) -> None:
        self._state, self._open_space = state, open_space
        self.note = Note()
        self.worker = Latest(self.note.fail)
        self.folder = _text("Folder", "The one that holds op_host/ and op_kernel/")
        self.include = _text("Include folders", "Optional, with : between them")
        self.op_type = _text("Operator", "Only if the folder has several")
        self.inputs: dict[str, ipywidgets.Text] = {}
        self.outputs: dict[str, ipywidgets.Text] = {}
        self.attrs: dict[str, ipywidgets.Text] = {}
        self.profile = _text("Profile", "Optional: a kernel_details.csv to take the shapes from")
        self.reference = _text("Reference", "Optional: FILE.py:FUNCTION, which gives the right answer")
        self.out = _text("Save in", "A folder", str(SPACES))
        self.ticks: dict[str, KnobTick] = {}
        self.tilings = ipywidgets.Checkbox(True, description="The Matmul tiling's blocks and buffers", indent=False)
        self.read = button("Open", lambda: self._run(self._read_folder))
        self.find = button("Find the knobs", lambda: self._run(self._find_knobs))
        self.save = button("Save the space", lambda: self._run(self._save), button_style="primary")
        self._shapes, self._knobs = ipywidgets.VBox(), ipywidgets.VBox()
        first = [row(self.folder, self.read), row(self.include, self.op_type)]
        steps = ipywidgets.VBox([*first, self._shapes, self._knobs, self.note])
        super().__init__([steps], titles=["Open an operator folder"])
        self.add_class("wb-form")
        for box in (self.folder, self.include, self.op_type):
            box.observe(self._back_to_folder, "value")

    @property
    def _shape_boxes(self) -> list[ipywidgets.Text]:
        ports = (*self.inputs.values(), *self.attrs.values(), *self.outputs.values())
        return [*ports, self.profile, self.reference, self.out]

    def _back_to_folder(self, _change: object = None) -> None:
        set_visible(self._shapes, False)
        self._back_to_shapes()

    def _back_to_shapes(self, _change: object = None) -> None:
        set_visible(self._knobs, False)

    def _run(self, step: Callable[[], None]) -> None:
        controls = [self.folder, self.include, self.op_type, *self._shape_boxes, self.read, self.find, self.save]

        def run() -> None:
            try:
                step()
            finally:
                for control in controls:
                    control.disabled = False

        for control in controls:
            control.disabled = True
        self.worker.submit(run)

    def _read_folder(self) -> None:
        self._back_to_folder()
        if (folder := _path(self.folder)) is None:
            raise WorkbenchError("Type the operator's folder.")
        self.note.say("Building the host code…")
        includes = [Path(one.strip()).expanduser() for one in self.include.value.split(":") if one.strip()]
        self._request = ProjectRequest(folder, include_dirs=includes, name=self.op_type.value.strip() or None)
        self._project = Project.open(folder, includes, self._state.space.chip, self._request.name)
        definition = self._project.definition
        self.inputs = {port.name: _kept(self.inputs, port.name, _hint(port)) for port in definition.inputs}
        self.attrs = {
            one.name: _kept(self.attrs, one.name, one.type if one.required else f"{one.type}, by default {one.default}")
            for one in definition.attrs
        }
        self.outputs = {
            port.name: _kept(self.outputs, port.name, "Only if the operator does not infer it")
            for port in definition.outputs
        }
        for box in self._shape_boxes:
            box.observe(self._back_to_shapes, "value")
        self._shapes.children = [
            heading(f"Inputs of {definition.name}", "A type and a shape for each, such as float16[32,5120]."),
            *map(row, self.inputs.values()),
            *([heading("Attributes"), *map(row, self.attrs.values())] if self.attrs else []),
            heading("Outputs"),
            *map(row, self.outputs.values()),
            heading("Files"),
            *map(row, (self.profile, self.reference, self.out)),
            row(self.find),
        ]
        set_visible(self._shapes, True)
        self.note.say("")

    def _find_knobs(self) -> None:
        self._back_to_shapes()
        out, chip, profile = _path(self.out) or Path(), self._state.space.chip, _path(self.profile)
        if (path := project_space_path(self._project, self._request, out)).exists():
            raise WorkbenchError(f"{os.path.relpath(path)} is already there. Choose it under Space, or change Save in.")
        needed = (port.name for port in self._project.definition.inputs if not port.optional)
        if not profile and (missing := [name for name in needed if not self.inputs[name].value.strip()]):
            raise WorkbenchError(f"Give a type and a shape for {', '.join(missing)}, or a profile.")
        request = ProjectRequest(
            self._request.folder,
            list(_tensors(self.inputs)),
            list(_tensors(self.outputs)),
            {name: box.value.strip() for name, box in self.attrs.items() if box.value.strip()},
            self._request.include_dirs,
            profile,
            self.reference.value.strip() or None,
            self._request.name,
        )
        chip_text = str(self._state.space.chip_file or chip.name)
        new = project_space(request, out, chip, chip_text, lambda step: self.note.say(f"{step}…"))
        self._found_on = chip.name
        self._show_knobs(new)
        self.note.say("")

    def _show_knobs(self, new: NewSpace) -> None:
        others = other_constants(new, self._project.constants(), self._project.folder)
        self._new, self._offered = new, {**new.knobs, **{name: knob for name, (knob, _) in others.items()}}
        found = {
            name: KnobTick(name, knob["values"], new.meaning(name), True)
            for name, knob in new.knobs.items()
            if name not in new.tilings.knobs
        }
        set_visible(self.tilings, bool(new.tilings.knobs))
        rest = {
            name: KnobTick(name, knob["values"], f"{one.file.name}:{one.line}", False)
            for name, (knob, one) in others.items()
        }
        self.ticks = found | rest
        faults = [heading("Faults of the untouched source", "A study tunes against them, and refuses any other.")]
        self._knobs.children = [
            heading("Knobs", "Each constant here changed the tiling or the kernel, and kept the results."),
            *found.values(),
            row(self.tilings),
            *(
                [heading("Other constants", "No gain was shown for these. A search still verifies each value.")]
                * bool(rest)
            ),
            ipywidgets.VBox(list(rest.values())).add_class("wb-list"),
            *([*faults, ipywidgets.HTML(cards.render("findings", new.faults, True))] if new.faults else []),
            row(self.save),
        ]
        set_visible(self._knobs, True)

    def _save(self) -> None:
        if self._state.searching:
            raise WorkbenchError("Stop the search first.")
        if (chip := self._state.space.chip.name) != self._found_on:
            raise WorkbenchError(f'These knobs are for the {self._found_on}. For the {chip}, press "Find the knobs".')
        knobs = {
            name: {**self._offered[name], "values": one.typed()} for name, one in self.ticks.items() if one.tick.value
        }
        path = self._new.with_knobs(knobs, tilings=self.tilings.value).save().path
        try:
            self._open_space(path)
        except WorkbenchError:
            path.unlink()  # So that the values can be corrected here.
            raise
        self._back_to_folder()
        shown = os.path.relpath(path)
        self.note.say(f'Saved {shown}. Press Start. To come back to it later: wb.Workbench("{shown}")', "good")


def _text(label: str, hint: str, value: str = "") -> ipywidgets.Text:
    return ipywidgets.Text(value, description=label, placeholder=hint).add_class("wb-path")


def _kept(boxes: dict[str, ipywidgets.Text], name: str, hint: str) -> ipywidgets.Text:
    return _text(name, hint, boxes[name].value if name in boxes else "")


def _path(box: ipywidgets.Text) -> Path | None:
    typed = box.value.strip().strip("'\"")
    return Path(typed).expanduser() if typed else None


def _hint(port: Port) -> str:
    types = " or ".join(f"{name}[…]" for name in dict.fromkeys(port.dtypes))
    return "Optional: " * port.optional + types + ", with ; between the tensors" * port.dynamic


def _tensors(boxes: dict[str, ipywidgets.Text]) -> Iterator[tuple[str, str]]:
    return ((name, text.strip()) for name, box in boxes.items() for text in box.value.split(";") if text.strip())
