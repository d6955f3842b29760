import logging
from argparse import Namespace
from collections.abc import Iterator

import msgspec

from rootward.api.select import Feature, Selection, log, select
from rootward.cli.analyze_arguments import DECIMAL_MARKS
from rootward.cli.progress import progress
from rootward.publish.text.verdict import printable

_RELATIONS = {"neighbour": "parent or child", None: "not in blanket"}


def run(arguments: Namespace) -> None:
    # The notes are part of both kinds of output.
    log.setLevel(logging.ERROR)
    with progress(f"Selecting from {printable(arguments.file.name)}"):
        selection = select(
            arguments.file,
            arguments.outcome,
            arguments.k,
            arguments.target,
            decimal=DECIMAL_MARKS.get(arguments.decimal),
            encoding=arguments.encoding,
        )
    if arguments.json:
        print(msgspec.json.encode(selection).decode())
    else:
        print("\n".join(map(printable, _lines(selection))))


def _lines(selection: Selection) -> Iterator[str]:
    count = len(selection.selected)
    yield (
        f"{selection.outcome}: {count or 'no'} feature{'s' * (count != 1)} selected by "
        f"{selection.method.upper()}, from {selection.rows:,} rows"
    )
    width = max((len(feature.name) for feature in selection.features), default=0)
    for place, feature in enumerate((one for one in selection.features if one.selected), 1):
        yield f"{place:>4}. {_described(feature, width)}"
    if others := [feature for feature in selection.features if not feature.selected]:
        dropped = "Dropped, as they would mislead in the target:"
        yield dropped if selection.dropped else "Also in the Markov blanket:"
        yield from (f"      {_described(feature, width)}" for feature in others)
    yield from selection.notes


def _described(feature: Feature, width: int) -> str:
    relation = _RELATIONS.get(feature.relation, feature.relation)
    shifted = "  shifted" if feature.shifted else ""
    return f"{feature.name:{width}}  {relation:15}  correlation {feature.correlation:+.2f}{shifted}"
