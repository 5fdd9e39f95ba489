"""Start Foldwise from a clone, setting it up the first time. Also the frozen app's entry."""

import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    root = Path(__file__).resolve().parent
    if (
        not getattr(sys, "frozen", False)
        and Path(sys.prefix).resolve() != (root / ".venv").resolve()
    ):
        bootstrap = runpy.run_path(str(root / "packaging" / "bootstrap.py"))
        bootstrap["hand_over"]("python", [str(root / "main.py"), *sys.argv[1:]], ["cluster"])

    from foldwise_gui.launch import main

    sys.exit(main())
