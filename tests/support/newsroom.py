"""A database, the real ingest path and the real rules, under a clock that the test turns."""

from datetime import UTC, datetime, timedelta
from itertools import count

from sqlalchemy import select

from monitor.alerts.live import evaluate_rules
from monitor.config import Config
from monitor.core.emotions import EMOTIONS
from monitor.core.happening import HAPPENINGS
from monitor.core.item import Item
from monitor.emotion.classifier import Prediction
from monitor.ingest.entries import Source, to_entry
from monitor.ingest.grouping import group_all_waiting
from monitor.ingest.identity import Trust
from monitor.ingest.labelling import label_with_model
from monitor.ingest.pipeline import ingest
from monitor.notify.channels.slack import body_of
from monitor.store import feeds
from monitor.store.headlines import count_headlines
from monitor.store.listing import by_ids
from monitor.store.outlets import KnownOutlets
from monitor.store.tables import outbox
from monitor.wording.compose import compose
from monitor.wording.speaker import Speaker

NOON = datetime(2026, 10, 13, 9, tzinfo=UTC)
SLACK = {"name": "newsroom", "url": "http://127.0.0.1:9/never-called"}
FIXED_SHARE = {"name": "negative-share", "warning": 0.47, "critical": 0.6}


def minutes(amount):
    return timedelta(minutes=amount)


class KeywordModel:
    """Labels by one word, so that a test of counting can choose its labels."""

    def __init__(self, version="keywords", sad_word="مصرع"):
        self.version, self.sad_word = version, sad_word

    def classify_many(self, texts):
        labels = ["sadness" if self.sad_word in text else "neutral" for text in texts]
        return [Prediction(one, {name: float(name == one) for name in EMOTIONS}) for one in labels]


class Newsroom:
    def __init__(self, database, **settings):
        self.database, self.now, self.model = database, NOON, KeywordModel()
        self._numbers = count(1000)
        self.configure(**settings)

    def configure(self, **settings):
        self.config = Config.model_validate(
            {"webhooks": [SLACK], "alerts": [FIXED_SHARE], **settings}
        )
        with self.database.write() as connection:
            feeds.register(connection, self.config.feeds, self.now)

    def store(self, *items, outlet="A", feed=1, trust=None, **source):
        with self.database.write() as connection:
            named = KnownOutlets(connection).named(outlet)
            source = Source(named, self.config.timezone, feed_id=feed, **source)
            entries = [to_entry(item, source, self.now) for item in items]
            (trust or Trust()).vet(entries)
            label_with_model([entry.headline for entry in entries], self.model)
            return ingest(connection, entries, self.config.timezone)

    def publish(self, negative, other, *, over=None, dated=True, about="", **source):
        """Headlines spread evenly over the time `over` that ends now."""
        total, items = negative + other, []
        for place in range(total):
            dark = (place + 1) * negative // total > place * negative // total
            title = f"{'مصرع سائق' if dark else 'افتتاح معرض'} {about} رقم {next(self._numbers)}"
            published = self.now - (over or minutes(1)) * place / total
            items.append(Item(title, published=published if dated else None))
        return self.store(*items, **source)

    def find_events(self):
        group_all_waiting(self.database)

    def feed_answers(self, number=0, **columns):
        with self.database.write() as connection:
            columns = {"last_new_item": self.now, **columns}
            state = feeds.feed_states(connection, self.config.feeds)[number]
            feeds.record_success(connection, state.id, self.now, **columns)

    def feed_fails(self, number=0):
        with self.database.write() as connection:
            state = feeds.feed_states(connection, self.config.feeds)[number]
            feeds.record_failure(connection, state, "HTTP 403", self.now, self.now)

    def notices(self, after=timedelta(0)):
        self.now += after
        return evaluate_rules(self.database, self.config, self.model, self.now)

    def changes(self, after=timedelta(0)):
        return [notice.change for notice in self.notices(after)]

    def headlines(self):
        with self.database.read() as connection:
            found = by_ids(connection, range(1, count_headlines(connection) + 1))
        return [found[key] for key in sorted(found)]

    def titles(self):
        return [headline.title for headline in self.headlines()]

    def messages(self):
        with self.database.read() as connection:
            return connection.execute(select(outbox).order_by(outbox.c.id)).all()

    def slack_bodies(self, language="en"):
        """What a Slack webhook would be sent for each queued message."""
        say = Speaker(language, self.config.timezone)
        happenings = [HAPPENINGS.validate_python(row.payload) for row in self.messages()]
        return [body_of(compose(each, say, self.config.public_url)) for each in happenings]
