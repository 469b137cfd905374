"""What a study's owners have done to it, from its log."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from hedgemeter.schemas.studies import History, HistoryEntry, SettingChange
from hedgemeter.services.service import Service
from hedgemeter.services.studies.advice import in_words
from hedgemeter.services.studies.roster import Roster
from hedgemeter.services.studies.study import StudyLog
from hedgemeter.store.formats.studies import Change, Setup

SETTINGS = {
    "name": "the name",
    "instructions": "the instructions",
    "min_coverage": "the floor on coverage",
    "min_class_coverage": "the floors for classes",
    "prevalence": "the shares in production",
    "invitation_limit": "the number of places",
    "invitation_open": "whether the invitation is open",
    "invite_url": "the invitation's link",
    "results_url": "the results link",
    "webhook_url": "the webhook's address",
    "webhook_secret": "the webhook's secret",
}
SECRET = ("invite_url", "results_url", "webhook_url", "webhook_secret")
GONE = "a person who has been deleted"


def history(service: Service, id: str, after: str, limit: int) -> History:
    """A page of a study's history, newest first."""
    entries = list(_entries(service.studies.roster(id)))
    # `int` refuses thousands of digits, and `float` does not.
    stop = int(min(float(after), len(entries))) if after.isdecimal() else len(entries)
    start = max(stop - limit, 0)
    return History(entries[start:stop][::-1], str(start) if start else None)


def _entries(roster: Roster) -> Iterator[HistoryEntry]:
    study, before = roster.study, None
    for change in study.history.values():
        entry = partial(HistoryEntry, at=change.at, key=change.key)
        if change.setup and not before:
            yield entry(kind="opened", summary="Opened the study.")
        elif change.setup and before and (changes := _changes(study, before, change.setup)):
            words = " and ".join(SETTINGS[each.setting] for each in changes)
            yield entry(kind="changed", summary=f"Changed {words}.", changes=changes)
        before = change.setup or before
        yield from _about_members(roster, change)
        if change.follow_up:
            yield entry(
                kind="followed_up", summary="Opened a follow-up.", follow_up_id=change.follow_up
            )
        if change.adoption:
            adopted = change.adoption.summary
            words = f"Adopted {in_words(adopted.model, adopted.has_rule)}."
            yield entry(kind="adopted", summary=words, decision_id=adopted.id, model=adopted.model)


def _about_members(roster: Roster, change: Change) -> Iterator[HistoryEntry]:
    entry = partial(HistoryEntry, at=change.at, key=change.key)
    for id, left_out in change.left_out.items():
        member = roster.members.get(id)
        who = (member.name or "a person") if member else GONE
        yield entry(
            kind="left_out" if left_out else "taken_back",
            summary=f"{'Left out' if left_out else 'Took back'} {who}.",
            session_id=id,
            respondent=member.name if member else None,
        )
    # A deletion is logged first, and its worker may have died before it deleted anything.
    for id in change.deleted:
        if id not in roster.members:
            yield entry(kind="deleted", summary="Deleted a person.", session_id=id)


def _changes(study: StudyLog, before: Setup, after: Setup) -> list[SettingChange]:
    old, new = _settings(study, before), _settings(study, after)
    return [
        SettingChange(name) if name in SECRET else SettingChange(name, old[name], new[name])
        for name in SETTINGS
        if old[name] != new[name]
    ]


def _settings(study: StudyLog, setup: Setup) -> dict[str, Any]:
    return vars(replace(study.opened.options, **setup.options)) | {
        "name": setup.name,
        "instructions": setup.instructions,
        "invitation_limit": setup.invitation.limit,
        "invitation_open": setup.invitation.open,
        "invite_url": setup.invitation.token,
        "results_url": setup.results_token,
        "webhook_url": setup.webhook.url,
        "webhook_secret": setup.webhook.secret,
    }
