"""Reports for a terminal."""

import pytest

from crsklearn.metrics import field_report, span_report


@pytest.mark.parametrize("control", ["\x1b[31m", "\r", "\x9b", "\u202e"], ids=ascii)
def test_controls_in_names_are_spelled_out(control):
    spans, records = [[(0, 3, f"{control}PER")]], [{f"{control}name": "Ada"}]
    for report in span_report(spans, spans), field_report(records, records):
        assert control not in report
        assert ascii(control)[1:-1] in report
