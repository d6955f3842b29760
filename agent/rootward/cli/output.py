"""Standard output: for people, or JSON alone."""

from rootward.lifetimes.finding import Finding
from rootward.publish.delivery import Sink
from rootward.publish.text import as_text
from rootward.verdict import Verdict


class Printer(Sink):
    name = "stdout"

    def __init__(self, json: bool) -> None:
        self._json = json

    def send(self, verdict: Verdict) -> None:
        print(verdict.to_json().decode() if self._json else as_text(verdict) + "\n", flush=True)

    def show(self, finding: Finding) -> None:
        from rootward.publish.lifetimes_text import lifetimes_text

        text = finding.to_json().decode() if self._json else lifetimes_text(finding) + "\n"
        print(text, flush=True)

    def remark(self, text: str) -> None:
        if not self._json:
            print(text, flush=True)
