"""Tables as records keyed by their headers."""

from collections.abc import Iterable
from itertools import count, takewhile

from selectolax.lexbor import LexborNode

from blowsh.content.markdown.tables import Grid, data_grid
from blowsh.content.structured.data import Table
from blowsh.content.structured.values import text_value


def read_table(table: LexborNode) -> Table | None:
    """None for one that only lays out the page."""
    if not (grid := data_grid(table)):
        return None
    texts = {cell.mem_id: cell for row in grid for cell in row if cell}
    values = {key: text_value(cell) for key, cell in texts.items()}
    rows = [[values[cell.mem_id] if cell else "" for cell in row] for row in grid]
    header_rows = min(_count_header_rows(grid), len(rows) - 1)
    names = _numbered(_name(rows[:header_rows], column) for column in range(len(rows[0])))
    caption = next((text_value(child) for child in table.iter() if child.tag == "caption"), None)
    body = (row for row in rows[header_rows:] if any(row) and row not in rows[:header_rows])
    return Table(caption, [dict(zip(names, row, strict=True)) for row in body])


def _name(header: list[list[str]], column: int) -> str:
    levels = dict.fromkeys(" ".join(row[column].split()) for row in header if row[column])
    return " / ".join(levels) or f"column {column + 1}"


def _count_header_rows(grid: Grid) -> int:
    filled = [[cell for cell in row if cell and cell.text().strip()] for row in grid[:10]]
    marked = list(takewhile(lambda cells: cells and all(map(_is_heading, cells)), filled))
    # Below the names, one cell across the table opens a group of rows.
    while len(marked) > 1 and grid[len(marked) - 1][0] is grid[len(marked) - 1][-1]:
        marked.pop()
    return len(marked) or int(bool(filled[0]) and all(map(_is_bold, filled[0])))


def _is_heading(cell: LexborNode) -> bool:
    row = cell.parent
    return cell.tag == "th" or bool(row and row.parent and row.parent.tag == "thead")


def _is_bold(cell: LexborNode) -> bool:
    bold = cell.css_first("b, strong")
    return bold is not None and bold.text().strip() == cell.text().strip()


def _numbered(names: Iterable[str]) -> list[str]:
    unique: dict[str, None] = {}
    for name in names:
        candidates = (f"{name} {number}" if number > 1 else name for number in count(1))
        unique[next(each for each in candidates if each not in unique)] = None
    return list(unique)
