import gzip

import pytest

from rootward.ingest.batch import Batch, Partition
from rootward.ingest.recording import read_recording, recording_to
from rootward.model.errors import InputError


def values(path, **limits):
    return [value for batch in read_recording(path, **limits) for value in batch.values]


@pytest.mark.parametrize("name", ["records.jsonl", "records.jsonl.gz"])
def test_any_bytes_come_back_with_their_places(tmp_path, name):
    batches = [
        Batch(Partition("a", 0), [7, 8], [b"\xff\n\x00", b""], [1.5, 2.5]),
        Batch(Partition("b", 3), [0], [b"{}"], [3.0]),
    ]
    with recording_to(tmp_path / name) as recorder:
        for batch in batches:
            recorder.write(batch)
    assert list(read_recording(tmp_path / name)) == batches


def test_plain_lines_may_have_a_byte_order_mark_and_blank_lines(tmp_path):
    (tmp_path / "plain").write_bytes(b'\xef\xbb\xbf{"a":1}\r\n\r\n{"a":2}')
    [batch] = read_recording(tmp_path / "plain")
    assert (batch.offsets, batch.values) == ([1, 3], [b'{"a":1}\r\n', b'{"a":2}'])


def test_an_endless_line_is_cut_and_the_next_is_read(tmp_path):
    (tmp_path / "plain").write_bytes(b"x" * 1000 + b"\nnext")
    assert values(tmp_path / "plain", record_bytes=50) == [b"x" * 100, b"next"]


def test_a_cut_off_file_gives_what_came_before(tmp_path, caplog):
    whole = gzip.compress(b"".join(b"%d\n" % n for n in range(50_000)))
    (tmp_path / "cut.gz").write_bytes(whole[: len(whole) // 2])
    assert 10_000 < len(values(tmp_path / "cut.gz")) < 50_000
    assert "cut short" in caplog.text


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "new").write_text('{"rootward_recording":2}\n')
    with pytest.raises(InputError, match="newer"):
        values(tmp_path / "new")
