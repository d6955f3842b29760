"""Reads the config file, and says where it is wrong."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import yaml
from msgspec import inspect

from rootward.config.kafka_options import OptionError, passed_through
from rootward.config.schema import Config
from rootward.config.values import Address, Duration, Secret
from rootward.model.errors import InputError, suggest
from rootward.model.selector import Selector

MOST_BYTES = 1024 * 1024
MOST_VALUES = 100_000
MOST_DEPTH = 20

KeyPath = tuple[str | int, ...]

_PASTED = {
    rb" *\t": "indent with spaces, not tabs",
    rb"[^#]*\xc2\xa0": "has a no-break space; type a plain space in its place",
    rb"```": "remove the Markdown code fence",
}


def load_config(path: Path) -> Config:
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is larger than the {MOST_BYTES:,} bytes that a config may have")
    text = path.read_bytes()
    try:
        lines = _key_lines(yaml.compose(text, yaml.SafeLoader))
        config = config_from(yaml.safe_load(text) or {}, path.parent)
        if config.kafka.options:
            passed_through(config.kafka)
        return config
    except yaml.MarkedYAMLError as error:
        # The library's own message quotes the line, which may hold a secret.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = re.sub(r" '.{3,}'", "", error.problem or "")
        raise InputError(f"{path}, {_pasted(text, line) or f'line {line}: {problem}'}") from None
    except msgspec.ValidationError as error:
        keys, problem = _explained(str(error))
    except OptionError as error:
        keys, problem = ("kafka", "options", error.key), str(error)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"{path} is not readable YAML: {str(error).splitlines()[0]}") from None
    line = next(lines[keys[:n]] for n in range(len(keys), -1, -1) if keys[:n] in lines)
    raise InputError(f"{path}, line {line}: {_dotted(keys)}: {problem}")


def _pasted(text: bytes, line: int) -> str | None:
    """A character at or just before the line that came with a paste, and is hard to see."""
    for number, written in list(enumerate(text.splitlines(), 1))[max(line - 2, 0) : line]:
        for pattern, problem in _PASTED.items():
            if re.match(pattern, written):
                return f"line {number}: {problem}"
    return None


def config_from(data: object, folder: Path = Path()) -> Config:
    """Checks parsed YAML. Paths in it are relative to `folder`."""
    parsers: dict[type, Callable[[Any], object]] = {
        Address: Address,
        Duration: Duration.parse,
        Path: lambda text: folder / Path(text).expanduser(),
        Secret: Secret,
        Selector: lambda text: Selector(str(text)),
    }
    return msgspec.convert(data, Config, strict=False, dec_hook=lambda to, raw: parsers[to](raw))


def _key_lines(root: yaml.Node | None) -> dict[KeyPath, int]:
    lines: dict[KeyPath, int] = {(): 1}
    for keys, mark in _walk(root, ()):
        if keys in lines:
            raise yaml.MarkedYAMLError(problem=f"{_dotted(keys)} is set twice", problem_mark=mark)
        if len(lines) > MOST_VALUES or len(keys) > MOST_DEPTH:
            raise yaml.MarkedYAMLError(problem="too large or nested too deeply", problem_mark=mark)
        lines[keys] = mark.line + 1
    return lines


def _walk(node: yaml.Node | None, keys: KeyPath) -> Iterator[tuple[KeyPath, yaml.Mark]]:
    if isinstance(node, yaml.MappingNode):
        children = [(str(key.value), key, value) for key, value in node.value]
    elif isinstance(node, yaml.SequenceNode):
        children = [(position, item, item) for position, item in enumerate(node.value)]  # type: ignore[misc]
    else:
        return
    for key, marked, child in children:
        yield (*keys, key), marked.start_mark
        yield from _walk(child, (*keys, key))


def _explained(message: str) -> tuple[KeyPath, str]:
    """The key that a validation message is about, and the problem in the user's terms."""
    problem, _, place = re.sub(r" - at `key` in ", " - at ", message).partition(" - at `$")
    keys: KeyPath = tuple(
        int(index) if index else name for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", place)
    )
    if found := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        return (*keys, found[1]), "unknown key" + suggest(found[1], _choices(keys), most=1)
    if found := re.fullmatch(r"Object missing required field `(.*)`", problem):
        return (*keys, found[1]), "is required"
    if found := re.fullmatch(r"Invalid enum value '(.*)'", problem):
        choices = _choices(keys)
        hint = suggest(found[1], choices, most=1)
        return keys, f"{found[1]!r} is not one of {', '.join(choices)}{hint}"
    if found := re.fullmatch(r"`(\w+)` (.*)", problem):
        return (*keys, found[1]), found[2]
    if problem.endswith("got `null`"):
        return keys, "is empty; give it a value or remove it"
    problem = problem.replace("`object", "`mapping").replace("`array", "`list")
    return keys, problem[:1].lower() + problem[1:]


def _choices(keys: KeyPath) -> list[str]:
    """The keys or words that the schema allows at a place."""
    node = inspect.type_info(Config)
    for key in keys:
        match node := _structured(node):
            case inspect.StructType(fields=fields):
                node = next(field.type for field in fields if field.encode_name == key)
            case inspect.ListType():
                node = node.item_type
    match node := _structured(node):
        case inspect.StructType(fields=fields):
            return [field.encode_name for field in fields]
        case (
            inspect.LiteralType(values=words)
            | inspect.DictType(key_type=inspect.LiteralType(values=words))
            | inspect.DictType(value_type=inspect.LiteralType(values=words))
        ):
            return [str(word) for word in words]
    return []


def _structured(node: inspect.Type) -> inspect.Type:
    if isinstance(node, inspect.UnionType):
        plain = (inspect.NoneType, inspect.BoolType)
        return next(option for option in node.types if not isinstance(option, plain))
    return node


def _dotted(keys: KeyPath) -> str:
    written = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
    return " ".join(written.removeprefix(".").split()) or "the config"
