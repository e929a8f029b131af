"""A study: its results, and what can be made of them."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Self

from workbench.tuning.results import Results
from workbench.tuning.trial import Trial

if TYPE_CHECKING:
    import pandas as pd


class Study(Results):
    """A study as it was at one moment. It opens and reads without the kernel, a compiler or a card."""

    @classmethod
    def of(cls, results: Results) -> Self:
        return cls(**vars(results))

    def table(self) -> "pd.DataFrame":
        """One row for each trial."""
        from workbench.tuning.table import trial_table

        return trial_table(self)

    def to_csv(self, path: str | os.PathLike[str]) -> Path:
        """Write `table()` as CSV, in which a spreadsheet takes no text for a formula."""
        from workbench.tuning.table import write_csv

        target = Path(path).expanduser()
        self.require_writable(target)
        write_csv(self.table(), target)
        return target

    def export(self, path: str | os.PathLike[str], format: str = "json", trial: Trial | int | None = None) -> Path:
        """Verify the winner and write it as `json`, a C++ `header` or a `patch`. `trial` picks another config.

        A different file that is already at `path` is kept beside it, and a warning says where.
        """
        from workbench.export.writing import export

        target = Path(path).expanduser()
        written = export(self, target, format, trial)
        if not written.changed_files:
            for line in written.advice[:1]:
                logging.getLogger("workbench").warning("%s", line)
        return target
