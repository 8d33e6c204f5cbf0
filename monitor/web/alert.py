"""One alert as it stands now, with everything that was said of it."""

from uuid import UUID

from flask import Blueprint, abort

from monitor.alerts.current import current_shares
from monitor.core.notice import Evidence, Notice
from monitor.store.episodes import active_silences, episode_of_notice
from monitor.store.history import notices_before
from monitor.web.visit import current_visit, page
from monitor.wording.alert_message import facts
from monitor.wording.message import Fact

NOTICES_SHOWN = 100

routes = Blueprint("alert", __name__)


@routes.get("/alerts/<uuid:notice>")
def one(notice: UUID) -> str:
    """The id of any of an alert's notices opens it."""
    visit = current_visit()
    with visit.database.read() as connection:
        episode = episode_of_notice(connection, str(notice)) or abort(404)
        history = notices_before(connection, None, NOTICES_SHOWN, episode.id)
        rule, outlet = episode.rule, history[0].notice.outlet
        shares = [] if episode.ended else current_shares(connection, visit.config, visit.now)
        silences = active_silences(connection, visit.now)
    return page(
        "alert.html",
        episode=episode,
        history=history,
        facts=_facts,
        shares=[each for each in shares if (each.rule.name, each.outlet) == (rule, outlet)],
        silences=[
            each for each in silences if each.rule in (None, rule) and each.outlet in (None, outlet)
        ],
    )


def _facts(notice: Notice, evidence: Evidence) -> list[Fact]:
    """Outlets' names are set apart, so that one in the other script does not reorder its counts."""
    say = current_visit().say
    by_outlet = {say.apart(name): part for name, part in evidence.by_outlet.items()}
    return facts(notice, evidence.model_copy(update={"by_outlet": by_outlet}), say)
