"""Chip profiles, as data."""

from workbench.chips.catalogue import DEFAULT_CHIP, ChipLike, chip, names
from workbench.chips.profile import Chip

__all__ = ["DEFAULT_CHIP", "Chip", "ChipLike", "chip", "names"]
