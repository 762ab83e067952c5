import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from blowsh.content.views.window import window


@seed(1)
@settings(database=None, deadline=None)
@given(st.lists(st.text("ab #\n。😀", min_size=1, max_size=60), min_size=1), st.integers(1, 80))
def test_windows_are_bounded_and_join_to_exactly_the_whole(blocks, size):
    parts = [window(blocks, 0, size)]
    while parts[-1].next_offset is not None:
        assert 0 < len(parts[-1].text) <= size
        parts.append(window(blocks, parts[-1].next_offset, size))
    assert len(parts[-1].text) <= size
    assert "".join(part.text for part in parts) == "\n\n".join(blocks)


@pytest.mark.parametrize(
    ("blocks", "first"),
    [
        (["a" * 12, "b" * 12], "a" * 12 + "\n\n"),
        (["a" * 10, "# H", "b" * 12], "a" * 10 + "\n\n"),
        (["one two three four five six"], "one two three four "),
        (["a", "b" * 30], "a\n\n" + "b" * 17),
        (["a" * 20], "a" * 20),
    ],
)
def test_the_cut_falls_at_the_best_break_in_the_second_half(blocks, first):
    assert window(blocks, 0, 20).text == first
