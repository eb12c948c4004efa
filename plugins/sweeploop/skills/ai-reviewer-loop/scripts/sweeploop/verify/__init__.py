"""Verification: the repository's own checks, which tree passed them, and whether the tests were weakened."""
