"""The Export tab: the selected trial in each format."""

from pathlib import Path

import ipywidgets

from workbench import export
from workbench.views import cards
from workbench.views.listing import highlighted
from workbench.widgets.background import Latest
from workbench.widgets.parts import CARD_IN_USE, NO_TRIALS, Note, Panel, State, button, row

LANGUAGES = {"json": "json", "header": "cpp", "patch": "diff"}


class ExportPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.format = ipywidgets.ToggleButtons(options=list(export.SUFFIXES), style={"button_width": "auto"})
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
        suffix, typed = export.SUFFIXES[format], Path(self.file.value.strip())
        if self.file.value == self._suggested or not typed.name:
            self.file.value = self._suggested = f"results/{study.space.name}{suffix}"
        elif typed.suffix in export.SUFFIXES.values():
            self.file.value = str(typed.with_suffix(suffix))
        self.card.value, self.preview.value = cards.trial_card(study.trial(number), study), ""
        self.save.disabled = True
        self.status.say("Verifying: rebuilding it, and running it on every workload…")
        try:
            text = export.render(study, format, number)
        finally:
            self.status.say("")
        self.preview.value = cards.render("code", highlighted(text, LANGUAGES[format]))
        self._previewed, self.save.disabled = (study, format, number), False

    def _save(self) -> None:
        (study, format, number), file = self._previewed, self.file.value.strip()
        self.status.say("Verifying and saving…")

        def write() -> None:
            self.status.say(f"Saved trial {number} to {study.export(file, format, number).resolve()}", "good")

        self.saver.submit(write)
