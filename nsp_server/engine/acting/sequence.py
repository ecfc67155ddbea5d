"""Several steps as one action: `screen.steps`, or a learned action."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from urllib.parse import unquote_plus, urljoin

from msgspec import structs

from nsp_server.engine.acting import effects, evidence, gates, outcome
from nsp_server.engine.acting.step import Performance, SingleStep
from nsp_server.engine.sources.model import ModelSource
from nsp_server.engine.sources.screen import ScreenSource
from nsp_server.engine.subject import Subject
from nsp_server.model.actions import ActionSchema
from nsp_server.model.effects import ActivityReport
from nsp_server.model.errors import Code, NspError
from nsp_server.model.requests import ExecuteRequest
from nsp_server.model.results import Outcome
from nsp_server.model.steps import Step
from nsp_server.screen.actions import STEPS, typed_text

_KINDS = (ModelSource, ScreenSource)
MAX_SCREEN_TEXT = 600
MAX_NESTING = 3


class Sequence(Performance):
    _has_result = False
    _depth = 0
    _last_complaint: str | None = None

    async def run(self, plan: gates.Plan, check_key: Callable[[], None]) -> outcome.Verdict:
        """Raises only if the first step is refused, since nothing has run then."""
        self._check_key = check_key
        steps, tells_screen = plan.steps, plan.is_learned and not self._depth
        home = self.subject.tracker.app.identity if plan.same_app else None
        await self._begin(check=True)
        if self._is_elsewhere(plan.start):
            went = await self._take(Step("screen.goto", {"url": plan.start}), home)
            if went.outcome != Outcome.SUCCEEDED or self.request.dry_run:
                return went
            # Getting to the first page is no part of what the postcondition proves.
            self._shared.gathered.reports[-1] = ActivityReport(navigated_to=self.subject.view.url)
            await self._begin(check=False)
        if self.request.dry_run:
            return await self._take(steps[0], home)
        last = outcome.Verdict(Outcome.SUCCEEDED)
        for count, step in enumerate(steps):
            self.seen.result = {"steps_done": count}
            try:
                check_key()
                last = await self._take(step, home, earlier=steps[:-1] if count == len(steps) - 1 else None)
            except NspError as error:
                if not count:
                    raise NspError(error.code, self._stopped(steps, 0, error.message, tells_screen)) from None
                why = f"It was refused ({error.code}). {error.message}"
                advice = "That step did not run, so go on from it; repeating the steps before it would do them twice."
                last = outcome.Verdict(Outcome.FAILED, why, on_repeating=advice)
            if last.outcome != Outcome.SUCCEEDED:
                await self.aftermath.capture(_KINDS)
                return structs.replace(last, message=self._stopped(steps, count, last.message or "", tells_screen))
        self.seen.result, self.seen.executed = {"steps_done": len(steps)}, True
        return await self._prove()

    def complaint(self) -> str | None:
        """What the earlier steps brought up, such as a form's hints, is none."""
        return self._last_complaint

    async def _begin(self, *, check: bool) -> None:
        try:
            await self.capture_before(model=True)
        finally:
            self.aftermath.close()
        if check:
            await self.check_precondition(fresh=False)
        await self.look_before()

    def _is_elsewhere(self, start: str | None) -> bool:
        url = self.subject.view.url
        return bool(start and url) and unquote_plus(urljoin(url or "", start)) != unquote_plus(url or "")

    async def _take(self, step: Step, home: str | None, *, earlier: list[Step] | None = None) -> outcome.Verdict:
        """`earlier` is given with the last step."""
        tracker = self.subject.tracker
        tracker.check_alive()
        if home not in (None, tracker.app.identity):
            raise NspError(Code.FORBIDDEN, f"The tab has gone to another app, {tracker.app_id}. Go on there by its id.")
        request = structs.replace(
            self.request,
            action=step.action,
            parameters=step.parameters,
            verify=None,
            verify_expression=step.verify_expression,
            precondition=None,
        )
        with self.subject.fork() as subject:
            schema = await gates.admit_fresh(request, subject)
            if schema.name == STEPS or schema.name in tracker.learned:
                return await self._take_nested(request, schema, subject, home)
            single = SingleStep(request, subject, self._shared, gates.arguments(schema, step.parameters))
            single.expect(step.verify_expression or gates.postcondition(schema.name, tracker))
            is_judged = earlier is not None and self.has_no_proof and single.has_no_proof
            actions = {each.action for each in earlier or ()}
            sends_form = is_judged and step.action == "screen.click" and actions == {"screen.fill"}
            verdict = await single.run(schema, verifies=False, is_alone=sends_form)
            if is_judged and verdict.outcome == Outcome.SUCCEEDED:
                await single.aftermath.capture((ScreenSource,))
                self._last_complaint = single.complaint()
                has_activity = partial(effects.is_active, single.seen.report)
                if sends_form and not await evidence.saw_change(subject, has_activity, is_patient=True):
                    self._last_complaint = "its last click changed nothing, so the fields are only filled in"
        self.seen.took_value = single.seen.took_value
        self._has_result = self._has_result or single.seen.result is not None or bool(verdict.verification)
        return verdict

    async def _take_nested(
        self, request: ExecuteRequest, schema: ActionSchema, subject: Subject, home: str | None
    ) -> outcome.Verdict:
        if self._depth == MAX_NESTING:
            raise NspError(Code.TOO_LARGE, f"Steps are nested more than {MAX_NESTING} deep. Does one name itself?")
        arguments = gates.arguments(schema, request.parameters)
        plan = gates.plan_of(schema, arguments, subject.tracker)
        self._shared.secrets += filter(None, (typed_text(step.action, step.parameters) for step in plan.steps))
        inner = Sequence(request, subject, self._shared, arguments)
        inner._depth = self._depth + 1
        inner.expect(request.verify_expression or gates.postcondition(schema.name, subject.tracker))
        return await inner.run(structs.replace(plan, same_app=plan.same_app or home is not None), self._check_key)

    async def _prove(self) -> outcome.Verdict:
        """The count of steps is no evidence that anything came of them."""
        result, self.seen.result = self.seen.result, self.seen.result if self._has_result or self.condition else None
        self.seen.last_report = (self._shared.gathered.reports or [ActivityReport()])[-1]
        is_active = any(map(effects.is_active, self._shared.gathered.reports))
        with self.subject.tracker.kept_open():
            if self.condition and self.subject.tracker.ended is None:
                with suppress(NspError):
                    await self.aftermath.observe()
            try:
                return await self.conclude(verifies=True, kinds=_KINDS, was_active=is_active)
            finally:
                self._shared.gathered.reports += [self.seen.report] if self.seen.report != ActivityReport() else []
                self.aftermath.close()
                self.seen.result = result

    def _stopped(self, steps: list[Step], done: int, why: str, tells_screen: bool) -> str:
        message = f"Step {done + 1} of {len(steps)} (`{steps[done].action}`) stopped it. {why}"
        text = self.subject.ledger(self.subject.tracker.screen).values.get("screen.text") if tells_screen else None
        if text is None:
            return message
        shown = " | ".join(text[:MAX_SCREEN_TEXT].split("\n")) + "…" * (len(text) > MAX_SCREEN_TEXT)
        return f"{message} The screen now shows: {shown}"
