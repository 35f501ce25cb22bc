"""What is done with a quiz: its marks, scores, flags and totals. Start with session.py."""
