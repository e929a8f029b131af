"""What importing the workbench adds to an IPython session: rich displays, and the `%%ascendc` magic.

This module is loaded by `import workbench`, so it imports nothing heavy until something is shown.
"""

from typing import Any

from IPython.core.getipython import get_ipython

from workbench.widgets.magic import AscendC

_CARDS = {
    ("workbench.launch.run", "Run"): "run_card",
    ("workbench.space.space", "Space"): "space_card",
    ("workbench.sweep.study", "Study"): "study_card",
    ("workbench.tuning.trial", "Trial"): "trial_card",
}


def register() -> None:
    shell: Any = get_ipython()
    if shell is None:
        return
    for module, name in _CARDS:
        shell.display_formatter.formatters["text/html"].for_type_by_name(module, name, _html)
    shell.register_magics(AscendC(shell))


def _html(shown: object) -> str:
    from workbench.views import cards

    card = getattr(cards, _CARDS[type(shown).__module__, type(shown).__name__])
    return cards.styled(card(shown))
