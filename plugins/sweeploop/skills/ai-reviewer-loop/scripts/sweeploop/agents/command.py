"""Any program: the brief on stdin, JSON on stdout. We cannot sandbox it, so it is told what is expected of it."""

from __future__ import annotations

import json

from sweeploop import files
from sweeploop.agents import schemas
from sweeploop.agents.agent import BadOutput, Reply, cannot_resume
from sweeploop.agents.call import Call


def ask(call: Call) -> Reply:
    if call.resume:
        raise cannot_resume(call.agent.name)
    schema = call.scratch / "schema.json"
    files.write_text(schema, json.dumps(call.schema))
    told = {"SWEEPLOOP_SCHEMA": str(schema), "SWEEPLOOP_ACCESS": call.access, "SWEEPLOOP_MODEL": call.agent.model or ""}
    done = call.run(call.agent.arguments(), told)
    printed = done.out.decode("utf-8-sig", errors="replace")
    call.note(printed)
    if done.code:
        said = call.redact(done.err or printed).strip()[-400:]
        raise call.failure(f"it ended with status {done.code}: {said}".removesuffix(": "))
    data = schemas.find_object(printed)
    if data is None:
        raise BadOutput(call.agent.name, "it printed no JSON object")
    return Reply(data, model=call.agent.model)
