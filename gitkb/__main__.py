from gitkb.cli.main import main

raise SystemExit(main())
