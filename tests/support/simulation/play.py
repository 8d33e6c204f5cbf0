"""The daemon's real jobs on a fake clock, under faults that are drawn from a seed.

It is judged by what the outlets and channels saw and by which faults were drawn.
"""

import random
from collections import Counter
from contextlib import ExitStack, contextmanager
from datetime import UTC, date, datetime, timedelta
from unittest.mock import patch

from sqlalchemy import func, select

from monitor.config import Config
from monitor.core.clock import DAY
from monitor.core.emotions import EMOTIONS
from monitor.health.verdict import health
from monitor.notify import courier
from monitor.store import tables
from monitor.store.database import open_database
from tests.support.simulation.inbox import Inbox
from tests.support.simulation.machine import Machine
from tests.support.simulation.stage import (
    CHANNELS,
    DATED,
    OUTLETS,
    REFUSALS,
    UNDATED,
    WIRE,
    link_of,
    open_stage,
)

ROUND = timedelta(hours=12)
START = datetime(2030, 1, 1, 0, 1, tzinfo=UTC)
REPORTS_AT = timedelta(hours=5)
BURST = 3
# The odd seconds keep a wrong clock from ever showing a time that a right one will.
STEPS = [
    sign * step + timedelta(seconds=7)
    for step in (timedelta(hours=3), 3 * DAY, 30 * DAY, 365 * DAY)
    for sign in (1, -1)
]
TROUBLES = [*REFUSALS, "hangs", "hangs up"]
FAULTS = [
    *[("kill", None)] * 6,
    *[("reload", None), ("restore", None), ("stop", None)] * 2,
    *(("clock", step) for step in STEPS),
    *((kind, trouble) for kind in ("feeds", "channel") for trouble in TROUBLES),
]
WITHOUT_RESTARTS = [fault for fault in FAULTS if fault[0] not in ("kill", "stop", "restore")]
DUE_TIMES = {"next_poll", "leased_until", "next_attempt", "ends", "start"}


class Play:
    def __init__(self, seed, database_url, folder, opened, faults):
        self.counts, self.complaints, self.now = Counter(), [], START
        self._chance, self._faults, self._deck = random.Random(seed), faults, []
        self._url, self._folder = database_url, folder
        self._inboxes = {name: Inbox(name, self.complaints) for name in CHANNELS}
        self._database = opened.enter_context(open_database(database_url))
        self._stage = opened.enter_context(open_stage(self._chance, self._hang, self._receive))
        self._config = self._configure()
        self._machine = Machine(self._config, self._database)
        opened.callback(self._machine.stop)
        self._premature = set()
        self._refused_ahead_of_time = False
        self._lasting = {}
        """The number of rounds that each fault has left."""
        self._step, self._killed_at = timedelta(0), None
        self._calm_rounds, self._last_run, self._hung = 0, START, False
        self._bursts, self._last_burst, self._rule_is_clear = {}, START, False

    def run(self, days, fault_chance):
        for _ in range(days * DAY // ROUND):
            self._round(self._draw() if self._chance.random() < fault_chance else None)

    def finish(self):
        """Let the faults end, and return what went wrong."""
        while self._calm_rounds < 4:
            self._round(None)
        with self._database.read() as connection:
            stored = Counter(connection.scalars(select(tables.headlines.c.url)))
        links = Counter(map(link_of, range(1, self._stage.published + 1)))
        if stored != links:
            lost, doubled = (links - stored).total(), (stored - links).total()
            self.complaints.append(f"{lost} headlines were lost and {doubled} doubled")
        self.counts["headlines"] = stored.total()
        for inbox in self._inboxes.values():
            inbox.settle()
            self.counts += inbox.counts
        return self.complaints

    def _draw(self):
        """From a shuffled deck, so that even a short run meets most kinds."""
        # The first day is left calm, so that there is a history to damage.
        if self.now - START < DAY:
            return None
        self._deck = self._deck or self._chance.sample(self._faults, len(self._faults))
        return self._deck.pop()

    def _round(self, fault):
        self.now += ROUND
        self.counts["rounds"] += 1
        restored = self._end_faults()
        if fault:
            self._begin(*fault)
        burst = self._publish()
        whole = self._run_daemon()
        calm = whole and not self._lasting and not restored
        self._calm_rounds = self._calm_rounds + 1 if calm else 0
        self._note_what_is_owed(burst, whole and not self._step)
        self._judge_health(whole)
        if self._calm_rounds == 1:
            self._look_for_future_times()
        if calm:
            self._stage.drop_old_items()

    def _begin(self, kind, how):
        chance, troubles = self._chance, self._stage.troubles
        if kind == "kill":
            self._killed_at = chance.randrange(24)
        elif kind == "reload":
            self._config = self._configure()
            self._machine.reload(self._config, self.now + self._step)
        elif kind in self._lasting:
            return
        else:
            self._lasting[kind] = chance.randint(1, 5 if kind == "stop" else 3)
        self.counts[f"fault: {kind}"] += 1
        if kind == "stop":
            self._machine.stop()
        elif kind == "clock":
            self._step = how
        elif kind == "feeds":
            troubles |= dict.fromkeys(chance.sample(OUTLETS, chance.choice([1, 3])), how)
        elif kind == "channel":
            troubles[chance.choice(CHANNELS)] = how
        elif kind == "restore":
            self._machine.back_up()
            for inbox in self._inboxes.values():
                inbox.note_backup()

    def _end_faults(self):
        """Whether a backup was restored."""
        ended = {kind for kind, left in self._lasting.items() if left == 1}
        self._lasting = {kind: left - 1 for kind, left in self._lasting.items() if left > 1}
        if "clock" in ended:
            self._step = timedelta(0)
        for name in OUTLETS * ("feeds" in ended) + CHANNELS * ("channel" in ended):
            self._stage.troubles.pop(name, None)
        if "restore" in ended:
            self._machine.restore()
            self._rule_is_clear = False
            self._stage.answered.clear()
            for inbox in self._inboxes.values():
                inbox.note_restore()
        return "restore" in ended

    def _publish(self):
        """Returns the links of a burst, if there is one."""
        moment = self.now - timedelta(minutes=10)
        for outlet in (DATED, UNDATED):
            if self._chance.random() < 0.5:
                self._stage.publish(outlet, moment)
        if self.now - self._last_burst < 3 * ROUND or self._chance.random() < 0.6:
            return None
        self._last_burst = self.now
        burst = tuple(self._stage.publish(WIRE, moment) for _ in range(BURST))
        self._bursts |= dict.fromkeys(burst, burst)
        return burst

    def _run_daemon(self):
        """Whether it ran a whole round."""
        killed_at, self._killed_at, self._hung = self._killed_at, None, False
        if "stop" in self._lasting:
            return False
        for inbox in self._inboxes.values():
            inbox.begin_round()
        if not self._machine.daemon:
            self._machine.start(self.now + self._step)
        killed = self._machine.tick(self.now + self._step, killed_at)
        self._last_run = self.now
        for inbox in self._inboxes.values():
            # One hang uses up the time of every request that is under way.
            if killed or self._hung:
                inbox.lose_last_answer()
            inbox.note_queue(self._latest_queued(inbox.name))
        return not killed

    def _note_what_is_owed(self, burst, on_time):
        saw_the_wire = on_time and not self._hung and WIRE not in self._stage.troubles
        day = (self.now - REPORTS_AT - DAY).date()
        for inbox in self._inboxes.values():
            if burst and saw_the_wire and self._rule_is_clear:
                self.counts["bursts owed"] += 1
                inbox.expect(burst, self.now)
            if on_time and day >= START.date():
                inbox.expect(day, self.now)
        if burst or self._step:
            self._rule_is_clear = False
        elif saw_the_wire:
            self._rule_is_clear = True

    def _judge_health(self, whole):
        """Between plainly well and plainly ill, either verdict is allowed."""
        healthy, why = health(self._database, self._config, self.now + self._step)
        answered = self._stage.answered
        # A step of the clock hides how long a message has waited, or the daemon been stopped.
        on_time = self.now - START > DAY and not self._step
        ills = {
            "no daemon": on_time and self.now - self._last_run > 4 * ROUND,
            "no feed": whole and len(answered) == len(OUTLETS) and not any(answered.values()),
            "a stuck message": whole
            and on_time
            and any(inbox.is_stuck(self.now) for inbox in self._inboxes.values()),
        }
        for ill in filter(ills.get, ills):
            self.counts["found ill"] += 1
            if healthy:
                self.complaints.append(f"health was ok with {ill} at {self.now}")
        if self._calm_rounds:
            # A refusal under a fast clock is dated to when the clock is put right, and shows then.
            truly_refused = self._refused_ahead_of_time and "could not be delivered" in why
            self._refused_ahead_of_time = False
            self.counts["found well"] += 1
            if not (healthy or truly_refused):
                self.complaints.append(f"health said '{why}' with nothing wrong at {self.now}")

    def _look_for_future_times(self):
        latest = {
            str(column): select(func.max(column)).scalar_subquery()
            for table in tables.metadata.sorted_tables
            for column in table.c
            if isinstance(column.type, tables.UtcTime) and column.name not in DUE_TIMES
        }
        with self._database.read() as connection:
            times = zip(latest, connection.execute(select(*latest.values())).one(), strict=True)
        if ahead := [name for name, moment in times if moment and moment > self.now]:
            self.complaints.append(f"{', '.join(ahead)} lay in the future at {self.now}")

    def _latest_queued(self, channel):
        """Their ids. A report on a day that has not ended may be withdrawn, so it is left out."""
        outbox = tables.outbox.c
        keys = ("type", "id", "last_day", "generated")
        query = select(*(outbox.payload[key].as_string().label(key) for key in keys))
        query = query.where(outbox.destination == channel).order_by(outbox.id.desc()).limit(8)
        with self._database.read() as connection:
            payloads = connection.execute(query).mappings().all()
        return [_id_of(each) for each in reversed(payloads) if not self._is_premature(each)]

    def _hang(self):
        self._hung = True
        self._machine.let_time_outs_expire()

    def _receive(self, channel, message, trouble):
        news = None
        self._refused_ahead_of_time |= trouble in REFUSALS and self._step > timedelta(0)
        if message["type"] == "report" and not self._is_premature(message):
            news = date.fromisoformat(message["last_day"])
        elif message.get("rule") == "burst" and message["change"] == "firing":
            news = self._bursts[message["lead"]["url"]]
        self._inboxes[channel].receive(message | {"id": _id_of(message)}, trouble, self.now, news)

    def _is_premature(self, message):
        """Whether it is a report that a clock running days ahead has issued."""
        generated = message.get("generated")
        if generated and datetime.fromisoformat(generated) > self.now + ROUND:
            self._premature.add(_id_of(message))
        return _id_of(message) in self._premature

    def _configure(self):
        """Each call gives a slightly different config, for a reload to pick up."""
        url = self._stage.url
        rule = {"name": "burst", "kind": "count", "warning": BURST, "window": "5h"}
        settings = {
            "database": self._url,
            "timezone": "UTC",
            "language": self._chance.choice(["en", "ar"]),
            "polling": {"interval": "12h"},
            "health": {"failing_after": "6h"},
            "reports": {"at": "05:00"},
            "alerts": [rule | {"outlets": [WIRE], "emotions": EMOTIONS}],
            "webhooks": [{"name": n, "kind": "json", "url": f"{url}/{n}"} for n in CHANNELS],
            "feeds": [{"outlet": name, "url": f"{url}/{name}"} for name in OUTLETS],
        }
        return Config.model_validate(settings, context={"folder": self._folder})


def _id_of(message):
    """A report is stored without the id that it is sent with."""
    return (
        message["id"]
        if message["type"] == "alert"
        else f"{message['last_day']} {message['generated']}"
    )


@contextmanager
def open_play(seed, database_url, folder, faults=FAULTS):
    with ExitStack() as opened, patch.object(courier, "PACE", timedelta(0)):
        yield Play(seed, database_url, folder, opened, faults)
