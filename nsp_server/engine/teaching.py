"""Records demonstrations, or finds them in the journal, and saves what is learned from them."""

import asyncio
from pathlib import Path

from msgspec import to_builtins

from nsp_server.engine import naming
from nsp_server.engine.recording import Recording
from nsp_server.engine.subject import Subject
from nsp_server.learning.demonstration import Demonstration
from nsp_server.learning.lesson import learn
from nsp_server.learning.shortening import shortened
from nsp_server.model.errors import Code, NspError
from nsp_server.model.requests import LearnRequest, RecordRequest
from nsp_server.model.results import Learned, Outcome, Recorded
from nsp_server.model.steps import DoneStep
from nsp_server.signatures import writer
from nsp_server.signatures.loader import SignatureError
from nsp_server.signatures.model import LearnedAction
from nsp_server.signatures.registry import Registry
from nsp_server.store.journal import Journal
from nsp_server.tasks import Tasks

MAX_RECORDINGS = 16


class Teaching:
    def __init__(self, journal: Journal, signatures: Registry) -> None:
        self._journal = journal
        self._signatures = signatures
        self._recordings: dict[str, tuple[Recording, asyncio.Task[None]]] = {}
        self._tasks = Tasks()

    def close(self) -> None:
        self._tasks.cancel()

    async def record(self, request: RecordRequest, subject: Subject) -> Recorded:
        recording = (
            self._recording(request.recording_id, subject) if request.recording_id else await self._begin(subject)
        )
        if request.discard:
            self._end(recording.id)
        return Recorded(recording.id, to_builtins([done.step for done in shortened(recording.steps)]))

    async def learn(self, request: LearnRequest, subject: Subject) -> Learned:
        tracker = subject.tracker
        if request.recording_id:
            run = await self._recording(request.recording_id, subject).demonstration()
        else:
            run = self._from_journal(request.action_ids, subject)
        for source in tracker.sources:
            await subject.refresh(source, fresh=False)
        if request.name in tracker.model.ledger.facets.actions.keys() - tracker.learned.keys():
            raise NspError(
                Code.INVALID_REQUEST, f"The app has an action `{request.name}` already. Choose another name."
            )
        run.model, run.text = tracker.model.ledger.values, subject.ledger(tracker.screen).values.get("screen.text", "")
        action = learn(request, run, tracker.app.identity)
        path = self._save(action, subject)
        self._end(request.recording_id or "")
        return Learned(action.schema, str(path), to_builtins(list(action.steps)), action.postcondition or "")

    async def _begin(self, subject: Subject) -> Recording:
        for recording, _ in [*self._recordings.values()]:
            if recording.subject.tracker.ended is not None:
                self._end(recording.id)
        if len(self._recordings) >= MAX_RECORDINGS:
            raise NspError(Code.RATE_LIMITED, f"{MAX_RECORDINGS} recordings are under way. End one first.")
        recording = Recording(subject)
        running = self._tasks.start(recording.run())
        self._recordings[recording.id] = recording, running
        running.add_done_callback(lambda _: self._recordings.pop(recording.id, None))
        await recording.begin(running)
        return recording

    def _recording(self, recording_id: str, subject: Subject) -> Recording:
        recording, _ = self._recordings.get(recording_id, (None, None))
        if (
            recording is None
            or recording.subject.key.id != subject.key.id
            or recording.subject.tracker is not subject.tracker
        ):
            raise NspError(
                Code.INVALID_REQUEST,
                "This key has no such recording in this app. One ends after 30 minutes, or when its app exits or goes "
                "to another site. Record the task again.",
            )
        return recording

    def _end(self, recording_id: str) -> None:
        if found := self._recordings.pop(recording_id, None):
            found[1].cancel()

    def _from_journal(self, action_ids: list[str], subject: Subject) -> Demonstration:
        run, key = Demonstration(), subject.key
        for action_id in action_ids:
            found = self._journal.find(action_id)
            if found is None or not key.may_see(found[0].app_id, found[1]):
                raise _unfit(action_id, "is not in the journal. `nsp journal` lists the ids")
            entry, identity = found
            if not run.steps and identity != subject.tracker.app.identity:
                raise _unfit(action_id, f"ran in another app, {entry.app_id}. Learn it there")
            result = entry.result
            steps: list[DoneStep] = entry.steps
            if result.outcome in (Outcome.FAILED, Outcome.UNKNOWN):
                # The steps before the one that failed may be part of the task.
                steps = steps[: result.result.get("steps_done", 0) if result.action == "screen.steps" else 0]
            if not steps:
                raise _unfit(action_id, f"has no steps on record that worked (it is `{result.outcome}`). Leave it out")
            run.add(steps, result.changed_fields, result.effects)
        return run

    def _save(self, action: LearnedAction, subject: Subject) -> Path:
        tracker, app = subject.tracker, subject.tracker.app
        own = self._signatures.user_folder / f"learned-{naming.identity_id(app)}.toml"
        name = tracker.model.ledger.facets.app_name or tracker.app_id
        faults = []
        for path in dict.fromkeys([*self._users_files(action, subject), own]):
            try:
                writer.save(path, action, writer.new_file(name, app.runtime, app.identity))
            except SignatureError as error:
                faults.append(str(error))
            else:
                self._signatures.reload()
                return path
        raise NspError(
            Code.INVALID_REQUEST, f"The action could not be saved: {faults[0]}. Correct that, and try again."
        )

    def _users_files(self, action: LearnedAction, subject: Subject) -> list[Path]:
        """The one that has this action, else the one in force. They may cover apps that a limited key does not."""
        tracker = subject.tracker
        having = [s for s in tracker.matching if action.schema.name in s.learned]
        in_force = tracker.model.intake.signature
        paths = [Path(signature.path) for signature in (*having, in_force) if signature and not subject.key.apps]
        return [path for path in paths if path.parent == self._signatures.user_folder]


def _unfit(action_id: str, why: str) -> NspError:
    return NspError(Code.INVALID_REQUEST, f"The action {action_id[:40]} {why}.")
