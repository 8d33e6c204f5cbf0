"""Where the shipped weights, migrations and default config are, and how a database is named."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the shipped files inside the package; a checkout keeps them beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

MODELS = _ROOT / "models"
WRITTEN_HEADLINES = MODELS / "headlines-written.tsv"
WRITTEN_FEED = MODELS / "headlines-written-feed.tsv"
MIGRATIONS = _ROOT / "migrations"
DEFAULT_CONFIG = _ROOT / "config.toml"

SQLITE_PREFIX = "sqlite:///"
