import pytest

from gitkb.site.charts import files_with_most_incidents, lessons_over_time
from gitkb.site.model import Article


def lesson(day="", kind="incident", files=()):
    return Article("", "", kind, "", "", "", "", None, day, files=files)


@pytest.mark.parametrize(
    ("last", "period", "bars"),
    [
        ("2025-01-01", "day", 1),
        ("2025-01-20", "day", 20),
        ("2025-03-31", "week", 14),
        ("2026-06-01", "month", 18),
        ("2030-12-31", "quarter", 24),
        ("2070-01-01", "year", 46),
    ],
)
def test_the_period_fits_the_span_and_quiet_periods_keep_their_place(last, period, bars):
    timeline = lessons_over_time([lesson("2025-01-01"), lesson(last, "pattern")])
    assert (timeline.period, len(timeline.bars), sum(bar.total for bar in timeline.bars)) == (period, bars, 2)
    assert timeline.bars[0].counts["incident"] == timeline.bars[-1].counts["pattern"] == 1


def test_a_missing_or_absurd_date_is_counted_apart():
    timeline = lessons_over_time([lesson(day) for day in ("2025-01-01", "", "soon", "1970-01-01", "9999-12-31")])
    assert (len(timeline.bars), timeline.undated) == (1, 4)


def test_only_incidents_count_against_a_file():
    lessons = [lesson(files=["b.py", "a.py"]), lesson(files=["b.py"]), lesson(kind="pattern", files=["a.py", "c.py"])]
    assert files_with_most_incidents(lessons) == [("b.py", 2), ("a.py", 1)]
