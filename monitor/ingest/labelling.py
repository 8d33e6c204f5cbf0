"""Giving headlines the model's labels, on arrival and after a change of model."""

from collections.abc import Iterable, Iterator

from monitor.core.headline import Headline
from monitor.emotion.classifier import Classifier
from monitor.store import headlines as store
from monitor.store.database import Database
from monitor.text.normalise import is_arabic

RECLASSIFY_BATCH = 1_000


def label_with_model(headlines: Iterable[Headline], classifier: Classifier) -> None:
    """Label, in place, those that are in Arabic."""
    arabic = [headline for headline in headlines if is_arabic(headline.title)]
    predictions = classifier.classify_many([headline.title for headline in arabic])
    for headline, prediction in zip(arabic, predictions, strict=True):
        headline.emotion = headline.model_emotion = prediction.emotion
        headline.model, headline.probabilities = classifier.version, prediction.probabilities


def reclassify(database: Database, classifier: Classifier) -> Iterator[int]:
    """Move history to this model, yielding the size of each batch once it is committed.

    What live rules count is left as it was, so that a change of model raises no alert.
    """
    last_id = 0
    while True:
        with database.read() as connection:
            batch = store.labelled_by_others(
                connection, classifier.version, last_id, RECLASSIFY_BATCH
            )
        if not batch:
            return
        label_with_model(batch, classifier)
        with database.write() as connection:
            store.save_model_labels(connection, batch)
        last_id = max(headline.id for headline in batch)
        yield len(batch)
