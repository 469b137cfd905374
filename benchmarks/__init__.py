"""Measurements. Run each package here with `python -m` from the project's root."""
