"""Does what a report's page tells its reader to do."""

import contextlib
import html
import io
import re
import shlex
import tempfile
from pathlib import Path
from urllib.request import urlopen

import msgspec

from rootward.cli import main
from rootward.model.verdict import Verdict

AGREES = "they gave the same status and first entry"


def save_links(page, folder):
    """The files, in the page's order."""
    saved = []
    for name, url in re.findall(r'download="([^"]+)" href="(data:[^"]+)"', page):
        saved.append(Path(folder, html.unescape(name)))
        with urlopen(html.unescape(url)) as content:
            saved[-1].write_bytes(content.read())
    return saved


def command_in(page):
    [markup] = re.findall(r'aria-label="Command">(.*?)</pre>', page, re.DOTALL)
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def printed_verdict(words):
    """Of `rootward analyze`, given the words from `analyze` on."""
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main([*map(str, words), "--json"]) == 0
    return msgspec.json.decode(out.getvalue(), type=Verdict)


def analysed_again(page, *more):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        save_links(page, folder)
        return printed_verdict([*shlex.split(command_in(page))[1:], *more])


def answer(verdict):
    return verdict.status, [(entry.kind, entry.service) for entry in verdict.ranking[:1]]
