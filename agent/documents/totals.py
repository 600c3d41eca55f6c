"""Finds a table's total that does not add up. A small model cannot add, and writes a likely figure instead."""

import re
from decimal import Decimal
from itertools import accumulate

from agent.documents.cells import Rows, formatted
from messages.problems import Problem

LABELS = re.compile("total|totale|totaal|sum|summe|somme|suma|soma|gesamt|toplam|razem|итого|всего|合计|总计|合計|합계")


def check_totals(rows: Rows) -> None:
    """Raise if no figure in the first row named "Total" is a sum. The others in it may be prices or averages."""
    rows = _upright(rows)
    totals = (n for n, row in enumerate(rows) if row and LABELS.fullmatch(row[0].strip(" *:").casefold()))
    if (number := next(totals, None)) is None:
        return
    wrong = ""
    for across, cell in enumerate(rows[number][1:], 1):
        above = [_figure(row[across]) for row in rows[:number] if across < len(row)]
        parts, stated = [one for one in above if one is not None], _figure(cell)
        # Only a heading may be no figure: with a cell such as "1.200,50" left out, the sum would be wrong.
        if len(parts) < 2 or None in above[1:]:
            continue
        if stated is not None and _adds_up(stated, parts):
            return
        if stated is not None or cell.strip() == "?":
            wrong = f"The total says {cell.strip()}, but the figures above it add up to {sum(parts):f}."
    if wrong:
        raise Problem(f"No file was made. {wrong} Call again now with that sum. If it is none, rename its row.")


def _upright(rows: Rows) -> Rows:
    """One row of figures under a row of names is a list that lies on its side."""
    of_figures = [number for number, row in enumerate(rows) if row and None not in map(_figure, row)]
    return [*map(list, zip(*rows[:2], strict=False)), *rows[2:]] if of_figures == [1] and len(rows[1]) > 2 else rows


def _adds_up(stated: Decimal, parts: list[Decimal]) -> bool:
    """The sum may begin lower down, after a subtotal or a heading such as 2026, and each figure may be rounded."""
    step = Decimal(1).scaleb(min(int(one.as_tuple().exponent) for one in (stated, *parts)))
    sums = list(accumulate(reversed(parts)))[1:]
    return any(abs(total - stated) <= step * count / 2 for count, total in enumerate(sums, 2))


def _figure(cell: str) -> Decimal | None:
    value, _ = formatted(cell := cell.strip(" *"))
    return Decimal(str(value)) if isinstance(value, int | float) and not cell.endswith("%") else None
