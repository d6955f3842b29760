from tests.support.decoding import Reader
from tests.support.streams import record


def test_the_adapters_records_give_a_value_and_a_gap():
    shape = (
        b'{"labels":{"__name__":"oven_orders_total","job":"bakery"},"name":"oven_orders_total",'
        b'"timestamp":"2026-01-01T00:00:%sZ","value":"%s"}'
    )
    reader, name = Reader("prometheus-json"), 'oven_orders_total{job="bakery"}'
    found = reader.samples(shape % (b"00", b"1042"), shape % (b"15", b"NaN"))
    assert found == [(name, 0, 1042, None), (name, 15, None, None)]
    assert reader.metric_types == {name: "COUNTER"}


def test_bad_records_cost_no_others_and_add_no_series():
    reader = Reader("prometheus-json")
    bad = [b"{cut", record("b", 0, "many"), record("", 0, 1), record("c", 0, 1, code=500)]
    assert reader.values(record("a", 0, 1), *bad, record("d", 0, 2)) == {"a": 1, "d": 2}
    assert reader.dropped == {"malformed": 4}
    assert len(reader.table) == 2


def test_every_spelling_of_a_bound_is_one_bucket():
    spellings = ["1", "1.0", "1e0", "+Inf", "inf"]
    found = Reader("prometheus-json").values(*(record("w_bucket", 0, 1, le=le) for le in spellings))
    assert list(found) == ['w_bucket{le="1.0"}', 'w_bucket{le="+Inf"}']
