"""A seeded simulation of whole loops under faults. `evals/faults.py` runs it."""
