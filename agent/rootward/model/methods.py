"""The analyses that users can choose between. Light enough for `--help` to import."""

from typing import Literal

Method = Literal["auto", "crrc", "crrc-paper", "shift"]
"""`auto` fuses `crrc` (structure alone) with `shift` (no structure); `crrc-paper` is as printed."""

AncestorStep = Literal["pairwise", "regression", "lingam"]
"""How the causal order is found: dependence tests, ancestor regression or causal-learn.

`crrc-paper` takes the paper's regression unless told otherwise, and the others `pairwise`.
"""
