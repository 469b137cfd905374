"""Delete people, studies and their data sets, so that nothing of them stays in a related study.

The record that the request names is deleted last, so a request that dies can be sent again.
Deleting is also how a full Redis gets room, so it uses only writes that a full Redis accepts.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from hedgemeter.errors import Conflict, NotFound, Unavailable
from hedgemeter.services.records import MAX_ATTEMPTS, delete_each, delete_unchanged
from hedgemeter.services.service import Service
from hedgemeter.services.studies.follow_ups import admit_awaited, list_follow_up
from hedgemeter.services.studies.studies import NO_SUCH_STUDY
from hedgemeter.services.studies.study import StudyLog
from hedgemeter.store.collections import SESSIONS, STUDIES
from hedgemeter.store.formats.codec import Unreadable
from hedgemeter.store.formats.studies import Change


def delete_person(service: Service, session_id: str, by: str | None = None) -> None:
    """Delete a session and, if it is a member's, that person's sessions in the related studies."""
    study_ids = _studies_of(service, session_id)
    others = _mark_person(service, study_ids, session_id, by)
    _delete_sessions(service, others)
    service.sessions.delete(session_id)
    # Look again, since a follow-up that was opened meanwhile may have copied the person.
    _delete_sessions(service, _mark_person(service, study_ids, session_id, by))


def delete_study(service: Service, id: str, with_follow_ups: bool | None) -> None:
    """Delete a study and its members' sessions. Its data set stays."""
    if service.store.revision(STUDIES, id) is None:
        raise NotFound(NO_SUCH_STUDY)

    def close(study: StudyLog) -> Change:
        if study.follow_ups:
            _settle_follow_ups(service, [id], with_follow_ups, "This study has follow-ups")
        return Change(datetime.now(UTC), closing=True)

    # From here on the study reads as missing, so nobody sees a decision of half its members.
    try:
        service.studies.change(id, close, even_if_full=True)
    except Unreadable:
        _settle_follow_ups(service, [id], with_follow_ups, "This study has follow-ups")
    except NotFound:  # An earlier deletion has got this far.
        pass
    finish_deleting(service, id)


def finish_deleting(service: Service, id: str) -> None:
    """Delete a study's sessions, and then the study, unless somebody has joined in between."""
    store = service.store
    for _ in range(MAX_ATTEMPTS):
        dataset_id, revision = store.parents(STUDIES, [id]).get(id), store.revision(STUDIES, id)
        if revision is None:
            return
        try:
            study = service.studies.get(id, closing=True)
            sessions, ancestors = list(study.places), study.ancestors
        except NotFound:
            return
        except Unreadable:
            snapshots = service.sessions.snapshots(dataset_id)
            sessions = [each.id for each in snapshots if each.started.options.study_id == id]
            ancestors = ()
        delete_each(store, SESSIONS, sessions)
        if delete_unchanged(store, STUDIES, id, revision):
            store.scrub()
            for ancestor in ancestors:  # Callers who poll an ancestor then see the change.
                store.touch(STUDIES, ancestor)
            return
    raise Unavailable("This study keeps changing. Try again.")


def delete_dataset(
    service: Service, id: str, with_sessions: bool, with_follow_ups: bool | None
) -> None:
    """Delete a data set and, if asked to, its sessions and studies."""
    if with_sessions and (study_ids := service.studies.ids(id)):
        subject = "This data set's studies have follow-ups on other data sets"
        _settle_follow_ups(service, study_ids, with_follow_ups, subject)
        for study_id in study_ids:
            with suppress(NotFound):
                delete_study(service, study_id, with_follow_ups=False)
    service.datasets.delete(id, with_sessions)


def expire_study(service: Service, id: str, revision: int) -> bool:
    """Delete a study that has no members and is still at `revision`. Returns whether it did."""
    with suppress(NotFound, Unreadable):
        is_empty = not service.store.versions(SESSIONS, list(service.studies.get(id).places))
        return is_empty and delete_unchanged(service.store, STUDIES, id, revision)
    return False


def _settle_follow_ups(
    service: Service, ids: Sequence[str], with_follow_ups: bool | None, subject: str
) -> None:
    """Delete the follow-ups of these studies, or prepare them to outlive these studies."""
    studies = service.studies.with_ids(service.studies.ids(), closing=True)
    later = [each for each in studies if each.id not in ids and set(each.ancestors) & set(ids)]
    if with_follow_ups is None and not all(each.closing for each in later):
        raise Conflict(
            f"{subject}, which hold the same people's names and answers. Add "
            "with_follow_ups=true to delete them too, or with_follow_ups=false to keep them.",
            "with_follow_ups",
        )
    for study in later:
        with suppress(NotFound):
            if with_follow_ups or study.closing:
                delete_study(service, study.id, with_follow_ups=False)
            else:
                _make_independent(service, study)


def _make_independent(service: Service, study: StudyLog) -> None:
    """Copy into a follow-up all that it still needs from the studies before it."""
    if study.awaited and (left := len(admit_awaited(service, study).awaited)):
        raise Conflict(
            f"A follow-up has yet to take over {left:,} of these people, who would be lost to it. "
            "It is doing so now. Try again in a minute."
        )
    is_format_2 = bool(study.opened.webhook_secret)
    if is_format_2 and len(study.ancestors) > 1:
        # Format 2 knew a follow-up's people and ancestors only through the study before it.
        for ancestor in study.ancestors:
            list_follow_up(service, ancestor, study.id)

        def restate(study: StudyLog) -> Change:
            places = tuple(study.places.values())
            return Change(datetime.now(UTC), ancestors=study.ancestors, members=places)

        service.studies.change(study.id, restate, even_if_full=True)


def _studies_of(service: Service, session_id: str) -> list[str]:
    """The session's study or, if the session is too damaged to say, all on its data set."""
    if options := service.sessions.options(session_id):
        return [options.study_id] if options.study_id else []
    dataset_id = service.store.parents(SESSIONS, [session_id]).get(session_id)
    return service.studies.ids(dataset_id) if dataset_id else []


def _mark_person(
    service: Service, study_ids: Sequence[str], session_id: str, by: str | None
) -> list[str]:
    """Log the deletion wherever this session's person has a place. Returns their other sessions."""
    studies, others = service.studies, []
    related = list(studies.with_ids(study_ids, closing=True))
    if len(related) < len(study_ids) or any(each.ancestors or each.follow_ups for each in related):
        related = list(studies.with_ids(studies.ids(), closing=True))
    places = (place for study in related for place in study.places.values())
    found = (each.person_id for each in places if session_id in (each.session_id, each.continues))
    person_id = next(found, session_id)
    for study in related:
        if ids := [id for id, place in study.places.items() if place.person_id == person_id]:
            others += [id for id in ids if id != session_id]
            with suppress(NotFound):
                studies.change(study.id, partial(_deletion, ids, by), even_if_full=True)
    return others


def _deletion(ids: Collection[str], by: str | None, study: StudyLog) -> Change | None:
    new = tuple(id for id in ids if id not in study.deleted)
    return Change(datetime.now(UTC), by, deleted=new) if new else None


def _delete_sessions(service: Service, ids: Sequence[str]) -> None:
    for id in ids:
        with suppress(NotFound):
            service.sessions.delete(id)
