"""Serving one request: find its route, admit it, call the endpoint, and log the outcome once."""

from typing import Any

from opentelemetry.trace import Span, StatusCode

from pin_identity import telemetry
from pin_identity.domain.errors import Code, Refusal
from pin_identity.domain.resource import Resource
from pin_identity.runtime.environment import Environment
from pin_identity.runtime.http import naming, replies
from pin_identity.runtime.http.admission import Admission
from pin_identity.runtime.http.gateway_event import Event, GatewayEvent
from pin_identity.runtime.http.routes import Api, Route
from pin_identity.runtime.invocations import Context, request_id
from pin_identity.services.write.idempotency import Replayed
from pin_identity.store.timeouts import REQUEST_SILENCE

__all__ = ["Event", "serve"]


def serve(
    api: Api, environment: Environment, event: Event, context: Context | None
) -> dict[str, Any]:
    request = GatewayEvent(event)
    admission = Admission(environment, request)
    parent = request.headers.get("traceparent")
    with telemetry.invocation("request", request_id=request_id(context), parent=parent) as span:
        route, refusal = None, None
        try:
            route, path_id = api.match(request.method, request.path)
            reply, result = _answer(environment, admission, route, path_id)
        except Exception as error:
            refusal = error if isinstance(error, Refusal) else _internal_error(error)
            reply, result = replies.failure(refusal, telemetry.trace_id()), refusal.code.value
        _record(span, route, admission, status=reply.status, result=result, refusal=refusal)
    return reply.for_gateway(dry_run=admission.dry_run)


def _answer(
    environment: Environment, admission: Admission, route: Route, path_id: str | None
) -> tuple[replies.Reply, str]:
    """The reply to a request that succeeds, and the word for it in the log."""
    try:
        with environment.database().waiting_at_most(REQUEST_SILENCE):
            call = admission.admit(route, path_id)
            result = route.endpoint(call)
            if call.with_names and isinstance(result, Resource):
                return replies.read(naming.with_names(call, result)), "success"
    except Replayed as replayed:
        return replies.success(route, replayed), "replayed"
    return replies.success(route, result), "success"


def _internal_error(error: Exception) -> Refusal:
    telemetry.error("request failed", error)
    return Refusal(Code.INTERNAL, "The request failed. Quote the traceId when you report this.")


def _record(
    span: Span,
    route: Route | None,
    admission: Admission,
    *,
    status: int,
    result: str,
    refusal: Refusal | None,
) -> None:
    """Finish the request's span, and write its one log line."""
    span.set_attribute("http.response.status_code", status)
    if status >= 500:
        span.set_status(StatusCode.ERROR, result)
    fields: dict[str, object] = {"ActorUserId": admission.user_id} if admission.user_id else {}
    # Other refusals may quote what the caller sent, which must stay out of the log.
    if refusal and refusal.code is Code.UNAVAILABLE:
        fields["detail"] = refusal.detail
    if route:
        fields["route"] = name = f"{route.method} {route.path}"
        span.update_name(name)
        span.set_attributes({"http.request.method": route.method, "http.route": route.path})
        if route.observe and not admission.dry_run:
            fields |= route.observe(admission.input, result)
    telemetry.info("request handled", status=status, result=result, **fields)
