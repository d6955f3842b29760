import pandas as pd
import pytest

from rootward.model.errors import InputError
from rootward.tables.call_graph import mismatches, named_as, read_call_graph

CALLS = [("web", "NA"), ("NA", "007")]


@pytest.mark.parametrize(
    "text",
    [
        "caller,callee\nweb,NA\nNA,007",
        "\ufeffOur calls\r\n\r\n Callee ;CALLER;note\r\nNA ; web;x\r\n;;\r\n007;NA;y\r\n",
        "source\ttarget\nweb\tNA\nlonely\t\nNA\t007\n",
    ],
)
def test_a_graph_as_people_save_it(tmp_path, text):
    (tmp_path / "calls.csv").write_bytes(text.encode())
    assert read_call_graph(tmp_path / "calls.csv") == CALLS


def test_pairs_and_frames():
    assert read_call_graph(iter(CALLS)) == CALLS
    assert read_call_graph(pd.DataFrame(CALLS, columns=["caller", "callee"])) == CALLS
    with pytest.raises(InputError, match="pairs"):
        read_call_graph(["db"])


def test_a_graph_without_a_header_is_refused(tmp_path):
    (tmp_path / "calls.csv").write_text("web,db\nweb,cache\n")
    with pytest.raises(InputError, match="caller and callee"):
        read_call_graph(tmp_path / "calls.csv")


def test_names_take_the_spelling_of_the_data():
    assert named_as([("Web", "orders_db")], {"web", "orders-db"}) == [("web", "orders-db")]


def test_a_misspelt_name_is_noted_but_not_a_service_without_metrics():
    graph = [("web", "cart"), ("web", "paymnt"), ("web", "bank")]
    [note] = mismatches(graph, {"web", "cart", "payment"})
    assert "'paymnt'" in note
    assert "No call" in mismatches(graph, {"other"})[0]
