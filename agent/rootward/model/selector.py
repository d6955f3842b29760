"""PromQL's matcher syntax: `http_requests_total{service="web",code=~"5.."}`."""

import re
from collections.abc import Callable
from functools import cache

import promql_parser
import re2
from promql_parser import MatchOp

from rootward.model.errors import InputError
from rootward.model.series import NAME, Labels, plain_name

_QUOTED_OR_DOT = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|\.""")


class Selector:
    def __init__(self, text: str) -> None:
        self.text = text
        parsed = _parse(text)
        named = [promql_parser.Matcher(MatchOp.Equal, NAME, parsed.name)] if parsed.name else []
        matchers = [*named, *parsed.matchers.matchers]
        self._tests = [(plain_name(matcher.name), _test(matcher)) for matcher in matchers]
        self.name = next(
            (plain_name(m.value) for m in matchers if m.name == NAME and m.op == MatchOp.Equal),
            None,
        )

    @property
    def labels(self) -> list[str]:
        return [name for name, _ in self._tests]

    def matches(self, labels: Labels, ignoring: Callable[[str], object] = lambda _: False) -> bool:
        """As in Prometheus, a label that is absent counts as empty."""
        return all(test(labels.get(name, "")) or ignoring(name) for name, test in self._tests)

    def __repr__(self) -> str:
        return self.text


def _parse(text: str) -> promql_parser.VectorSelector:
    try:
        parsed = promql_parser.parse(_QUOTED_OR_DOT.sub(lambda found: found[1] or "_", text))
    except ValueError as error:
        raise InputError(f"{text!r} is not a selector: {error}") from None
    if (
        not isinstance(parsed, promql_parser.VectorSelector)
        or parsed.offset
        or parsed.at
        or parsed.matchers.or_matchers
    ):
        raise InputError(
            f'{text!r} is not a plain selector such as name{{label="value"}}; '
            "rates and sums are taken for you"
        )
    return parsed


def _test(matcher: promql_parser.Matcher) -> Callable[[str], bool]:
    wanted = matcher.op in (MatchOp.Equal, MatchOp.Re)
    if matcher.op in (MatchOp.Equal, MatchOp.NotEqual):
        expected = plain_name(matcher.value) if matcher.name == NAME else matcher.value
        return lambda value: (value == expected) == wanted
    pattern = regex(matcher.value)
    return lambda value: pattern(value) == wanted


@cache
def regex(pattern: str) -> Callable[[str], bool]:
    """A test for a whole string in RE2, the dialect that Prometheus uses."""
    options = re2.Options()
    options.dot_nl, options.log_errors = True, False
    try:
        compiled = re2.compile(pattern, options)
    except re2.error:
        raise InputError(f"{pattern!r} is not a regular expression") from None
    return lambda text: compiled.fullmatch(text) is not None
