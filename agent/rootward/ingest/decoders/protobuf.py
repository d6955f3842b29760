"""Protobuf message classes from a few lines of schema.

A schema of our own can declare labels as `bytes`, which leaves them unparsed to serve as a key.
"""

from collections.abc import Mapping
from typing import Any

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass


class Schema:
    def __init__(self, **messages: str) -> None:
        """Each message lists fields as `number type name`, with commas between.

        `type*` is repeated, `type?` is one of the message's `choice`, and `name=x` has a default.
        """
        file = FileDescriptorProto(name="schema.proto")
        for message_name, fields in messages.items():
            message = file.message_type.add(name=message_name)
            if "?" in fields:
                message.oneof_decl.add(name="choice")
            message.field.extend(_field(line, messages) for line in fields.split(","))
        pool = DescriptorPool()
        pool.Add(file)
        self._classes = {
            name: GetMessageClass(pool.FindMessageTypeByName(name)) for name in messages
        }

    def parse(self, message: str, raw: bytes) -> Any:
        try:
            return self._classes[message].FromString(raw)
        except DecodeError as error:
            raise ValueError(f"not a protobuf {message}") from error

    def stripped(self, message: str, raw: bytes) -> bytes:
        """The message without the fields that this schema leaves out."""
        parsed = self.parse(message, raw)
        parsed.DiscardUnknownFields()
        return bytes(parsed.SerializeToString())


def _field(line: str, messages: Mapping[str, str]) -> FieldDescriptorProto:
    number, marked, named = line.split()
    kind, (name, _, default) = marked.rstrip("*?"), named.partition("=")
    label = "REPEATED" if marked.endswith("*") else "OPTIONAL"
    wire_type = "MESSAGE" if kind in messages else kind.upper()
    return FieldDescriptorProto(
        name=name,
        number=int(number),
        label=FieldDescriptorProto.Label.Value(f"LABEL_{label}"),
        type=FieldDescriptorProto.Type.Value(f"TYPE_{wire_type}"),
        type_name=f".{kind}" if kind in messages else None,
        default_value=default or None,
        oneof_index=0 if marked.endswith("?") else None,
    )
