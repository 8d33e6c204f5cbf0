"""Finding a table's header, and matching its cells to the columns that a caller knows."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from monitor.core.errors import InputError
from monitor.text.normalise import words
from monitor.text.prefixes import ARTICLE

HEADER_SEARCH_LINES = 50
TEXT_HEADERS = (
    *("title", "headline", "text", "tweet", "sentence", "post", "content"),
    *("عنوان", "عنوان الخبر", "نص", "تغريدة", "خبر"),
)


def _key(spelling: str) -> str:
    return "".join(word.removeprefix(ARTICLE) for word in words(spelling))


@dataclass(frozen=True, slots=True)
class Layout:
    """Where each column stands in a row."""

    header: Sequence[str]
    known: Mapping[str, int]
    others: Mapping[str, int]


class Columns:
    """The columns that a caller wants, under every spelling it accepts."""

    def __init__(self, spellings: Mapping[str, Collection[str]], required: Collection[str]) -> None:
        self.spellings = {
            name: list(dict.fromkeys([name, *accepted])) for name, accepted in spellings.items()
        }
        self.required = required
        self._keys = {name: [_key(s) for s in each] for name, each in self.spellings.items()}

    def layout(self, header: Sequence[str]) -> Layout:
        """Match a header. Where two columns would do, the spelling listed first wins."""
        positions = {_key(cell): at for at, cell in reversed(list(enumerate(header)))}
        known: dict[str, int] = {}
        for name, keys in self._keys.items():
            found = [positions[key] for key in keys if key in positions]
            if free := [at for at in found if at not in known.values()]:
                known[name] = free[0]
        others: dict[str, int] = {}
        for at, cell in enumerate(map(str.strip, header)):
            if cell and at not in known.values():
                others[f"{cell} (column {at + 1})" if cell in others else cell] = at
        return Layout(header, known, others)

    def missing(self, layout: Layout) -> list[str]:
        return [name for name in self.required if name not in layout.known]

    def choose(self, candidates: Iterable[Sequence[str]]) -> tuple[int, Layout]:
        """The candidate row that is the header, and its index. Raises InputError if none is."""
        layouts = [self.layout(cells) for cells in candidates]
        if not any(cell.strip() for layout in layouts for cell in layout.header):
            raise InputError("it is empty")
        index, best = max(enumerate(layouts), key=lambda pair: self._fit(pair[1]))
        if self.missing(best) or not best.known:
            raise InputError(self.complaint(best))
        keys = [_key(cell) for cell in best.header]
        for at in best.known.values():
            if keys.count(keys[at]) > 1:
                raise InputError(f"two columns are headed {best.header[at]!r}; rename one")
        return index, best

    def complaint(self, layout: Layout) -> str:
        name = (self.missing(layout) or list(self.spellings))[0]
        remedy = self.required.get(name) if isinstance(self.required, Mapping) else None
        return (
            f"it has no {name} column (a header may call it: {', '.join(self.spellings[name])})"
            + (f"; add one, or pass {remedy}" if remedy else "")
        )

    def _fit(self, layout: Layout) -> tuple[int, int, int]:
        # A caption such as "Headline" above the table matches too, but has fewer cells.
        filled = len(layout.known) + len(layout.others)
        return -len(self.missing(layout)), len(layout.known), filled
