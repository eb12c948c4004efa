"""The ways in which a change can weaken the checks. `weakened.find` puts them together."""
