"""`python -m paleopace` is the `paleopace` command."""

from paleopace.cli.main import run

if __name__ == "__main__":
    raise SystemExit(run())
