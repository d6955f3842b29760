"""Cross-regression: which ancestors of the outcome changed their own mechanism?"""

from rootward.causal.structure.crrc import explain
from rootward.causal.structure.explanation import Explanation
from rootward.causal.structure.printed import printed_crrc
from rootward.causal.structure.trust import TRUSTED

__all__ = ["TRUSTED", "Explanation", "explain", "printed_crrc"]
