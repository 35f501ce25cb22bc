"""What authors and instructors run: build, run and copy the lessons, assign them, and grade."""
