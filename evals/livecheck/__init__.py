"""The live check: the stand-in's assumptions, put to a real GitHub. See docs/live-check.md."""
