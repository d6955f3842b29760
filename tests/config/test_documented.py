import re
from pathlib import Path

from msgspec import inspect

from rootward.config.schema import Config

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]


def keys_of(node):
    if isinstance(node, inspect.StructType):
        for field in node.fields:
            yield field.encode_name
            yield from keys_of(field.type)
    for inner in (*getattr(node, "types", ()), *filter(None, [getattr(node, "item_type", None)])):
        yield from keys_of(inner)


def test_every_config_key_is_in_the_docs():
    text = "".join(page.read_text() for page in PAGES)
    keys = set(keys_of(inspect.type_info(Config)))
    assert {key for key in keys if not re.search(rf"[`.]{key}[`\[]|\b{key}:", text)} == set()


def test_every_link_in_the_docs_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
            anchors = {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
