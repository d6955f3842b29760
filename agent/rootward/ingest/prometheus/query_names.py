"""Names for the results of PromQL, which loses a metric's name in most functions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import promql_parser
from promql_parser import BinaryExpr, Call, MatchOp, NumberLiteral, VectorSelector

from rootward.model.series import NAME, Labels

_NAMED = re.compile(r"\s*([A-Za-z_][\w:]*)\s*=(?![=~])(.*)", re.DOTALL)
_RATES = {"rate", "irate", "increase"}
_LONGEST_PARSED, _DEEPEST_PARSED = 10_000, 100


@dataclass(frozen=True)
class Query:
    text: str
    name: str
    is_named: bool
    """The user chose the name, so it replaces the server's."""
    labels: Labels
    """What the query's selector says of every result, which aggregation would drop."""
    is_selector: bool

    def labels_of(self, metric: Labels) -> dict[str, str]:
        if self.is_selector and not self.is_named:
            return {NAME: self.name, **metric}
        kept = None if self.is_named else metric.get(NAME)
        return {**self.labels, **metric, NAME: kept or self.name}


def query_of(written: str) -> Query:
    """From `EXPRESSION` or `name=EXPRESSION`."""
    named = _NAMED.fullmatch(written)
    text = (named[2] if named else written).strip()
    nodes = _nodes(text)
    selectors = [node for node in nodes if isinstance(node, VectorSelector)]
    return Query(
        text,
        name=named[1] if named else _name(text, nodes, selectors),
        is_named=bool(named),
        labels=_stated(selectors[0]) if selectors else {},
        is_selector=len(nodes) == len(selectors) == 1 and not selectors[0].offset,
    )


def _nodes(text: str) -> list[promql_parser.Expr]:
    """Empty for what only the server can parse: it may be newer, or speak a dialect."""
    if len(text) > _LONGEST_PARSED or len(re.findall(r"[-+*/(]", text)) > _DEEPEST_PARSED:
        return []
    try:
        return list(_walk(promql_parser.parse(text)))
    except (ValueError, OverflowError):
        return []


def _walk(node: promql_parser.Expr) -> Iterator[promql_parser.Expr]:
    yield node
    children = [getattr(node, part, None) for part in ("expr", "lhs", "rhs", "vector_selector")]
    for child in filter(None, [*children, *getattr(node, "args", ())]):
        yield from _walk(child)


def _name(text: str, nodes: list[promql_parser.Expr], selectors: list[VectorSelector]) -> str:
    """In the manner of a recording rule: `requests_total:rate`, `request_seconds:p99`."""
    metrics = [selector.name for selector in selectors if selector.name]
    if not metrics:
        return re.sub(r"\W+", "_", text).strip("_")[:60] or "query"
    first = metrics[0]
    calls = {node.func.name: node for node in reversed(nodes) if isinstance(node, Call)}
    if quantile := calls.get("histogram_quantile"):
        level = quantile.args[0]
        statistic = f"p{100 * level.val:g}" if isinstance(level, NumberLiteral) else "quantile"
        return f"{first.removesuffix('_bucket')}:{statistic.replace('.', '_')}"
    divides = any(isinstance(node, BinaryExpr) and str(node.op) == "/" for node in nodes)
    if divides and len(metrics) > 1:
        stem = first.removesuffix("_sum")
        return (
            f"{stem}:mean" if f"{stem}_count" in metrics[1:] and stem != first else f"{first}:ratio"
        )
    outermost = next((name for name in calls if name in _RATES), next(iter(calls), None))
    if outermost in _RATES and first.endswith(("_bucket", "_sum", "_count")):
        # Under its own name a histogram is still recognised, and gives quantiles.
        return first
    return f"{first}:{outermost.replace('irate', 'rate')}" if outermost else first


def _stated(selector: VectorSelector) -> dict[str, str]:
    return {
        matcher.name: matcher.value
        for matcher in selector.matchers.matchers
        if matcher.op in (MatchOp.Equal, MatchOp.Re)
        and matcher.value not in ("", ".*", ".+")
        and matcher.name != NAME
    }
