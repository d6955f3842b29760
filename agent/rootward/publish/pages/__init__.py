"""Web pages that read without a script and make no request: incident reports and their index."""

from rootward.publish.pages.index import index_json, index_page
from rootward.publish.pages.rendering import CONTENT_SECURITY_POLICY
from rootward.publish.pages.report import report_page

__all__ = ["CONTENT_SECURITY_POLICY", "index_json", "index_page", "report_page"]
