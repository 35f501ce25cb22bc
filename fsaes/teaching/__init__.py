"""For instructors: assignments from the lessons' exercises, and their grading with nbgrader."""
