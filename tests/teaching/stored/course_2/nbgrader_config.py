from fsaes.teaching.grading.running import STEPS

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "fsaes"
c.Autograde.autograde_preprocessors = STEPS  # so that nbgrader autograde grades as fsaes does
c.OverwriteCells.add_missing_cells = True  # deleting a test does not get round it
c.LimitOutput.max_lines = 100


def seconds_allowed(cell):
    """Importing PyTorch can be slow. An answer that takes seconds is an endless loop."""
    marks = cell.metadata.get("nbgrader", {})
    if marks.get("grade_id") == "setup":
        return 120
    return 6 if marks.get("grade") else 15


c.Execute.timeout_func = seconds_allowed
