"""Start Jigsight from a checkout; the installed `jigsight` command does the same."""

from app.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
