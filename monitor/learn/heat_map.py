"""The confusion matrix as a picture. The larger a cell's part of its row, the darker it is."""

from html import escape

import numpy as np

from monitor.learn.metrics import Confusion
from monitor.learn.results import CONFUSION_CORNER

BLACK, WHITE = "#000000", "#ffffff"
LIGHTEST, DARKEST = np.array([247, 251, 255]), np.array([8, 69, 148])
CELL_WIDTH, CELL_HEIGHT = 90, 44


def shaded_cells(confusion: Confusion) -> list[list[tuple[str, str, str]]]:
    """The matrix with its headings, each cell as its text, its ink and its background."""
    grid = [[(text, BLACK, WHITE) for text in (CONFUSION_CORNER, *confusion.labels)]]
    for label, counts in zip(confusion.labels, confusion.counts, strict=True):
        grid.append([(label, BLACK, WHITE)])
        for count, part in zip(counts, counts / max(counts.sum(), 1), strict=True):
            shade = (LIGHTEST + part * (DARKEST - LIGHTEST)).astype(np.uint8).tobytes().hex()
            grid[-1].append((f"{count:.0f}", WHITE if part > 0.6 else BLACK, f"#{shade}"))
    return grid


def as_svg(confusion: Confusion) -> str:
    grid = shaded_cells(confusion)
    boxes = "\n".join(
        f'<g transform="translate({x * CELL_WIDTH} {y * CELL_HEIGHT})">'
        f'<rect width="{CELL_WIDTH}" height="{CELL_HEIGHT}" fill="{fill}"/>'
        f'<text x="{CELL_WIDTH / 2}" y="{CELL_HEIGHT / 2}" dy=".35em" fill="{ink}">'
        f"{escape(text)}</text></g>"
        for y, line in enumerate(grid)
        for x, (text, ink, fill) in enumerate(line)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{len(grid) * CELL_WIDTH}" '
        f'height="{len(grid) * CELL_HEIGHT}" font-family="sans-serif" font-size="14" '
        f'text-anchor="middle">\n<title>Confusion matrix</title>\n{boxes}\n</svg>\n'
    )
