"""The verdict's JSON Schema, made from its types.

python -m rootward.publish.verdict_schema > docs/verdict.schema.json
"""

import ast
import inspect
import json
from itertools import pairwise

import msgspec

from rootward.model import verdict

# These go ahead of the fields' docstrings, which describe the rest.
_DESCRIPTIONS = {
    "Verdict": {
        "schema": "The version of this format.",
        "id": "Names the incident. It is fixed when the incident opens, and is the Kafka key.",
        "revision": "Starts at 1. Of two verdicts with one id, the higher revision is the later.",
        "state": "Whether the incident goes on. A verdict from a table is always firing.",
        "slo": "The SLO's name, or the outcome's in a verdict from a table.",
        "status": "found: the first of the ranking is the likely cause. inconclusive: no cause "
        "can be named. insufficient_data: there is too little data to rank.",
        "reason": "Why, in one sentence for people. Its wording may change.",
        "onset": "When the outcome began to change, in Unix seconds; null if that is not known.",
        "alerted": "When the detector fired, in Unix seconds; null if none did.",
        "resolved": "When the incident ended, in Unix seconds; null while it is firing.",
        "outcome": "How the series to be explained changed; null if nothing was ranked.",
        "ranking": "What changed, best first, even if the status is inconclusive. Independent "
        "faults each have an entry with the role cause.",
        "skipped": "The series that were left out, by reason.",
    },
    "RankedService": {
        "role": "cause: its own behaviour changed, and that reaches the outcome. suspect: it "
        "changed, but the link is not shown. symptom: another's change explains it. bystander: "
        "it changed on its own, but that doesn't reach the outcome.",
        "share": "The part of the outcome's change that it explains; null if that is not known.",
        "evidence": "Its most telling series, strongest first. Empty if it has only a rollout. "
        "Those of a node or zone may belong to the pods on it.",
        "rollout": "Set when a new version of it appeared near the onset.",
    },
    "Evidence": {
        "series": "The metric and its labels, without the service and pod.",
        "before": "Its median in normal times; null if it had no values.",
        "after": "Its typical value in the incident; null if it had none, or stopped.",
        "pod": "The pod that reported it, if its labels name one.",
    },
    "Rollout": {
        "label": "The label that holds the version.",
        "before": "Its old value.",
        "after": "Its new value.",
        "time": "When the new value was first seen, in Unix seconds.",
    },
    "Skipped": {
        "reason": "Why they were left out, for people.",
        "count": "How many series.",
        "examples": "The names of a few.",
    },
}


def verdict_schema() -> str:
    """It allows unknown fields, so that a new one breaks no reader that validates."""
    types = msgspec.json.schema(verdict.Verdict)["$defs"]
    for name, definition in types.items():
        described = _docstrings(getattr(verdict, name)) | _DESCRIPTIONS.get(name, {})
        for field in definition["properties"].keys() & described.keys():
            definition["properties"][field]["description"] = described[field]
    root = types.pop("Verdict")
    version = root["properties"]["schema"]
    version["const"] = version.pop("default")
    root["required"].insert(0, "schema")
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return json.dumps({"$schema": dialect, **root, "$defs": types}, indent=2)


def _docstrings(struct: type) -> dict[str, str]:
    """Those of its fields, which Python keeps only in the source."""
    found = {}
    for base in reversed(struct.__mro__):
        if base.__module__.startswith("rootward."):
            [definition] = ast.parse(inspect.getsource(base)).body
            for pair in pairwise(ast.iter_child_nodes(definition)):
                match pair:
                    case ast.AnnAssign(ast.Name(field)), ast.Expr(ast.Constant(str(text))):
                        found[field] = " ".join(text.split())
    return found


if __name__ == "__main__":
    print(verdict_schema())
