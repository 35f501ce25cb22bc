BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	duedate DATETIME, 
	course_id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name), 
	FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('08d569364fd04c63a0b06930cb126adb','07_beyond_neighbours',NULL,'fsaes');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('98bfb6e19cb740caa996eba92e8bb12e','kernel_regression_test','5482244e88084c0aa90019d2c39a256a','GradeCell');
INSERT INTO "base_cell" VALUES('d9f3fcf36a8640688ceb138a594122ca','after_marking_test','5482244e88084c0aa90019d2c39a256a','GradeCell');
INSERT INTO "base_cell" VALUES('1e1a4ed881514ebeb56f6e461f54ada3','herd_test','5482244e88084c0aa90019d2c39a256a','GradeCell');
INSERT INTO "base_cell" VALUES('65b5464676ae421882ac2448a5eccf45','score_class_test','5482244e88084c0aa90019d2c39a256a','GradeCell');
INSERT INTO "base_cell" VALUES('fe762edbe4a245d59ab78fef23688c81','whom_to_mark','5482244e88084c0aa90019d2c39a256a','GradeCell');
INSERT INTO "base_cell" VALUES('85c0005b2f534670b4e2d3e9c78b257d','kernel_regression','5482244e88084c0aa90019d2c39a256a','SolutionCell');
INSERT INTO "base_cell" VALUES('0cf9842ed9404f9d99d180de7a875e51','after_marking','5482244e88084c0aa90019d2c39a256a','SolutionCell');
INSERT INTO "base_cell" VALUES('aec582da6ef843df842e40500452864f','herd','5482244e88084c0aa90019d2c39a256a','SolutionCell');
INSERT INTO "base_cell" VALUES('86082520d646496ebf5a2e1c2e0d26f0','score_class','5482244e88084c0aa90019d2c39a256a','SolutionCell');
INSERT INTO "base_cell" VALUES('b2ac90c0f67c4b899e65c6c113df6de0','whom_to_mark','5482244e88084c0aa90019d2c39a256a','SolutionCell');
CREATE TABLE comment (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_comment TEXT, 
	manual_comment TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('35439a91411c425f935da366444add04','155d9faea6564e8d879a9f4cf2fda73f','85c0005b2f534670b4e2d3e9c78b257d',NULL,NULL);
INSERT INTO "comment" VALUES('e1ccad7436ed4846a281490a607c3c89','155d9faea6564e8d879a9f4cf2fda73f','0cf9842ed9404f9d99d180de7a875e51',NULL,NULL);
INSERT INTO "comment" VALUES('65c436316a6a46d8a1d4aeddea1f7133','155d9faea6564e8d879a9f4cf2fda73f','aec582da6ef843df842e40500452864f',NULL,NULL);
INSERT INTO "comment" VALUES('cbfe92c7097342e094df09df2fc80b96','155d9faea6564e8d879a9f4cf2fda73f','86082520d646496ebf5a2e1c2e0d26f0',NULL,NULL);
INSERT INTO "comment" VALUES('0a5a9b15952c44fe9f08583a730fc390','155d9faea6564e8d879a9f4cf2fda73f','b2ac90c0f67c4b899e65c6c113df6de0',NULL,'Say which scorer.');
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('fsaes');
INSERT INTO "course" VALUES('default_course');
CREATE TABLE grade (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_score FLOAT, 
	manual_score FLOAT, 
	extra_credit FLOAT, 
	needs_manual_grade BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('a16c9e4157634a9ea751bb4ff0855756','155d9faea6564e8d879a9f4cf2fda73f','98bfb6e19cb740caa996eba92e8bb12e',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('824fbe8e47cc4be2b2e5f131c9c63347','155d9faea6564e8d879a9f4cf2fda73f','d9f3fcf36a8640688ceb138a594122ca',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('a9f8c5613a134208a3279e84bdcba89e','155d9faea6564e8d879a9f4cf2fda73f','1e1a4ed881514ebeb56f6e461f54ada3',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('ff3b81406cf74a7c82325350c4be8608','155d9faea6564e8d879a9f4cf2fda73f','65b5464676ae421882ac2448a5eccf45',5.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('37a7b95406ee494cbf65ad2f4ddf098d','155d9faea6564e8d879a9f4cf2fda73f','fe762edbe4a245d59ab78fef23688c81',NULL,1.0,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('98bfb6e19cb740caa996eba92e8bb12e',2.0,'code');
INSERT INTO "grade_cells" VALUES('d9f3fcf36a8640688ceb138a594122ca',2.0,'code');
INSERT INTO "grade_cells" VALUES('1e1a4ed881514ebeb56f6e461f54ada3',3.0,'code');
INSERT INTO "grade_cells" VALUES('65b5464676ae421882ac2448a5eccf45',5.0,'code');
INSERT INTO "grade_cells" VALUES('fe762edbe4a245d59ab78fef23688c81',2.0,'markdown');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('5482244e88084c0aa90019d2c39a256a','07_beyond_neighbours','08d569364fd04c63a0b06930cb126adb','{"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('85c0005b2f534670b4e2d3e9c78b257d');
INSERT INTO "solution_cells" VALUES('0cf9842ed9404f9d99d180de7a875e51');
INSERT INTO "solution_cells" VALUES('aec582da6ef843df842e40500452864f');
INSERT INTO "solution_cells" VALUES('86082520d646496ebf5a2e1c2e0d26f0');
INSERT INTO "solution_cells" VALUES('b2ac90c0f67c4b899e65c6c113df6de0');
CREATE TABLE source_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	locked BOOLEAN NOT NULL, 
	source TEXT, 
	checksum VARCHAR(128), 
	notebook_id VARCHAR(32), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "source_cell" VALUES('b171ce9e7f5740dcac5531240a1a663e','setup','code',1,'import numpy as np
from fsaes.course import check, matches, solution, toys','8bbcc66ca781112e94aa0f39477c497a','5482244e88084c0aa90019d2c39a256a');
INSERT INTO "source_cell" VALUES('a6c8fed7eea34ae3b0870d362720c797','kernel_regression','code',0,'def kernel_regression(among_marked, to_marked, marks, noise):
    """Return one estimate for each new answer. among_marked is K, and to_marked has rows k(x)."""
    # YOUR CODE HERE
    raise NotImplementedError()','0f1f8ffbc469394586d6394eaa8533dd','5482244e88084c0aa90019d2c39a256a');
INSERT INTO "source_cell" VALUES('9e56ff65ec9a4787840c2049a678ddb8','kernel_regression_test','code',1,'check(
    kernel_regression,
    *(np.eye(2), np.array([[0.1, 0.6]]), np.array([1.0, 5]), 1),
    expect=[3.5],
    mistakes={
        "Solve for each mark''s gap from the average, not for the mark.": [4.55],
        "Add the noise, and only on the diagonal: noise * np.eye(n).": [4],
        "Add the average back at the end.": [0.5],
    },
    also={
        "Add the noise only on the diagonal: noise * np.eye(n).": (
            *(np.eye(3), toys.numbers(2, 3), np.array([1.0, 2, 6]), 0.5),
        ),
        "Marked answers resemble each other too. Solve with all of K, not only its diagonal.": (
            *(toys.kernel(4), toys.numbers(3, 4), np.array([2.0, 5, 1, 1]), 0.3),
        ),
    },
)
### BEGIN HIDDEN TESTS
from fsaes.course import own_work
kernel_regression = own_work(kernel_regression)
given = np.array([[1, 1, 0], [1, 1, 0], [0, 0, 1]])
assert matches(kernel_regression(given, given[1:], np.array([3.0, 3, 0]), 2), [2.5, 4 / 3])
### END HIDDEN TESTS','3b551b2c6b3b77eff1e493e9a36b89f1','5482244e88084c0aa90019d2c39a256a');
INSERT INTO "source_cell" VALUES('c42e5b31decf4566908c220a01b714da','after_marking','code',0,'def after_marking(kernel, p, noise):
    """Return the kernel that is left once answer p has a mark."""
    # YOUR CODE HERE
    raise NotImplementedError()','dbbc38e5619364b047b96e2ae25c3805','5482244e88084c0aa90019d2c39a256a');
INSERT INTO "source_cell" VALUES('513f0712bea0404183341f5f7e67771c','after_marking_test','code',1,'check(
    after_marking,
    *(np.array([[1, 0.8], [0.8, 1]]), 0, 1),
    expect=[[0.5, 0.4], [0.4, 0.68]],
    mistakes={
        "A mark is noisy, so it leaves some doubt. Add the noise in the denominator.": [
            [0, 0],
            [0, 0.36],
        ],
        "Use the outer product, which has an entry for each pair.": [[0.5, 0.48], [0.3, 0.68]],
    },
    also={
        "p can be any answer, and its variance and the noise need not be 1.": (
            toys.kernel(4),
            2,
            0.3,
        ),
    },
)
### BEGIN HIDDEN TESTS
from fsaes.course import own_work
after_marking = own_work(after_marking)
found = after_marking(np.array([[2.0, 1, 0], [1, 3, -2], [0, -2, 4]]), 1, 1)
assert matches(found, [[1.75, 0.25, 0.5], [0.25, 0.75, -0.5], [0.5, -0.5, 3]])
### END HIDDEN TESTS','7ca2b43e1e00cc38833c83592050e1bd','5482244e88084c0aa90019d2c39a256a');
INSERT INTO "source_cell" VALUES('2f990e1ba9b5402ebfd191f6efab5d10','herd','code',0,'def herd(close, n):
    """Return the positions of n different answers, in the order taken. Ties go to the first."""
    # YOUR CODE HERE
    raise NotImplementedError()','4bb7ecfc78cf41328bfda3e85790d9c6','5482244e88084c0aa90019d2c39a256a');
INSERT INTO "source_cell" VALUES('c926b37359c94517821773fa9f24ab40','herd_test','code',1,'group = np.array([0, 0, 0, 0, 0, 1, 1])
check(
    herd,
    *(1.0 * (group[:, None] == group), 4),
    expect=[0, 5, 1, 2],
    mistakes={
        "Divide the sum by one more than the number taken.": [0, 5, 1, 6],
        "An answer was picked twice. Rule out those taken.": [0, 5, 0, 0],
        "Subtract the closeness to those taken.": [0, 1, 2, 3],
    },
    also={
        "Take the mean over the class, and the sum over those taken, divided by t + 1.": (
            *(np.exp(-((toys.numbers(30, 1) - toys.numbers(30, 1).T) ** 2)), 12),
        ),
    },
)
### BEGIN HIDDEN TESTS
from fsaes.course import own_work
herd = own_work(herd)
group = np.array([2, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0])
assert matches(herd(1.0 * (group[:, None] == group), 6), [1, 9, 2, 3, 10, 4])
### END HIDDEN TESTS','f7124fb00f73fad00ba5e9bb38d40c3a','5482244e88084c0aa90019d2c39a256a');
INSERT INTO "source_cell" VALUES('f5bd4a168a064db983a52a0bb8d75740','score_class','code',0,'def score_class(kernel, teacher, n, scale, herd, kernel_regression):
    """Return a score for every answer, after asking the teacher for n marks."""
    # YOUR CODE HERE
    raise NotImplementedError()','048d533c109dfd925d8e4c26fdcee2fc','5482244e88084c0aa90019d2c39a256a');
INSERT INTO "source_cell" VALUES('2a0a7f3b1bbb46a18e143a5e0ab9b555','score_class_test','code',1,'def asked_of(score_class):
    asked = []
    score_class(toys.kernel(25), lambda at: asked.append(at) or at % 4, 9, np.arange(4), *parts)
    return sorted(asked)


parts, sides = (solution("herd"), solution("kernel_regression")), np.array([-1, -1, -1, 1, 1, 1.0])
fine, low_rank = np.arange(0, 9, 0.01), toys.numbers(12, 2) @ toys.numbers(12, 2).T
check(
    score_class,
    *(np.outer(sides, sides), lambda at: 3 + 2 * sides[at], 2, np.arange(1, 5.1, 0.25), *parts),
    expect=[1, 1, 1, 5, 5, 5],
    mistakes={
        "Stretch the estimates before you snap them.": [1, 1.25, 1.25, 5, 4.75, 4.75],
        "Return a score for the picked answers too.": [1, 1, 5, 5],
    },
    also={
        "Herd by step 1''s closeness, and ask the teacher once about each pick.": asked_of,
        "Steps 3 to 5. The estimates'' mean and std are the unmarked answers'' alone.": (
            *(low_rank, lambda at: 4 + low_rank[0, at] + at % 2, 5, fine, *parts),
        ),
        "The factor is at most 2.5.": (
            toys.kernel(9) + 9 * np.eye(9),
            lambda at: at,
            4,
            fine,
            *parts,
        ),
        "Marks that lie close together need stretching too.": (
            *(low_rank, lambda at: 4 + at / 20, 4, fine, *parts),
        ),
        "Snap to the scale, which need not be even, or hold only whole numbers.": (
            *(low_rank, lambda at: [0, 1, 6][at % 3], 6, np.array([0, 1, 2.5, 6]), *parts),
        ),
        "If the marks are all equal, so are the scores. Don''t divide 0 by 0.": (
            *(low_rank, lambda at: 2, 3, np.arange(4), *parts),
        ),
    },
)
### BEGIN HIDDEN TESTS
from fsaes.course import own_work
score_class = own_work(score_class)
given, seen = toys.numbers(8, 3, seed=4) @ toys.numbers(8, 3, seed=4).T, {}


def picks(close, n):
    seen["closeness"] = close[0, 1]
    return [1, 2, 5]


def guess(among, to_marked, marks, noise):
    seen["regression"] = [among[0, 2], to_marked[1, 2], marks[2], noise]
    return np.array([0.6, 2.4, 3, 4.2, 4.8])


found = score_class(given, [0, 2, 2, 0, 0, 5].__getitem__, 3, np.arange(0, 6.5, 0.5), picks, guess)
### PART 1: picking
assert matches(seen["closeness"], 0.4843)
### PART 1: estimating
assert matches(seen["regression"], [given[1, 5], given[3, 5], 5, 0.3])
### PART 2: stretching, snapping, and keeping the teacher''s marks
assert matches(found, [0.5, 2, 2, 2.5, 3, 5, 4, 4.5])
### END HIDDEN TESTS','7182bc8cbb84df023ab9ae5b6288651f','5482244e88084c0aa90019d2c39a256a');
INSERT INTO "source_cell" VALUES('2f62992f0d2042a18ad1c90f70312632','whom_to_mark','markdown',0,'YOUR ANSWER HERE','948123db0adf3ab06bf651c5157a6dc1','5482244e88084c0aa90019d2c39a256a');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('oneann_101',NULL,NULL,NULL,NULL);
CREATE TABLE submitted_assignment (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	student_id VARCHAR(128), 
	timestamp DATETIME, 
	extension DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (assignment_id, student_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id), 
	FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('64179ed27bd242198c946f90f78e90b7','08d569364fd04c63a0b06930cb126adb','oneann_101',NULL,NULL);
CREATE TABLE submitted_notebook (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	notebook_id VARCHAR(32), 
	flagged BOOLEAN, 
	late_submission_penalty FLOAT, 
	PRIMARY KEY (id), 
	UNIQUE (notebook_id, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('155d9faea6564e8d879a9f4cf2fda73f','64179ed27bd242198c946f90f78e90b7','5482244e88084c0aa90019d2c39a256a',0,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
COMMIT;
