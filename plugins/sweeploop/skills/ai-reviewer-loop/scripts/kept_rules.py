#!/usr/bin/env python3
from sweeploop import main

raise SystemExit(main("kept_rules"))
