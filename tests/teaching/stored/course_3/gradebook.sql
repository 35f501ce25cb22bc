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
INSERT INTO "assignment" VALUES('9b478039f6184b50ba91c4fe035d311e','02_agreement_and_baselines',NULL,'fsaes');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('49ec452329a8468b8d3f4b420443e86a','confusion_matrix_test','463b525e166446bdac4222a4537e2480','GradeCell');
INSERT INTO "base_cell" VALUES('8163c71b999d48aeb4441c33a8d2c058','macro_f1_test','463b525e166446bdac4222a4537e2480','GradeCell');
INSERT INTO "base_cell" VALUES('0d0a4360f56d4c92814c1b0b5daf768c','qwk_test','463b525e166446bdac4222a4537e2480','GradeCell');
INSERT INTO "base_cell" VALUES('011a8eb87e654d39ab13486326ef2b4d','paired_gain_test','463b525e166446bdac4222a4537e2480','GradeCell');
INSERT INTO "base_cell" VALUES('8fa67c43b6754901ae845599f3961d9e','same_accuracy','463b525e166446bdac4222a4537e2480','GradeCell');
INSERT INTO "base_cell" VALUES('b38298978d7f4a47bb0d6f536e1d4129','confusion_matrix','463b525e166446bdac4222a4537e2480','SolutionCell');
INSERT INTO "base_cell" VALUES('54f0ea771fdf4023b8ea219041d8b4ef','macro_f1','463b525e166446bdac4222a4537e2480','SolutionCell');
INSERT INTO "base_cell" VALUES('9620fd3047a04af387e1c1293a4b3a3f','qwk','463b525e166446bdac4222a4537e2480','SolutionCell');
INSERT INTO "base_cell" VALUES('a216c70c2e394d4c9b7d0b576db7c483','paired_gain','463b525e166446bdac4222a4537e2480','SolutionCell');
INSERT INTO "base_cell" VALUES('c4078bf263d8491bbcf66b194a5b7055','same_accuracy','463b525e166446bdac4222a4537e2480','SolutionCell');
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
INSERT INTO "comment" VALUES('6e8f041a3ca7472da269435a669797a1','e3939b2f79df4013826eb911bae42ee7','b38298978d7f4a47bb0d6f536e1d4129',NULL,NULL);
INSERT INTO "comment" VALUES('d0b5ce9cf305461f8705a88388996204','e3939b2f79df4013826eb911bae42ee7','54f0ea771fdf4023b8ea219041d8b4ef',NULL,NULL);
INSERT INTO "comment" VALUES('06d8a358249d4b5fbc8062a9c41f2988','e3939b2f79df4013826eb911bae42ee7','9620fd3047a04af387e1c1293a4b3a3f',NULL,NULL);
INSERT INTO "comment" VALUES('bff9ac980fdc40e7a4a2bd2427ea5626','e3939b2f79df4013826eb911bae42ee7','a216c70c2e394d4c9b7d0b576db7c483',NULL,NULL);
INSERT INTO "comment" VALUES('c96901aa2cb1459392bf78e763303a7c','e3939b2f79df4013826eb911bae42ee7','c4078bf263d8491bbcf66b194a5b7055','No response.',NULL);
INSERT INTO "comment" VALUES('c4980a91fcac479e93040443e05e073d','eef401b70d4947919c31c8a7c742d217','b38298978d7f4a47bb0d6f536e1d4129',NULL,NULL);
INSERT INTO "comment" VALUES('6daad48714f14d73a57c49e4016c6d0e','eef401b70d4947919c31c8a7c742d217','54f0ea771fdf4023b8ea219041d8b4ef',NULL,NULL);
INSERT INTO "comment" VALUES('20c0cf72b95a496ea9f8f647b6dc00df','eef401b70d4947919c31c8a7c742d217','9620fd3047a04af387e1c1293a4b3a3f',NULL,NULL);
INSERT INTO "comment" VALUES('6c465924201b49edbc062bb14d22069f','eef401b70d4947919c31c8a7c742d217','a216c70c2e394d4c9b7d0b576db7c483',NULL,NULL);
INSERT INTO "comment" VALUES('79bd9c7745ba4a50ace3a7c67ba5828e','eef401b70d4947919c31c8a7c742d217','c4078bf263d8491bbcf66b194a5b7055',NULL,'Say which scorer.');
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
INSERT INTO "grade" VALUES('5a5d0326103146f09e71eb97f921f962','e3939b2f79df4013826eb911bae42ee7','49ec452329a8468b8d3f4b420443e86a',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('8373f95bb911462e88535efebafa58c2','e3939b2f79df4013826eb911bae42ee7','8163c71b999d48aeb4441c33a8d2c058',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('96294f0d6c5d445eac0042657cff3eff','e3939b2f79df4013826eb911bae42ee7','0d0a4360f56d4c92814c1b0b5daf768c',0.0,1.5,NULL,0);
INSERT INTO "grade" VALUES('bc58c8415aea47d3a329e87f0cead887','e3939b2f79df4013826eb911bae42ee7','011a8eb87e654d39ab13486326ef2b4d',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('9d82fa5975cb4c5fb5483cdffccc1aff','e3939b2f79df4013826eb911bae42ee7','8fa67c43b6754901ae845599f3961d9e',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('7f82f2bad1b64046ad7d183bc65beee8','eef401b70d4947919c31c8a7c742d217','49ec452329a8468b8d3f4b420443e86a',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('f54f4d295ca54d80910d0215a95cf82c','eef401b70d4947919c31c8a7c742d217','8163c71b999d48aeb4441c33a8d2c058',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('86ed2cc21c5e4d9fa7e2f7b0860c0ac6','eef401b70d4947919c31c8a7c742d217','0d0a4360f56d4c92814c1b0b5daf768c',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('bb405cdc1ea94f48b3553e7b7d00283e','eef401b70d4947919c31c8a7c742d217','011a8eb87e654d39ab13486326ef2b4d',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('0a1fb6ffc6f34b208993be57880a3212','eef401b70d4947919c31c8a7c742d217','8fa67c43b6754901ae845599f3961d9e',NULL,1.0,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('49ec452329a8468b8d3f4b420443e86a',1.0,'code');
INSERT INTO "grade_cells" VALUES('8163c71b999d48aeb4441c33a8d2c058',1.0,'code');
INSERT INTO "grade_cells" VALUES('0d0a4360f56d4c92814c1b0b5daf768c',3.0,'code');
INSERT INTO "grade_cells" VALUES('011a8eb87e654d39ab13486326ef2b4d',2.0,'code');
INSERT INTO "grade_cells" VALUES('8fa67c43b6754901ae845599f3961d9e',2.0,'markdown');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('463b525e166446bdac4222a4537e2480','02_agreement_and_baselines','9b478039f6184b50ba91c4fe035d311e','{"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('b38298978d7f4a47bb0d6f536e1d4129');
INSERT INTO "solution_cells" VALUES('54f0ea771fdf4023b8ea219041d8b4ef');
INSERT INTO "solution_cells" VALUES('9620fd3047a04af387e1c1293a4b3a3f');
INSERT INTO "solution_cells" VALUES('a216c70c2e394d4c9b7d0b576db7c483');
INSERT INTO "solution_cells" VALUES('c4078bf263d8491bbcf66b194a5b7055');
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
INSERT INTO "source_cell" VALUES('2a2cef428ef74c9c9a56c037bc2e2113','setup','code',1,'import numpy as np
from fsaes.course import agrees, check, matches, toys','abe08d7619d706681c60fe99072d70fc','463b525e166446bdac4222a4537e2480');
INSERT INTO "source_cell" VALUES('519bba7ead8743289c63ff12b6030731','confusion_matrix','code',0,'def confusion_matrix(human, machine, scale):
    """Return the counts, with the human''s marks as rows. scale is a list of the scores."""
    # YOUR CODE HERE
    raise NotImplementedError()','8d6c7a18bcaeaf77daaaf43ae1f72e74','463b525e166446bdac4222a4537e2480');
INSERT INTO "source_cell" VALUES('de0b3a5bd8be474b86e6ab5824a13cd4','confusion_matrix_test','code',1,'check(
    confusion_matrix,
    [1, 2, 4, 4],
    [2, 1, 4, 2],
    [1, 2, 4],
    expect=[[0, 1, 0], [1, 0, 0], [0, 1, 1]],
    mistakes={
        "It is transposed. The human''s marks are the rows.": [[0, 1, 0], [1, 0, 1], [0, 0, 1]]
    },
    also={
        "A pair can occur twice. Add 1 to its cell each time.": ([1, 1, 2], [1, 1, 2], [1, 2]),
        "A mark''s row is its place in the scale, and every score of the scale has one.": (
            *([0.5, 8, 8, 0.5, 8], [8, 8, 0.5, 8, 8], [0, 0.5, 3, 8]),
        ),
    },
)
### BEGIN HIDDEN TESTS
import functools
agrees = functools.partial(agrees, seed=100302872855549200)
from fsaes.course import own_work
confusion_matrix = own_work(confusion_matrix)
assert matches(confusion_matrix([0, 0, 5], [5, 5, 5], [0, 5]), [[0, 2], [0, 1]])
assert agrees(
    confusion_matrix, lambda f, rng: f(*rng.choice([1, 2, 4], (2, 9)).tolist(), [1, 2, 4])
)
### END HIDDEN TESTS','7c12f18c845e624bb4facad7714c1209','463b525e166446bdac4222a4537e2480');
INSERT INTO "source_cell" VALUES('2f00ad55f7cd4135b034af832a55cf38','macro_f1','code',0,'def macro_f1(counts):
    """Return the mean F1 of the scores in a confusion matrix."""
    # YOUR CODE HERE
    raise NotImplementedError()','e61841f1e6576e4385c1fc0bd1ebdb56','463b525e166446bdac4222a4537e2480');
INSERT INTO "source_cell" VALUES('368d980199164e9b99c89ba9a80b39ae','macro_f1_test','code',1,'check(
    macro_f1,
    np.array([[0, 1, 0], [1, 0, 0], [0, 1, 1]]),
    expect=0.222,
    mistakes={
        "That is accuracy. Work out each score''s F1 first, then take the mean.": 0.25,
        "The factor of 2 is missing.": 0.111,
        "That is mean recall. Use the column totals too.": 0.167,
    },
    also={
        "A score that the machine never gives has an F1 of 0.": (np.array([[0, 3], [0, 6]]),),
        "There can be any number of scores.": (np.arange(16.0).reshape(4, 4) % 7,),
    },
)
### BEGIN HIDDEN TESTS
import functools
agrees = functools.partial(agrees, seed=315508489272706821)
from fsaes.course import own_work
macro_f1 = own_work(macro_f1)
assert matches(macro_f1(np.array([[8, 0], [2, 0]])), 4 / 9) and matches(macro_f1(np.eye(4)), 1)
assert agrees(macro_f1, lambda f, rng: f(rng.integers(1, 9, (4, 4))))
### END HIDDEN TESTS','96915cacf1c610d6343b909126857da6','463b525e166446bdac4222a4537e2480');
INSERT INTO "source_cell" VALUES('bdd313c23e694cd39b9526c3775cbcef','qwk','code',0,'def qwk(counts, scale):
    """Return the QWK of a confusion matrix whose rows and columns stand for the scores in scale."""
    # YOUR CODE HERE
    raise NotImplementedError()','ef53c43a44a10bb32b8abec25c22651f','463b525e166446bdac4222a4537e2480');
INSERT INTO "source_cell" VALUES('73eb36deaa654a20a7d3f594fdb07410','qwk_test','code',1,'check(
    qwk,
    np.array([[0, 1, 0], [1, 0, 0], [0, 1, 1]]),
    np.array([1, 2, 4]),
    expect=0.52,
    mistakes={
        "You measured between positions. Use the scores themselves: 4 is two points from 2.": 0.4,
        "That is the share of chance''s cost that remains. Subtract it from 1.": 0.48,
        "E must add up to the number of essays, as O does. Divide it by n.": 0.88,
        "That is linear kappa. Square the distances.": 0.273,
    },
    also={
        "Take n from the matrix. It is not always 4.": (np.array([[2, 1], [1, 2]]), np.arange(2)),
        "Worse than chance is below 0.": (np.array([[1, 4], [5, 0]]), np.array([2, 7])),
        "E needs the row totals and the column totals, and the scores need not be whole.": (
            *(np.arange(16).reshape(4, 4) % 7, np.array([1, 1.5, 2, 6])),
        ),
    },
)
### BEGIN HIDDEN TESTS
import functools
agrees = functools.partial(agrees, seed=1032513312283154873)
from fsaes.course import own_work
qwk = own_work(qwk)
assert matches(qwk(np.array([[0, 3], [3, 0]]), np.array([0, 1])), -1)
assert matches(qwk(np.array([[3, 1, 0], [0, 2, 1], [0, 0, 1]]), np.array([0, 0.5, 3])), 217 / 321)
assert agrees(qwk, lambda f, rng: f(rng.integers(1, 9, (3, 3)), np.sort(rng.uniform(0, 5, 3))))
### END HIDDEN TESTS','cc92a24b8efde6bf5d8ba64a41c4a5da','463b525e166446bdac4222a4537e2480');
INSERT INTO "source_cell" VALUES('a29605e98c094d3dbb793e2126330695','paired_gain','code',0,'def paired_gain(ours, baseline):
    """Return the mean of ours minus baseline over the same draws, and its standard error."""
    # YOUR CODE HERE
    raise NotImplementedError()','4cc043dfd251acd84f31159e29ae094d','463b525e166446bdac4222a4537e2480');
INSERT INTO "source_cell" VALUES('3066ad4ef47c4b5088e452b19231ca79','paired_gain_test','code',1,'check(
    paired_gain,
    np.array([0.3, 0.7, 0.5]),
    np.array([0.2, 0.5, 0.2]),
    expect=[0.2, 0.058],
    mistakes={
        "That is the spread of single draws. Divide by the root of their number.": [0.2, 0.1],
        "Use the sample standard deviation, with ddof=1.": [0.2, 0.047],
        "You treated the draws as unrelated. Subtract draw by draw first.": [0.2, 0.153],
    },
    also={
        "Two draws can have the same gain.": (np.array([3.0, 3, 4, 3]), np.array([1.0, 1, 0, 1])),
        "There can be any number of draws, and a loss is a negative gain.": (
            *(toys.numbers(7), 2 + toys.numbers(7, seed=1)),
        ),
    },
)
### BEGIN HIDDEN TESTS
import functools
agrees = functools.partial(agrees, seed=665662637192589622)
from fsaes.course import own_work
paired_gain = own_work(paired_gain)
assert matches(paired_gain(np.array([1.0, 2.0]), np.array([2.0, 5.0])), [-2, 1])
assert agrees(paired_gain, lambda f, rng: f(*rng.random((2, 6))))
### END HIDDEN TESTS','1672ffb3cb4bacda456ea628ecbee6f3','463b525e166446bdac4222a4537e2480');
INSERT INTO "source_cell" VALUES('0aad21fcb99d47428ec437f156797958','same_accuracy','markdown',0,'YOUR ANSWER HERE','de729ca37457c8a0c596514974ce8170','463b525e166446bdac4222a4537e2480');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('twoben_102',NULL,NULL,NULL,NULL);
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
INSERT INTO "submitted_assignment" VALUES('ad939dda26204135a9d3efa7c9ebc8ac','9b478039f6184b50ba91c4fe035d311e','twoben_102',NULL,NULL);
INSERT INTO "submitted_assignment" VALUES('50c7abfca4584d29baebef0d9b74197a','9b478039f6184b50ba91c4fe035d311e','oneann_101',NULL,NULL);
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
INSERT INTO "submitted_notebook" VALUES('e3939b2f79df4013826eb911bae42ee7','ad939dda26204135a9d3efa7c9ebc8ac','463b525e166446bdac4222a4537e2480',0,NULL);
INSERT INTO "submitted_notebook" VALUES('eef401b70d4947919c31c8a7c742d217','50c7abfca4584d29baebef0d9b74197a','463b525e166446bdac4222a4537e2480',0,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
COMMIT;
