"""Installing the service again on macOS, against a stand-in for `launchctl`."""

import sys

import pytest
from panel_kit import Panel


@pytest.mark.parametrize(("refusals", "outcome"), [(6, (0, "ok")), (99, (3, "service_failed"))])
def test_installing_waits_for_launchd_to_release_the_label_but_not_for_ever(github, pr, monkeypatch, refusals, outcome):
    panel = Panel(github, pr)
    program = panel.folder / "launchctl"
    program.write_text(f'#!/bin/sh\necho "$1" >> "$0.calls"\n[ "$(grep -c bootstrap "$0.calls")" -gt {refusals} ]\n')
    program.chmod(0o755)
    panel.user.env["PATH"] = f"{panel.folder}:{panel.user.env['PATH']}"
    monkeypatch.setattr(sys, "platform", "darwin")

    assert panel("service", "install").outcome == outcome
    assert panel("service", "status").json["installed"] == (outcome == (0, "ok"))
