"""From a sheet to a frozen `Quiz`. Start with quiz.py; docs/files.md has the rules."""
