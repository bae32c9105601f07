# `npm run docs` writes this file from the OpenAPI document.
# ruff: noqa: E501, I001
# fmt: off

from collections.abc import AsyncGenerator
from decimal import Decimal
from typing import Any, Literal, cast

from . import types
from ._blocking import blocking, iterating
from ._transport import ABSENT, Event, Transport, given, segment


class AsyncRoutes(Transport):
    async def create_run(self, *, agent: str, goal: str, on_behalf_of: str | None = None, session_id: str | None = None, dry_run: bool | None = None, metadata: dict[str, str | float | Decimal | bool] | None = None, answer_schema: dict[str, Any] | None = None, tools: list[types.CreateRunTool] | None = None, wait: bool | None = None, idempotency_key: str | None = None) -> types.Run:
        """Give an agent a goal."""
        return cast(types.Run, await self.request("POST", "/v1/runs", body=given({"agent": agent, "goal": goal, "onBehalfOf": on_behalf_of, "sessionId": session_id, "dryRun": dry_run, "metadata": metadata, "answerSchema": answer_schema, "tools": tools}), query={"wait": wait}, idempotency_key=idempotency_key))

    def list_runs(self, *, limit: int | None = None, agent: str | None = None, subject: str | None = None, status: Literal["queued", "running", "waiting_approval", "waiting_input", "in_doubt", "succeeded", "failed", "cancelled"] | None = None, session_id: str | None = None, metadata: dict[str, str] | None = None, parent_run_id: str | None = None, subagents: bool | None = None) -> AsyncGenerator[types.RunSummary]:
        """List runs, newest first."""
        return self._pages("/v1/runs", {"limit": limit, "agent": agent, "subject": subject, "status": status, "sessionId": session_id, "metadata": metadata, "parentRunId": parent_run_id, "subagents": subagents})

    async def get_run(self, id: str) -> types.Run:
        """Read a run."""
        return cast(types.Run, await self.request("GET", f"/v1/runs/{segment(id)}"))

    def stream_run_events(self, id: str) -> AsyncGenerator[Event]:
        """Follow a run's events; resume with Last-Event-ID."""
        return self._follow(f"/v1/runs/{segment(id)}/events", "run.finished")

    async def cancel_run(self, id: str, *, wait: bool | None = None, idempotency_key: str | None = None) -> types.Run:
        """Stop a run and its running cell."""
        return cast(types.Run, await self.request("POST", f"/v1/runs/{segment(id)}/cancel", query={"wait": wait}, idempotency_key=idempotency_key))

    async def create_session(self, *, agent: str, on_behalf_of: str | None = None, metadata: dict[str, str | float | Decimal | bool] | None = None, idempotency_key: str | None = None) -> types.Session:
        """Start a session."""
        return cast(types.Session, await self.request("POST", "/v1/sessions", body=given({"agent": agent, "onBehalfOf": on_behalf_of, "metadata": metadata}), idempotency_key=idempotency_key))

    def list_sessions(self, *, limit: int | None = None, metadata: dict[str, str] | None = None, subject: str | None = None, status: Literal["active", "ended"] | None = None, subagents: bool | None = None, titles: bool | None = None) -> AsyncGenerator[types.Session]:
        """List sessions, newest first."""
        return self._pages("/v1/sessions", {"limit": limit, "metadata": metadata, "subject": subject, "status": status, "subagents": subagents, "titles": titles})

    async def get_session(self, id: str) -> types.Session:
        """Read a session."""
        return cast(types.Session, await self.request("GET", f"/v1/sessions/{segment(id)}"))

    async def end_session(self, id: str) -> None:
        """End a session, and stop its work."""
        await self._send("DELETE", f"/v1/sessions/{segment(id)}")

    async def fork_session(self, id: str, *, cell_id: str | None = None, idempotency_key: str | None = None) -> types.Session:
        """Start a session with another's variables and files."""
        return cast(types.Session, await self.request("POST", f"/v1/sessions/{segment(id)}/fork", body=given({"cellId": cell_id}), idempotency_key=idempotency_key))

    async def create_cell(self, id: str, *, dry_run: bool | None = None, language: Literal["python", "javascript", "typescript"] | None = None, code: str, wait: bool | None = None, idempotency_key: str | None = None) -> types.Cell:
        """Run code in a session."""
        return cast(types.Cell, await self.request("POST", f"/v1/sessions/{segment(id)}/cells", body=given({"dryRun": dry_run, "language": language, "code": code}), query={"wait": wait}, idempotency_key=idempotency_key))

    def list_cells(self, id: str, *, limit: int | None = None, by_hand: bool | None = None) -> AsyncGenerator[types.Cell]:
        """List a session's cells, oldest first."""
        return self._pages(f"/v1/sessions/{segment(id)}/cells", {"limit": limit, "byHand": by_hand})

    async def get_cell(self, id: str) -> types.Cell:
        """Read a cell."""
        return cast(types.Cell, await self.request("GET", f"/v1/cells/{segment(id)}"))

    def stream_cell_events(self, id: str) -> AsyncGenerator[Event]:
        """Follow a cell's output up to its result; resume with Last-Event-ID."""
        return self._follow(f"/v1/cells/{segment(id)}/events", "cell.finished")

    async def cancel_cell(self, id: str, *, wait: bool | None = None, idempotency_key: str | None = None) -> types.Cell:
        """Stop a cell."""
        return cast(types.Cell, await self.request("POST", f"/v1/cells/{segment(id)}/cancel", query={"wait": wait}, idempotency_key=idempotency_key))

    async def get_artifact(self, id: str) -> bytes:
        """Download a cell's file."""
        return await self._send("GET", f"/v1/artifacts/{segment(id)}")

    async def put_file(self, id: str, name: str, content: bytes) -> types.SessionFile:
        """Give a session a file, which its code finds at inputs/NAME."""
        return cast(types.SessionFile, await self.request("PUT", f"/v1/sessions/{segment(id)}/files/{segment(name)}", body=content))

    def list_files(self, id: str, *, limit: int | None = None) -> AsyncGenerator[types.SessionFile]:
        """List a session's uploaded files."""
        return self._pages(f"/v1/sessions/{segment(id)}/files", {"limit": limit})

    async def undo_cell(self, id: str, *, wait: bool | None = None, idempotency_key: str | None = None) -> types.Cell:
        """Take back a cell's writes."""
        return cast(types.Cell, await self.request("POST", f"/v1/cells/{segment(id)}/undo", body=given({}), query={"wait": wait}, idempotency_key=idempotency_key))

    async def undo_run(self, id: str, *, wait: bool | None = None, idempotency_key: str | None = None) -> types.Cell:
        """Take back a run's writes."""
        return cast(types.Cell, await self.request("POST", f"/v1/runs/{segment(id)}/undo", body=given({}), query={"wait": wait}, idempotency_key=idempotency_key))

    def list_approvals(self, *, limit: int | None = None, status: Literal["pending", "approved", "rejected", "expired", "void", "happened", "resend"] | None = None, order: Literal["oldest", "newest"] | None = None, brief: Literal["true", "false"] | None = None) -> AsyncGenerator[types.Approval]:
        """List the caller's own requests and those put to their roles."""
        return self._pages("/v1/approvals", {"limit": limit, "status": status, "order": order, "brief": brief})

    async def get_approval(self, id: str) -> types.Approval:
        """Read a request."""
        return cast(types.Approval, await self.request("GET", f"/v1/approvals/{segment(id)}"))

    async def decide(self, id: str, *, approve: bool, strike: list[str] | None = None, comment: str | None = None, idempotency_key: str | None = None) -> types.Approval:
        """Reject a request, or approve all of it but the writes struck out."""
        return cast(types.Approval, await self.request("POST", f"/v1/approvals/{segment(id)}/decision", body=given({"approve": approve, "strike": strike, "comment": comment}), idempotency_key=idempotency_key))

    async def settle(self, id: str, *, outcome: Literal["happened", "resend"], comment: str | None = None, idempotency_key: str | None = None) -> types.Approval:
        """Say that a write in doubt happened, or should be sent again."""
        return cast(types.Approval, await self.request("POST", f"/v1/approvals/{segment(id)}/settlement", body=given({"outcome": outcome, "comment": comment}), idempotency_key=idempotency_key))

    def list_requests(self, *, limit: int | None = None) -> AsyncGenerator[types.InputRequest]:
        """List the open questions of your own runs and cells, oldest first."""
        return self._pages("/v1/requests", {"limit": limit})

    async def answer_request(self, id: str, *, result: Any = ABSENT, error: str | types.AnswerRequestError | None = None, idempotency_key: str | None = None) -> types.Answered:
        """Answer a tool call or a question of your own run or cell."""
        return cast(types.Answered, await self.request("POST", f"/v1/requests/{segment(id)}/answer", body=given({"result": result, "error": error}, "result"), idempotency_key=idempotency_key))

    def list_catalog(self, *, limit: int | None = None, agent: str | None = None, role: str | None = None, q: str | None = None, denied: bool | None = None) -> AsyncGenerator[types.CatalogItem]:
        """List the operations that the caller may use."""
        return self._pages("/v1/catalog", {"limit": limit, "agent": agent, "role": role, "q": q, "denied": denied})

    async def get_stubs(self, *, agent: str | None = None, role: str | None = None) -> types.Stubs:
        """Get Python and TypeScript declarations of the operations that the caller may use."""
        return cast(types.Stubs, await self.request("GET", "/v1/catalog/stubs", query={"agent": agent, "role": role}))

    async def get_catalog_entry(self, name: str, *, agent: str | None = None, role: str | None = None) -> types.CatalogEntry:
        """Describe an operation, and explain what the caller may do with it and see of it."""
        return cast(types.CatalogEntry, await self.request("GET", f"/v1/catalog/{segment(name)}", query={"agent": agent, "role": role}))

    def list_roles(self, *, limit: int | None = None) -> AsyncGenerator[types.Role]:
        """List the tenant's own roles, for admins and auditors."""
        return self._pages("/v1/roles", {"limit": limit})

    async def get_access(self, *, agent: str | None = None, role: str | None = None) -> types.Access:
        """Say what some roles may use and see, for admins and auditors."""
        return cast(types.Access, await self.request("GET", "/v1/access", query={"agent": agent, "role": role}))

    def list_operation_access(self, *, limit: int | None = None, agent: str | None = None, role: str | None = None, q: str | None = None, access: Literal["read", "unattended", "approval", "denied"] | None = None) -> AsyncGenerator[types.OperationAccess]:
        """List the operations of some roles, each with the masks and rules that apply to it."""
        return self._pages("/v1/access/operations", {"limit": limit, "agent": agent, "role": role, "q": q, "access": access})

    def list_agents(self, *, limit: int | None = None) -> AsyncGenerator[types.Agent]:
        """List the tenant's agents."""
        return self._pages("/v1/agents", {"limit": limit})

    def list_connectors(self, *, limit: int | None = None) -> AsyncGenerator[types.Connector]:
        """List the tenant's connectors, and whether each is on."""
        return self._pages("/v1/connectors", {"limit": limit})

    async def get_connector_health(self, name: str) -> types.ConnectorHealth:
        """Say how a connector's system has answered lately, and list its last errors."""
        return cast(types.ConnectorHealth, await self.request("GET", f"/v1/connectors/{segment(name)}/health"))

    async def disable_connector(self, name: str, *, reason: str | None = None, idempotency_key: str | None = None) -> types.Connector:
        """Turn a connector off at once, on every proxy."""
        return cast(types.Connector, await self.request("POST", f"/v1/connectors/{segment(name)}/disable", body=given({"reason": reason}), idempotency_key=idempotency_key))

    async def enable_connector(self, name: str, *, reason: str | None = None, idempotency_key: str | None = None) -> types.Connector:
        """Turn a connector on again."""
        return cast(types.Connector, await self.request("POST", f"/v1/connectors/{segment(name)}/enable", body=given({"reason": reason}), idempotency_key=idempotency_key))

    async def get_jwks(self, tenant: str) -> types.Jwks:
        """The public key of the JWTs that the tenant's connectors sign."""
        return cast(types.Jwks, await self.request("GET", f"/v1/tenants/{segment(tenant)}/jwks.json"))

    def list_audit(self, *, from_: str | None = None, to: str | None = None, subject: str | None = None, on_behalf_of: str | None = None, agent: str | None = None, operation: str | None = None, outcome: str | None = None, kind: str | None = None, business_id: str | None = None, session_id: str | None = None, run_id: str | None = None, cell_id: str | None = None, call_id: str | None = None, order: Literal["oldest", "newest"] | None = None, limit: int | None = None) -> AsyncGenerator[types.AuditRecord]:
        """Search the audit log; the search is itself recorded."""
        return self._pages("/v1/audit", {"from": from_, "to": to, "subject": subject, "onBehalfOf": on_behalf_of, "agent": agent, "operation": operation, "outcome": outcome, "kind": kind, "businessId": business_id, "sessionId": session_id, "runId": run_id, "cellId": cell_id, "callId": call_id, "order": order, "limit": limit})

    async def export_audit(self, *, from_: str | None = None, to: str | None = None, subject: str | None = None, on_behalf_of: str | None = None, agent: str | None = None, operation: str | None = None, outcome: str | None = None, kind: str | None = None, business_id: str | None = None, session_id: str | None = None, run_id: str | None = None, cell_id: str | None = None, call_id: str | None = None, format: Literal["csv", "jsonl"] | None = None) -> bytes:
        """Download every matching record, oldest first; the export is itself recorded."""
        return await self._send("GET", "/v1/audit/export", query={"from": from_, "to": to, "subject": subject, "onBehalfOf": on_behalf_of, "agent": agent, "operation": operation, "outcome": outcome, "kind": kind, "businessId": business_id, "sessionId": session_id, "runId": run_id, "cellId": cell_id, "callId": call_id, "format": format})

    async def verify_audit(self, *, records: int | None = None, head: str | None = None) -> types.Verification:
        """Recompute the tenant's hash chain, and compare it with a checkpoint if given one."""
        return cast(types.Verification, await self.request("GET", "/v1/audit/verify", query={"records": records, "head": head}))

    async def get_checkpoint(self) -> types.Checkpoint:
        """Sign the chain's length and last hash, to keep elsewhere."""
        return cast(types.Checkpoint, await self.request("GET", "/v1/audit/checkpoint"))

    def list_signing_keys(self, *, limit: int | None = None) -> AsyncGenerator[types.SigningKey]:
        """List the public keys that sign the tenant's checkpoints and receipts, the current one first."""
        return self._pages("/v1/audit/keys", {"limit": limit})

    async def get_audit_record(self, seq: str) -> types.AuditRecord:
        """Read one audit record with its whole payload."""
        return cast(types.AuditRecord, await self.request("GET", f"/v1/audit/{segment(seq)}"))

    def list_cell_calls(self, id: str, *, limit: int | None = None) -> AsyncGenerator[types.CallSummary]:
        """List a cell's calls with their timing and masked fields, but none of their data."""
        return self._pages(f"/v1/cells/{segment(id)}/calls", {"limit": limit})

    async def get_receipt(self, id: str) -> types.Receipt:
        """Export an ended run as a signed bundle that `bx replay` can run again."""
        return cast(types.Receipt, await self.request("GET", f"/v1/runs/{segment(id)}/receipt"))

    def list_record_story(self, businessId: str, *, limit: int | None = None, reads: bool | None = None) -> AsyncGenerator[types.StoryEvent]:
        """List a business record's reads, requests, decisions and writes, newest first."""
        return self._pages(f"/v1/records/{segment(businessId)}/story", {"limit": limit, "reads": reads})

    async def create_key(self, *, subject: str, label: str | None = None, roles: list[str], attributes: dict[str, str | float | Decimal | bool | list[str | int | Decimal | bool]] | None = None, expires_at: str | None = None, idempotency_key: str | None = None) -> types.Key:
        """Create an API key; its secret is shown once."""
        return cast(types.Key, await self.request("POST", "/v1/keys", body=given({"subject": subject, "label": label, "roles": roles, "attributes": attributes, "expiresAt": expires_at}), idempotency_key=idempotency_key))

    def list_keys(self, *, limit: int | None = None) -> AsyncGenerator[types.Key]:
        """List the tenant's keys."""
        return self._pages("/v1/keys", {"limit": limit})

    async def revoke_key(self, id: str) -> None:
        """Revoke a key for good, or shut a person out."""
        await self._send("DELETE", f"/v1/keys/{segment(id)}")

    async def reinstate_person(self, id: str, *, idempotency_key: str | None = None) -> types.Key:
        """Let a person who was shut out sign in again."""
        return cast(types.Key, await self.request("POST", f"/v1/keys/{segment(id)}/reinstate", idempotency_key=idempotency_key))

    async def get_me(self) -> types.Me:
        """Who is calling?."""
        return cast(types.Me, await self.request("GET", "/v1/me"))

    async def get_sign_in_methods(self) -> types.SignInMethods:
        """List the identity providers."""
        return cast(types.SignInMethods, await self.request("GET", "/v1/auth/methods"))

    async def sign_in_with_key(self, *, key: str) -> types.Me:
        """Sign a browser in with an API key."""
        return cast(types.Me, await self.request("POST", "/v1/auth/key", body=given({"key": key})))

    async def create_sign_in_link(self, *, idempotency_key: str | None = None) -> types.SignInLink:
        """Make a link that signs one browser in with the caller's key."""
        return cast(types.SignInLink, await self.request("POST", "/v1/auth/links", idempotency_key=idempotency_key))

    async def sign_out(self, *, idempotency_key: str | None = None) -> types.SignOut:
        """End this browser's sign-in."""
        return cast(types.SignOut, await self.request("POST", "/v1/auth/sign-out", idempotency_key=idempotency_key))

    def list_grants(self, *, limit: int | None = None, subject: str | None = None) -> AsyncGenerator[types.Grant]:
        """List the systems to which the caller has given their own grant."""
        return self._pages("/v1/grants", {"limit": limit, "subject": subject})

    async def revoke_grant(self, id: str) -> None:
        """Revoke a grant."""
        await self._send("DELETE", f"/v1/grants/{segment(id)}")

    async def save_script(self, *, name: str, description: str | None = None, run_id: str | None = None, cells: list[types.SaveScriptCell] | None = None, agent: str | None = None, parameters: list[types.SaveScriptParameter] | None = None, operations: list[str] | None = None, idempotency_key: str | None = None) -> types.Script:
        """Save a successful run, or some code, as the next version of a script."""
        return cast(types.Script, await self.request("POST", "/v1/scripts", body=given({"name": name, "description": description, "runId": run_id, "cells": cells, "agent": agent, "parameters": parameters, "operations": operations}), idempotency_key=idempotency_key))

    def list_scripts(self, *, limit: int | None = None) -> AsyncGenerator[types.ScriptSummary]:
        """List the latest version of each script that the caller may use or audit."""
        return self._pages("/v1/scripts", {"limit": limit})

    async def get_script(self, name: str, *, version: int | None = None) -> types.Script:
        """Read a script and its code."""
        return cast(types.Script, await self.request("GET", f"/v1/scripts/{segment(name)}", query={"version": version}))

    async def delete_script(self, name: str) -> None:
        """Delete all versions of a script."""
        await self._send("DELETE", f"/v1/scripts/{segment(name)}")

    def list_script_versions(self, name: str, *, limit: int | None = None) -> AsyncGenerator[types.ScriptSummary]:
        """List a script's versions, newest first."""
        return self._pages(f"/v1/scripts/{segment(name)}/versions", {"limit": limit})

    async def run_script(self, name: str, *, version: int | None = None, arguments: dict[str, Any] | None = None, session_id: str | None = None, on_behalf_of: str | None = None, dry_run: bool | None = None, metadata: dict[str, str | float | Decimal | bool] | None = None, wait: bool | None = None, idempotency_key: str | None = None) -> types.Run:
        """Run a script with the caller's rights, and no model."""
        return cast(types.Run, await self.request("POST", f"/v1/scripts/{segment(name)}/runs", body=given({"version": version, "arguments": arguments, "sessionId": session_id, "onBehalfOf": on_behalf_of, "dryRun": dry_run, "metadata": metadata}), query={"wait": wait}, idempotency_key=idempotency_key))

    async def create_schedule(self, *, cron: str, timezone: str, script: str | None = None, version: int | None = None, arguments: dict[str, Any] | None = None, agent: str | None = None, goal: str | None = None, answer_schema: dict[str, Any] | None = None, dry_run: bool | None = None, on_behalf_of: str | None = None, metadata: dict[str, str | float | Decimal | bool] | None = None, idempotency_key: str | None = None) -> types.Schedule:
        """Run a script or a goal by the clock, with the caller's rights."""
        return cast(types.Schedule, await self.request("POST", "/v1/schedules", body=given({"cron": cron, "timezone": timezone, "script": script, "version": version, "arguments": arguments, "agent": agent, "goal": goal, "answerSchema": answer_schema, "dryRun": dry_run, "onBehalfOf": on_behalf_of, "metadata": metadata}), idempotency_key=idempotency_key))

    def list_schedules(self, *, limit: int | None = None, metadata: dict[str, str] | None = None) -> AsyncGenerator[types.Schedule]:
        """List schedules, newest first."""
        return self._pages("/v1/schedules", {"limit": limit, "metadata": metadata})

    async def get_schedule(self, id: str) -> types.Schedule:
        """Read a schedule."""
        return cast(types.Schedule, await self.request("GET", f"/v1/schedules/{segment(id)}"))

    async def delete_schedule(self, id: str) -> None:
        """Delete a schedule and its history. Its runs stay."""
        await self._send("DELETE", f"/v1/schedules/{segment(id)}")

    def list_schedule_history(self, id: str, *, limit: int | None = None) -> AsyncGenerator[types.Tick]:
        """List what became of a schedule's ticks, newest first."""
        return self._pages(f"/v1/schedules/{segment(id)}/history", {"limit": limit})

    async def pause_schedule(self, id: str, *, idempotency_key: str | None = None) -> types.Schedule:
        """Stop a schedule from starting runs."""
        return cast(types.Schedule, await self.request("POST", f"/v1/schedules/{segment(id)}/pause", idempotency_key=idempotency_key))

    async def resume_schedule(self, id: str, *, idempotency_key: str | None = None) -> types.Schedule:
        """Go on from the next tick."""
        return cast(types.Schedule, await self.request("POST", f"/v1/schedules/{segment(id)}/resume", idempotency_key=idempotency_key))

    async def run_schedule(self, id: str, *, wait: bool | None = None, idempotency_key: str | None = None) -> types.Run:
        """Start a schedule's run now, with its owner's rights."""
        return cast(types.Run, await self.request("POST", f"/v1/schedules/{segment(id)}/run", query={"wait": wait}, idempotency_key=idempotency_key))

    async def erase_run(self, id: str, *, wait: bool | None = None, idempotency_key: str | None = None) -> types.Erasure:
        """Erase a run's content for good, and end its session and forks."""
        return cast(types.Erasure, await self.request("POST", f"/v1/runs/{segment(id)}/erase", query={"wait": wait}, idempotency_key=idempotency_key))

    async def get_overview(self, *, range: Literal["1h", "24h", "7d", "30d"] | None = None) -> types.Overview:
        """Count the tenant's runs, repairs, tokens and denials over time, and its queue now."""
        return cast(types.Overview, await self.request("GET", "/v1/overview", query={"range": range}))

    def list_workers(self, *, limit: int | None = None) -> AsyncGenerator[types.Worker]:
        """List the live workers, with their isolation."""
        return self._pages("/v1/workers", {"limit": limit})

    async def get_health(self) -> types.Health:
        """Is this process alive?."""
        return cast(types.Health, await self.request("GET", "/healthz"))

    async def get_readiness(self) -> types.Readiness:
        """Can cells run, and under which isolation? The same body comes with 503 if not."""
        return cast(types.Readiness, await self.request("GET", "/readyz"))

    async def get_metrics(self) -> bytes:
        """Prometheus metrics: totals, or by tenant where BX_METRICS_TOKEN is set and sent."""
        return await self._send("GET", "/metrics")


class Routes:
    create_run = blocking(AsyncRoutes.create_run)
    list_runs = iterating(AsyncRoutes.list_runs)
    get_run = blocking(AsyncRoutes.get_run)
    stream_run_events = iterating(AsyncRoutes.stream_run_events)
    cancel_run = blocking(AsyncRoutes.cancel_run)
    create_session = blocking(AsyncRoutes.create_session)
    list_sessions = iterating(AsyncRoutes.list_sessions)
    get_session = blocking(AsyncRoutes.get_session)
    end_session = blocking(AsyncRoutes.end_session)
    fork_session = blocking(AsyncRoutes.fork_session)
    create_cell = blocking(AsyncRoutes.create_cell)
    list_cells = iterating(AsyncRoutes.list_cells)
    get_cell = blocking(AsyncRoutes.get_cell)
    stream_cell_events = iterating(AsyncRoutes.stream_cell_events)
    cancel_cell = blocking(AsyncRoutes.cancel_cell)
    get_artifact = blocking(AsyncRoutes.get_artifact)
    put_file = blocking(AsyncRoutes.put_file)
    list_files = iterating(AsyncRoutes.list_files)
    undo_cell = blocking(AsyncRoutes.undo_cell)
    undo_run = blocking(AsyncRoutes.undo_run)
    list_approvals = iterating(AsyncRoutes.list_approvals)
    get_approval = blocking(AsyncRoutes.get_approval)
    decide = blocking(AsyncRoutes.decide)
    settle = blocking(AsyncRoutes.settle)
    list_requests = iterating(AsyncRoutes.list_requests)
    answer_request = blocking(AsyncRoutes.answer_request)
    list_catalog = iterating(AsyncRoutes.list_catalog)
    get_stubs = blocking(AsyncRoutes.get_stubs)
    get_catalog_entry = blocking(AsyncRoutes.get_catalog_entry)
    list_roles = iterating(AsyncRoutes.list_roles)
    get_access = blocking(AsyncRoutes.get_access)
    list_operation_access = iterating(AsyncRoutes.list_operation_access)
    list_agents = iterating(AsyncRoutes.list_agents)
    list_connectors = iterating(AsyncRoutes.list_connectors)
    get_connector_health = blocking(AsyncRoutes.get_connector_health)
    disable_connector = blocking(AsyncRoutes.disable_connector)
    enable_connector = blocking(AsyncRoutes.enable_connector)
    get_jwks = blocking(AsyncRoutes.get_jwks)
    list_audit = iterating(AsyncRoutes.list_audit)
    export_audit = blocking(AsyncRoutes.export_audit)
    verify_audit = blocking(AsyncRoutes.verify_audit)
    get_checkpoint = blocking(AsyncRoutes.get_checkpoint)
    list_signing_keys = iterating(AsyncRoutes.list_signing_keys)
    get_audit_record = blocking(AsyncRoutes.get_audit_record)
    list_cell_calls = iterating(AsyncRoutes.list_cell_calls)
    get_receipt = blocking(AsyncRoutes.get_receipt)
    list_record_story = iterating(AsyncRoutes.list_record_story)
    create_key = blocking(AsyncRoutes.create_key)
    list_keys = iterating(AsyncRoutes.list_keys)
    revoke_key = blocking(AsyncRoutes.revoke_key)
    reinstate_person = blocking(AsyncRoutes.reinstate_person)
    get_me = blocking(AsyncRoutes.get_me)
    get_sign_in_methods = blocking(AsyncRoutes.get_sign_in_methods)
    sign_in_with_key = blocking(AsyncRoutes.sign_in_with_key)
    create_sign_in_link = blocking(AsyncRoutes.create_sign_in_link)
    sign_out = blocking(AsyncRoutes.sign_out)
    list_grants = iterating(AsyncRoutes.list_grants)
    revoke_grant = blocking(AsyncRoutes.revoke_grant)
    save_script = blocking(AsyncRoutes.save_script)
    list_scripts = iterating(AsyncRoutes.list_scripts)
    get_script = blocking(AsyncRoutes.get_script)
    delete_script = blocking(AsyncRoutes.delete_script)
    list_script_versions = iterating(AsyncRoutes.list_script_versions)
    run_script = blocking(AsyncRoutes.run_script)
    create_schedule = blocking(AsyncRoutes.create_schedule)
    list_schedules = iterating(AsyncRoutes.list_schedules)
    get_schedule = blocking(AsyncRoutes.get_schedule)
    delete_schedule = blocking(AsyncRoutes.delete_schedule)
    list_schedule_history = iterating(AsyncRoutes.list_schedule_history)
    pause_schedule = blocking(AsyncRoutes.pause_schedule)
    resume_schedule = blocking(AsyncRoutes.resume_schedule)
    run_schedule = blocking(AsyncRoutes.run_schedule)
    erase_run = blocking(AsyncRoutes.erase_run)
    get_overview = blocking(AsyncRoutes.get_overview)
    list_workers = iterating(AsyncRoutes.list_workers)
    get_health = blocking(AsyncRoutes.get_health)
    get_readiness = blocking(AsyncRoutes.get_readiness)
    get_metrics = blocking(AsyncRoutes.get_metrics)
