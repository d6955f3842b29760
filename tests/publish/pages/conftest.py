import pytest

from tests.support.browser import chromium, visit


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def show(browser, tmp_path):
    def shown(html, **options):
        path = tmp_path / "page.html"
        path.write_text(html, "utf-8")
        return visit(browser, path.as_uri(), **options)

    return shown
