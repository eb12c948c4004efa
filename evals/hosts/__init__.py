"""Trials of sweeploop in the real agent hosts. See docs/hosts.md."""
