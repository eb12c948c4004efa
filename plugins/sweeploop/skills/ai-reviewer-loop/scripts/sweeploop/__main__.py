from sweeploop import main

raise SystemExit(main())
