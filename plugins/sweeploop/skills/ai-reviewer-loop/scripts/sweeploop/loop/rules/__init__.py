"""The rules that choose the next step, one topic a module. `loop/steps.py` puts them in order.

A rule takes a session, and returns a step if it has one to ask for. It changes nothing.
"""
