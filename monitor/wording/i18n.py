"""Translations. The catalogues in locale/<language>/ are read as written, with no build step."""

from functools import cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from babel.support import Translations

Language = Literal["en", "ar"]

LOCALE = Path(__file__).parent / "locale"


@cache
def translations(language: Language) -> "Translations":
    # Babel is slow to import, and most commands translate nothing.
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po
    from babel.support import Translations

    merged = Translations()
    for path in sorted((LOCALE / language).glob("*.po")):
        compiled = BytesIO()
        write_mo(compiled, read_po(BytesIO(path.read_bytes()), locale=language))
        compiled.seek(0)
        catalogue = Translations(compiled)
        merged = catalogue.merge(merged)
    return merged
