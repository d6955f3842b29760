"""Cross-regression: which ancestors of the outcome changed their own mechanism?"""

from rootward.crrc.crrc import explain
from rootward.crrc.explanation import Explanation
from rootward.crrc.printed import printed_crrc
from rootward.crrc.trust import TRUSTED

__all__ = ["TRUSTED", "Explanation", "explain", "printed_crrc"]
