"""The body that each kind of webhook receives."""

from collections.abc import Iterator
from typing import Any
from uuid import uuid4

from monitor.config import Config, Webhook
from monitor.core.notice import Evidence, Notice
from monitor.notify import slack
from monitor.wording import notices as wording
from monitor.wording.i18n import Language, translations

OUTLETS_SHOWN = 8


def alert_payload(notice: Notice, webhook: Webhook, config: Config) -> dict[str, Any]:
    if webhook.kind == "json":
        return notice.model_dump(mode="json")
    language = webhook.language or config.language
    _ = translations(language).gettext
    sign = "✅" if notice.change == "resolved" else "🔴" if notice.severity == "critical" else "🟠"
    heading = f"{sign} {wording.heading(notice, language)}"
    finding = wording.sentence(notice, language, config.timezone)
    blocks = [slack.header(heading), slack.section(slack.escape(finding))]
    if notice.evidence:
        blocks += _evidence_blocks(notice, notice.evidence, language)

    footer = [f"{wording.local_time(notice.at, config.timezone)} ({config.timezone})"]
    if notice.started != notice.at:
        started = wording.local_time(notice.started, config.timezone)
        footer.append(_("began {time}").format(time=started))
    if config.public_url:
        footer.append(slack.link(config.public_url, _("Open the dashboard")))
    blocks.append(slack.context(" · ".join(footer)))
    return slack.message(f"{heading}. {finding}" if notice.evidence else heading, blocks)


def trial_payload(webhook: Webhook, config: Config) -> dict[str, Any]:
    if webhook.kind == "json":
        return {"type": "test", "id": str(uuid4())}
    _ = translations(webhook.language or config.language).gettext
    text = _("This is a test message from news-monitor. Alerts will arrive here.")
    return slack.message(text, [slack.section(text)])


def _evidence_blocks(
    notice: Notice, evidence: Evidence, language: Language
) -> Iterator[slack.Block]:
    _ = translations(language).gettext
    resolved = notice.change == "resolved"
    emotions = sorted(evidence.emotions, key=lambda emotion: -evidence.by_emotion[emotion])
    outlets = sorted(evidence.by_outlet.items(), key=lambda pair: -pair[1].count)
    emotion_counts = {
        wording.emotion_name(name, language): evidence.by_emotion[name] for name in emotions
    }
    outlet_line = _("{outlet}: {count} of {total}")
    facts = {
        _("Clears below") if resolved else _("Threshold"): [
            wording.threshold_text(notice, evidence, language)
        ],
        _("Normal level"): [wording.normal_text(notice, evidence, language)]
        if notice.kind in ("share", "shift", "volume")
        else [],
        _("By emotion"): [
            f"{name}: {wording.number(count)}" for name, count in emotion_counts.items() if count
        ],
        _("By outlet"): [
            outlet_line.format(outlet=outlet, count=wording.number(part.count), total=part.total)
            for outlet, part in outlets[:OUTLETS_SHOWN]
        ]
        + (["…"] if len(outlets) > OUTLETS_SHOWN else []),
        _("Watchlist"): [evidence.watchlist] if evidence.watchlist else [],
        _("Not answering"): evidence.failing_outlets[:OUTLETS_SHOWN],
    }
    yield slack.fields(
        "\n".join([f"*{name}*", *map(slack.escape, lines)])
        for name, lines in facts.items()
        if lines
    )
    # A block each: five links with Arabic paths would not fit in one.
    for story in () if resolved else evidence.stories:
        about = f"{wording.emotion_name(story.emotion, language)} · {', '.join(story.outlets)}"
        about = slack.escape(slack.shorten(about, slack.LABEL_LIMIT // 2))
        yield slack.section(f"{slack.link(story.url, story.title)}\n{about}")
