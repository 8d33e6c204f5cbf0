"""Elements that feedparser would misread. It keeps one whose name it does not know as written."""

import re

from monitor.sources.mending import PREFIX

_FIELDS = ("title", "link", "guid|id", "description|summary")
_RENAMINGS = [
    # feedparser would resolve a GUID as a link, and the GUID identifies stored headlines.
    (
        r"""(?i)<(guid|id)(?![^<>]*permalink\s*=\s*.false)(?:\s[^<>]*)?(?<!/)>([^<]*)</\1\s*>""",
        r"<permalink>\2</permalink>",
    ),
    # feedparser would let a time of modification overwrite these.
    (r"<(/?)(?:dc:date|dcterms:date|news:publication_date)(?=[\s/>])", r"<\1created"),
    # feedparser searches names and lists in quadratic time.
    (
        rf"(?i)</?{PREFIX}?(?:author|creator|publisher|webmaster|managingeditor|keywords|tags)"
        r"(?=[\s/>])",
        r"\g<0>_",
    ),
]


def rename_for_feedparser(markup: str) -> str:
    """A GUID becomes `permalink`, a Dublin Core date `created`, and the others gain a `_`."""
    first_entry = re.search(r"<(?:item|entry)[\s>]", markup)
    entries = markup[first_entry.start() :] if first_entry else ""
    # Where entries have a field of their own, <media:title> and its like must not replace it.
    if own := [names for names in _FIELDS if re.search(rf"<(?:{names})[\s>]", entries)]:
        markup = re.sub(rf"</?{PREFIX}(?:{'|'.join(own)})(?=[\s/>])", r"\g<0>_", markup)
    for pattern, replacement in _RENAMINGS:
        markup = re.sub(pattern, replacement, markup)
    return markup
