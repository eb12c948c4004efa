"""Clusters findings, and finds the instances of each defect that nobody flagged. docs/sweep.md has the method.

    clusters = cluster(findings, root)
    sweeps = sweep(clusters, root, changed_files).sweeps

Findings, clusters and sweeps are the plain JSON that the commands read and print.
"""

from sweeploop.sweep.clusters import cluster
from sweeploop.sweep.siblings import sweep

__all__ = ["cluster", "sweep"]
