"""Giving stored headlines the model's labels, on arrival and after a change of model."""

from collections.abc import Collection, Iterator, Sequence

from monitor.core.emotions import EMOTIONS
from monitor.emotion.classifier import Classifier
from monitor.store import headlines as store
from monitor.store.database import Database
from monitor.store.tables import Headline
from monitor.store.tallies import forget_tallies
from monitor.text.normalise import is_arabic

RECLASSIFY_BATCH = 1_000

PROBABILITY_COLUMNS = tuple(f"p_{emotion}" for emotion in EMOTIONS)
LABEL_COLUMNS = ("emotion", "model_emotion", "model", *PROBABILITY_COLUMNS)


def label_with_model(
    headlines: Sequence[Headline], classifier: Classifier, corrected: Collection[int] = ()
) -> None:
    """Fill in the label columns. Ids in `corrected` keep the emotion that people gave them."""
    arabic = []
    for headline in headlines:
        if is_arabic(headline["title"]):
            arabic.append(headline)
        else:
            headline |= dict.fromkeys(LABEL_COLUMNS)
    predictions = classifier.classify_many([headline["title"] for headline in arabic])
    for headline, prediction in zip(arabic, predictions, strict=True):
        headline.update(zip(PROBABILITY_COLUMNS, prediction.probabilities.values(), strict=True))
        headline["model"], headline["model_emotion"] = classifier.version, prediction.emotion
        if headline.get("id") not in corrected:
            headline["emotion"] = prediction.emotion


def reclassify(database: Database, classifier: Classifier) -> Iterator[int]:
    """Move history to this model, yielding the size of each batch once it is committed.

    What live rules count is left as it was, so that a change of model raises no alert.
    """
    last_id = 0
    while True:
        with database.write() as connection:
            batch = store.labelled_by_others(
                connection, classifier.version, last_id, RECLASSIFY_BATCH
            )
            if not batch:
                return
            ids = [headline["id"] for headline in batch]
            label_with_model(batch, classifier, store.corrected(connection, ids))
            store.update(connection, batch, LABEL_COLUMNS)
            forget_tallies(connection, [headline["published"] for headline in batch])
        last_id = ids[-1]
        yield len(batch)
