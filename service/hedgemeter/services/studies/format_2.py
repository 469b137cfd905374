"""Convert a study's changes from format 2 as they are read. The stored entries stay as they are."""

from datetime import datetime

from msgspec.structs import replace

from hedgemeter.services.studies.study import StudyLog
from hedgemeter.store.formats.studies import (
    Change,
    Change2,
    Event,
    Membership,
    News,
    Opened,
    Setup,
    Setup2,
    Webhook,
)

TIME_DIGITS = 14


def setup_of(old: Setup2, at: datetime, opened: Opened, before: Webhook | None = None) -> Setup:
    """A setup, given the webhook that the study had before it."""
    webhook = before or Webhook(None, opened.webhook_secret, opened.at)
    webhook = replace(webhook, url=old.webhook_url, since=webhook.since if webhook.url else at)
    return Setup(old.name, old.instructions, old.invitation, old.results_token, webhook)


def apply(study: StudyLog, old: Change2, earlier: StudyLog | None) -> None:
    """Take in the log's next entry. `earlier` is the study that this one follows, if it is left."""

    def place(id: str, continues: str | None, **marks: object) -> Membership:
        source = earlier.places.get(continues or "") if earlier else None
        person_id = source.person_id if source else continues or id
        return replace(Membership(id, person_id, study.opened.at, continues=continues), **marks)

    def planned_id(continues: str) -> str:
        """Make a session id for an awaited person, since format 2 stored none."""
        return study.id[:TIME_DIGITS] + continues[TIME_DIGITS:]

    places = [place(planned_id(id), id, awaited=True) for id in old.awaited]
    places += [
        place(each.session_id, each.continues, invitation=each.invitation, simulated=each.simulated)
        for each in old.members
    ]
    for id in filter(None, [*old.gone, *(each.continues for each in old.members)]):
        if (planned := study.places.get(planned_id(id))) and planned.awaited:
            del study.places[planned.session_id]
    setup = setup_of(old.setup, old.at, study.opened, study.setup.webhook) if old.setup else None
    latest_follow_up = old.setup.follow_ups[-1] if old.setup and old.setup.follow_ups else None
    follows = study.opened.follows
    study.apply(
        Change(
            old.at,
            setup=setup,
            ancestors=(*(earlier.ancestors if earlier else ()), follows) if follows else (),
            members=tuple(places),
            left_out={
                each.session_id: each.left_out
                for each in old.members
                if each.left_out != (each.session_id in study.left_out)
            },
            deleted=tuple(id for id in old.gone if id in study.places),
            follow_up=None if latest_follow_up in study.follow_ups else latest_follow_up,
        )
    )
    if study.setup.webhook.url:
        study.old_news.append(_news(old, study.setup.webhook.since))


def _news(old: Change2, since: datetime) -> News:
    model = old.state.decision.model if old.state.decision else None
    standing = old.at, old.state.counted, model, old.previous_model
    events = tuple(Event(each.type, *standing, each.session_id, each.status) for each in old.events)
    seen = {each.session_id: (each.position + 1, each.status != "active") for each in old.members}
    return News(since, events, seen, model)
