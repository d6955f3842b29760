import pytest
from msgspec.structs import replace

from rootward.model.report import Report
from rootward.publish.pages import report_page
from rootward.publish.sinks.wording import findings
from rootward.publish.text.verdict import as_text
from tests.support.streams import replayed, slow_database


@pytest.mark.parametrize(("explained", "shown"), [(0.87, True), (0.1, False), (None, False)])
def test_every_rendering_says_how_much_the_other_series_account_for(explained, shown):
    verdict = replace(replayed(slow_database())[1][-1], explained=explained)
    chat = " ".join(findings([verdict], lambda _: None).plain_lines())
    for text in (as_text(verdict), chat, report_page(Report(verdict, None))):
        assert ("account for about 90%" in text, "account for" in text) == (shown, shown)
