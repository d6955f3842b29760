import re

import pytest
from msgspec.structs import replace

from rootward.model.report import Report
from rootward.publish.pages import report_page
from rootward.publish.sinks.wording import findings
from rootward.publish.text.verdict import as_text
from tests.support.streams import replayed, slow_database


@pytest.mark.parametrize(
    ("status", "explained", "said"),
    [
        ("inconclusive", 0.87, ["about 90%"]),
        ("inconclusive", 1, ["nearly all"]),
        ("inconclusive", 0.1, []),
        ("inconclusive", None, []),
        ("found", 0.87, []),
    ],
)
def test_how_much_the_series_explain_is_said_only_without_a_cause(status, explained, said):
    verdict = replace(replayed(slow_database())[1][-1], status=status, explained=explained)
    chat = " ".join(findings([verdict], lambda _: None).plain_lines())
    for text in (as_text(verdict), chat, report_page(Report(verdict, None))):
        assert re.findall("series explain (.*) of the change", text) == said
