"""The Export tab: the selected trial in each format."""

from pathlib import Path

import ipywidgets

from workbench.export import SUFFIXES
from workbench.export.writing import export, prepare
from workbench.views import cards
from workbench.views.listing import highlighted
from workbench.widgets.background import Latest
from workbench.widgets.parts import CARD_IN_USE, NO_TRIALS, Note, Panel, State, button, row

LANGUAGES = {"json": "json", "header": "cpp", "patch": "diff"}


class ExportPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.format = ipywidgets.ToggleButtons(options=list(SUFFIXES), style={"button_width": "auto"})
        self.file = ipywidgets.Text(description="File").add_class("wb-path")
        self.save = button("Save", self._save, button_style="primary", disabled=True)
        self.card, self.status, self.preview = ipywidgets.HTML(), Note(), ipywidgets.HTML()
        self.saver = Latest(self.status.fail)
        self._suggested = ""
        self.format.observe(self.refresh, "value")
        self.body.children = [self.card, row(self.format, self.file, self.save), self.status, self.preview]

    def inputs(self) -> object:
        study, number = self.state.study, self.state.trial_number
        return None if number is None else (study.space, study.trial(number), self.format.value, self.state.card_in_use)

    def draw(self) -> None:
        study, number, format = self.state.study, self.state.trial_number, self.format.value
        self.show_instead(NO_TRIALS if number is None else CARD_IN_USE if self.state.card_in_use else "")
        if number is None or self.state.card_in_use:
            return
        suffix, typed = SUFFIXES[format], Path(self.file.value.strip())
        if self.file.value == self._suggested or not typed.name:
            self.file.value = self._suggested = f"results/{study.space.name}{suffix}"
        elif typed.suffix in SUFFIXES.values():
            self.file.value = str(typed.with_suffix(suffix))
        self.card.value, self.preview.value = cards.trial_card(study.trial(number), study), ""
        self.save.disabled = True
        self.status.say("Verifying: rebuilding it, and running it on every workload…")
        # An export finds the winner for itself, since the leader may not stand up to confirmation.
        wanted = None if study.trial(number) is study.best else number
        try:
            prepared = prepare(study, format, wanted)
        finally:
            self.status.say("")
        text = prepared.text.encode(errors="replace").decode()
        self.card.value = cards.trial_card(study.trial(prepared.trial), study) + cards.notes_card(
            [*prepared.config.notes, *prepared.advice]
        )
        self.preview.value = cards.render("code", highlighted(text, LANGUAGES[format]))
        self._previewed, self.save.disabled = (study, format, wanted), False

    def _save(self) -> None:
        (study, format, wanted), file = self._previewed, self.file.value.strip()
        self.status.say("Verifying and saving…")

        def write() -> None:
            path = Path(file).expanduser().resolve()
            written = export(study, path, format, wanted)
            kept = f". The file that was there is kept as {written.kept}" if written.kept else ""
            self.status.say(f"Saved trial {written.trial} to {path}{kept}", "good")

        self.saver.submit(write)
