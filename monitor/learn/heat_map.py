"""The confusion matrix as a picture. A cell's shade is its part of the row."""

from html import escape

import numpy as np
from rich.table import Table
from rich.text import Text

from monitor.learn.metrics import Confusion

CORNER = "true \\ given"
LIGHTEST, DARKEST = np.array([247, 251, 255]), np.array([8, 69, 148])
CELL_WIDTH, CELL_HEIGHT = 90, 44


def _cells(confusion: Confusion, row: int) -> list[tuple[str, str, str]]:
    """Each count of a row, with its ink and its background."""
    cells = []
    for count in confusion.counts[row]:
        part = count / max(confusion.support[row], 1)
        shade = (LIGHTEST + part * (DARKEST - LIGHTEST)).astype(np.uint8).tobytes().hex()
        cells.append((f"{count:.0f}", "#ffffff" if part > 0.6 else "#000000", f"#{shade}"))
    return cells


def for_terminal(confusion: Confusion) -> Table:
    table = Table(CORNER, box=None, padding=(0, 0, 0, 1), pad_edge=False)
    for label in confusion.labels:
        table.add_column(label, justify="right")
    for row, label in enumerate(confusion.labels):
        cells = _cells(confusion, row)
        table.add_row(label, *(Text(count, f"{ink} on {fill}") for count, ink, fill in cells))
    return table


def as_svg(confusion: Confusion) -> str:
    def plain(text: str) -> tuple[str, str, str]:
        return escape(text), "#000000", "#ffffff"

    grid = [[plain(CORNER), *map(plain, confusion.labels)]]
    grid += [[plain(label), *_cells(confusion, row)] for row, label in enumerate(confusion.labels)]
    boxes = "\n".join(
        f'<g transform="translate({x * CELL_WIDTH} {y * CELL_HEIGHT})">'
        f'<rect width="{CELL_WIDTH}" height="{CELL_HEIGHT}" fill="{fill}"/>'
        f'<text x="{CELL_WIDTH / 2}" y="{CELL_HEIGHT / 2}" dy=".35em" fill="{ink}">{text}</text>'
        "</g>"
        for y, line in enumerate(grid)
        for x, (text, ink, fill) in enumerate(line)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{len(grid) * CELL_WIDTH}" '
        f'height="{len(grid) * CELL_HEIGHT}" font-family="sans-serif" font-size="14" '
        f'text-anchor="middle">\n<title>Confusion matrix</title>\n{boxes}\n</svg>\n'
    )
