"""Rereading a fix before it is pushed: the brief for a fresh reader, and the notes that code can make."""
