"""Which links from outside are kept."""

import re
from urllib.parse import urljoin, urlsplit

MAX_LINK_CHARACTERS = 4_000

_WEB_LINK = re.compile(r"(?i)https?://(?:[^\s/?#\[\]]+|\[[\da-f:.]+\](?::\d+)?)(?:[/?#].*)?")
_CREDENTIALS = re.compile(r"^(\w+://)[^/?#]*@")
_INVISIBLE = re.compile("[\x00-\x1f\x7f\u200e\u200f\u202a-\u202e\ufeff]")


def web_link(link: str, base: str = "") -> str | None:
    """The link as an absolute http or https address without credentials, if it is one."""
    link = _INVISIBLE.sub("", link).strip()
    if not link or len(link) > MAX_LINK_CHARACTERS:
        return None
    if link.startswith("www."):
        link = f"https://{link}"
    elif not link.startswith(("https://", "http://")):
        try:
            link = urljoin(base, link)
        except ValueError:
            return None
    link = without_credentials(link)
    return link if _WEB_LINK.fullmatch(link) else None


def without_credentials(url: str) -> str:
    return _CREDENTIALS.sub(r"\1", url) if "@" in url else url


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
