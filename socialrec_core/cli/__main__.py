from socialrec_core.cli import main

raise SystemExit(main())
