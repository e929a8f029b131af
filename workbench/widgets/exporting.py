"""The Export tab: the selected trial in each format."""

from pathlib import Path

import ipywidgets

from workbench.export import SUFFIXES
from workbench.export.writing import Export, export, prepare
from workbench.sweep.study import Study
from workbench.views import cards
from workbench.views.listing import highlighted
from workbench.widgets.background import Latest
from workbench.widgets.parts import CARD_IN_USE, NO_TRIALS, Note, Panel, Question, button, row
from workbench.widgets.state import State

LANGUAGES = {"json": "json", "header": "cpp"}


class ExportPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.format = ipywidgets.ToggleButtons(options=list(SUFFIXES), style={"button_width": "auto"})
        self.file = ipywidgets.Text(description="File").add_class("wb-path")
        self.save = button("Save", self._save, button_style="primary", disabled=True)
        self.card, self.status, self.preview = ipywidgets.HTML(), Note(), ipywidgets.HTML()
        self.saver = Latest(self.status.fail)
        self.question, self._suggested = Question(), ""
        self._format_of: Path | None = None
        self.format.observe(self.refresh, "value")
        self.body.children = [
            self.card,
            row(self.format, self.file, self.save),
            self.question,
            self.status,
            self.preview,
        ]

    def fill_controls(self) -> None:
        space = self.state.space
        if space.path != self._format_of:
            if self._format_of or not space.file.is_python:
                self.format.value = "json" if space.file.is_python else "patch"
            self._format_of = space.path

    def inputs(self) -> object:
        state, selected = self.state, self.state.selected
        return selected and (selected[0].space, selected[1], state.edition, self.format.value, state.card_in_use)

    def draw(self) -> None:
        selected, format = self.state.selected, self.format.value
        self.show_instead(NO_TRIALS if selected is None else CARD_IN_USE if self.state.card_in_use else "")
        if selected is None or self.state.card_in_use:
            return
        study, trial = selected
        suffix, typed = SUFFIXES[format], Path(self.file.value.strip())
        if self.file.value == self._suggested or not typed.name:
            self.file.value = self._suggested = f"results/{study.space.name}{suffix}"
        elif typed.suffix in SUFFIXES.values():
            self.file.value = str(typed.with_suffix(suffix))
        self.card.value, self.preview.value = cards.trial_card(trial, study), ""
        self.save.disabled = True
        self.question.withdraw()
        self.status.say("Verifying: rebuilding it, and running it on every workload…")
        # An export finds the winner for itself, since the leader may not stand up to confirmation.
        wanted = None if trial is study.best else trial.number
        try:
            prepared = prepare(study, format, wanted)
        finally:
            self.status.say("")
        text = prepared.text.encode(errors="replace").decode()
        notes = cards.notes_card([*prepared.config.notes, *filter(None, ["\n".join(prepared.advice)])])
        self.card.value = cards.trial_card(study.trial(prepared.trial), study) + notes
        self.preview.value = (
            cards.patch_card(text) if format == "patch" else cards.render("code", highlighted(text, LANGUAGES[format]))
        )
        self._previewed, self.save.disabled = (study, format, wanted, prepared), False

    def _save(self) -> None:
        previewed, typed = self._previewed, self.file.value.strip()
        self.question.withdraw()
        self.saver.submit(lambda: self._write(*previewed, Path(typed).expanduser().resolve()))

    def _write(
        self, study: Study, format: str, wanted: int | None, shown: Export, path: Path, may_replace: bool = False
    ) -> None:
        study.require_writable(path)
        if not may_replace and path.is_file() and path.read_bytes() != shown.text.encode(errors="surrogateescape"):
            self.status.say("")
            self.question.ask(
                f"{path} is already there, and differs. If you replace it, a copy is kept beside it.",
                {"Replace": lambda: self.saver.submit(lambda: self._write(study, format, wanted, shown, path, True))},
            )
            return
        self.status.say("Verifying and saving…")
        written = export(study, path, format, wanted)
        kept = f". The file that was there is kept as {written.kept}" if written.kept else ""
        self.status.say(f"Saved trial {written.trial} to {path}{kept}", "good")
