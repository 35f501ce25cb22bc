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
INSERT INTO "assignment" VALUES('38e10e4af87c4511ac2c0caf0ae5cbb0','02_agreement_and_baselines',NULL,'fsaes');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('c4bf69b07f9a4766925bbbf76de06d3c','confusion_matrix_test','1c4cdae3f0bb4fde91dec48692c79649','GradeCell');
INSERT INTO "base_cell" VALUES('8949c66141314bf48ec3274aef7b527b','macro_f1_test','1c4cdae3f0bb4fde91dec48692c79649','GradeCell');
INSERT INTO "base_cell" VALUES('de7a3257931347f498dee93d044f4255','qwk_test','1c4cdae3f0bb4fde91dec48692c79649','GradeCell');
INSERT INTO "base_cell" VALUES('a54cf8a133774f6585e3010b0f9fd704','paired_gain_test','1c4cdae3f0bb4fde91dec48692c79649','GradeCell');
INSERT INTO "base_cell" VALUES('8cab22373a334648a4f5796d4e94329f','confusion_matrix','1c4cdae3f0bb4fde91dec48692c79649','SolutionCell');
INSERT INTO "base_cell" VALUES('cd8eacf2cb5444f482d4dbf7ba9f62ec','macro_f1','1c4cdae3f0bb4fde91dec48692c79649','SolutionCell');
INSERT INTO "base_cell" VALUES('d317036581ae44e6b9b6110e1e406e6d','qwk','1c4cdae3f0bb4fde91dec48692c79649','SolutionCell');
INSERT INTO "base_cell" VALUES('83ca605b38984f59b16b2ef16302f77b','paired_gain','1c4cdae3f0bb4fde91dec48692c79649','SolutionCell');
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
INSERT INTO "comment" VALUES('2f2e4fb0e5eb45d4aa55902eefad80f3','506d81d1611147459a53f16c962e84c1','8cab22373a334648a4f5796d4e94329f',NULL,NULL);
INSERT INTO "comment" VALUES('36fe579a902b46eebc57e63196c68c71','506d81d1611147459a53f16c962e84c1','cd8eacf2cb5444f482d4dbf7ba9f62ec',NULL,NULL);
INSERT INTO "comment" VALUES('e7740074dbc74a2cbb01bc0a0e5ca0bc','506d81d1611147459a53f16c962e84c1','d317036581ae44e6b9b6110e1e406e6d','No response.',NULL);
INSERT INTO "comment" VALUES('842afad4b2b54d6f91d5eccc3fa09612','506d81d1611147459a53f16c962e84c1','83ca605b38984f59b16b2ef16302f77b',NULL,NULL);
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
INSERT INTO "grade" VALUES('be07d8e01f0242e18ca82ced2e20a218','506d81d1611147459a53f16c962e84c1','c4bf69b07f9a4766925bbbf76de06d3c',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('664762b8903f492e8b8fe67d970f2d24','506d81d1611147459a53f16c962e84c1','8949c66141314bf48ec3274aef7b527b',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('83896196e62044868e65568f6c8e2f66','506d81d1611147459a53f16c962e84c1','de7a3257931347f498dee93d044f4255',0.0,1.5,NULL,0);
INSERT INTO "grade" VALUES('8627337963ae47e7bab13d0e95797fe7','506d81d1611147459a53f16c962e84c1','a54cf8a133774f6585e3010b0f9fd704',2.0,NULL,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('c4bf69b07f9a4766925bbbf76de06d3c',1.0,'code');
INSERT INTO "grade_cells" VALUES('8949c66141314bf48ec3274aef7b527b',1.0,'code');
INSERT INTO "grade_cells" VALUES('de7a3257931347f498dee93d044f4255',3.0,'code');
INSERT INTO "grade_cells" VALUES('a54cf8a133774f6585e3010b0f9fd704',2.0,'code');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('1c4cdae3f0bb4fde91dec48692c79649','02_agreement_and_baselines','38e10e4af87c4511ac2c0caf0ae5cbb0','{"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('8cab22373a334648a4f5796d4e94329f');
INSERT INTO "solution_cells" VALUES('cd8eacf2cb5444f482d4dbf7ba9f62ec');
INSERT INTO "solution_cells" VALUES('d317036581ae44e6b9b6110e1e406e6d');
INSERT INTO "solution_cells" VALUES('83ca605b38984f59b16b2ef16302f77b');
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
INSERT INTO "source_cell" VALUES('d9850988cf8e422990963745b53c6d2e','setup','code',1,'import numpy as np
from fsaes.course import check
import warnings

warnings.simplefilter("ignore")  # nbgrader would count a warning as a failed test','dc6ecad92ebf9edc23f42f8747a8292c','1c4cdae3f0bb4fde91dec48692c79649');
INSERT INTO "source_cell" VALUES('23eea1fb6bcc4fcabe7617589ce13b19','confusion_matrix','code',0,'def confusion_matrix(human, machine, scale):
    """Return the counts, with the human''s marks as rows. scale is a list of the scores."""
    # YOUR CODE HERE
    raise NotImplementedError()','8d6c7a18bcaeaf77daaaf43ae1f72e74','1c4cdae3f0bb4fde91dec48692c79649');
INSERT INTO "source_cell" VALUES('372a6f6a8c094ccaa5a34ac03da804f2','confusion_matrix_test','code',1,'check(
    confusion_matrix,
    [1, 2, 4, 4],
    [2, 1, 4, 2],
    [1, 2, 4],
    expect=[[0, 1, 0], [1, 0, 0], [0, 1, 1]],
    mistakes={
        "It is transposed. The human''s marks are the rows.": [[0, 1, 0], [1, 0, 1], [0, 0, 1]]
    },
)
check(
    confusion_matrix,
    [1, 1, 1.5],
    [1, 1, 1.5],
    [1, 1.5],
    expect=[[2, 0], [0, 1]],
    mistakes={"A pair can occur twice. Add 1 to its cell each time.": [[1, 0], [0, 1]]},
)
### BEGIN HIDDEN TESTS
from fsaes.course import own_work
confusion_matrix = own_work(confusion_matrix)
np.testing.assert_array_equal(confusion_matrix([0, 0, 5], [5, 5, 5], [0, 5]), [[0, 2], [0, 1]])
### END HIDDEN TESTS','336072cfb0f0ab1f2314b624932d9bd0','1c4cdae3f0bb4fde91dec48692c79649');
INSERT INTO "source_cell" VALUES('343a139f3af543b29ee7d7ecf9135913','macro_f1','code',0,'def macro_f1(counts):
    """Return the mean F1 of the scores in a confusion matrix."""
    # YOUR CODE HERE
    raise NotImplementedError()','e61841f1e6576e4385c1fc0bd1ebdb56','1c4cdae3f0bb4fde91dec48692c79649');
INSERT INTO "source_cell" VALUES('ee7e026012bb4f73a91704414c2876dd','macro_f1_test','code',1,'check(
    macro_f1,
    np.array([[0, 1, 0], [1, 0, 0], [0, 1, 1]]),
    expect=0.222,
    mistakes={
        "That is accuracy. Work out each score''s F1 first, then take the mean.": 0.25,
        "The factor of 2 is missing.": 0.111,
        "That is mean recall. Use the column totals too.": 0.167,
    },
)
### BEGIN HIDDEN TESTS
from fsaes.course import own_work
macro_f1 = own_work(macro_f1)
assert np.isclose(macro_f1(np.array([[8, 0], [2, 0]])), 4 / 9)
assert np.isclose(macro_f1(np.eye(4)), 1)
### END HIDDEN TESTS','2606d21e671c5f04cbb4a69a83620418','1c4cdae3f0bb4fde91dec48692c79649');
INSERT INTO "source_cell" VALUES('cccd489658754602bec5510420cbc753','qwk','code',0,'def qwk(counts, scale):
    """Return the QWK of a confusion matrix whose rows and columns stand for the scores in scale."""
    # YOUR CODE HERE
    raise NotImplementedError()','ef53c43a44a10bb32b8abec25c22651f','1c4cdae3f0bb4fde91dec48692c79649');
INSERT INTO "source_cell" VALUES('088b8554e5794b17873c1af09b757d13','qwk_test','code',1,'check(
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
)
check(
    qwk,
    np.array([[2, 1], [1, 2]]),
    np.array([1, 1.5]),
    expect=0.333,
    mistakes={"Take n from the matrix. It is not always 4.": 0.556},
)
### BEGIN HIDDEN TESTS
from fsaes.course import own_work
qwk = own_work(qwk)
assert np.isclose(qwk(np.array([[0, 3], [3, 0]]), np.array([0, 1])), -1)
assert np.isclose(
    qwk(np.array([[3, 1, 0], [0, 2, 1], [0, 0, 1]]), np.array([0, 0.5, 3])), 217 / 321
)
### END HIDDEN TESTS','c0a31ff1886a76ce22d6707409c4dbd7','1c4cdae3f0bb4fde91dec48692c79649');
INSERT INTO "source_cell" VALUES('c4a600a72c314abc8e9311e47ad7bb18','paired_gain','code',0,'def paired_gain(ours, baseline):
    """Return the mean of ours minus baseline over the same draws, and its standard error."""
    # YOUR CODE HERE
    raise NotImplementedError()','4cc043dfd251acd84f31159e29ae094d','1c4cdae3f0bb4fde91dec48692c79649');
INSERT INTO "source_cell" VALUES('76561052ea274c3e95f2899d410ccbfc','paired_gain_test','code',1,'check(
    paired_gain,
    np.array([0.3, 0.7, 0.5]),
    np.array([0.2, 0.5, 0.2]),
    expect=[0.2, 0.058],
    mistakes={
        "That is the spread of single draws. Divide by the root of their number.": [0.2, 0.1],
        "Use the sample standard deviation, with ddof=1.": [0.2, 0.047],
        "You treated the draws as unrelated. Subtract draw by draw first.": [0.2, 0.153],
    },
)
### BEGIN HIDDEN TESTS
from fsaes.course import own_work
paired_gain = own_work(paired_gain)
np.testing.assert_allclose(paired_gain(np.array([1.0, 2.0]), np.array([2.0, 5.0])), [-2, 1])
### END HIDDEN TESTS','5820fc3187a09ad3d1b39506f12cec28','1c4cdae3f0bb4fde91dec48692c79649');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('Student_Four',NULL,NULL,NULL,NULL);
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
INSERT INTO "submitted_assignment" VALUES('7217d509acc5438f92606ee59dba458a','38e10e4af87c4511ac2c0caf0ae5cbb0','Student_Four',NULL,NULL);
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
INSERT INTO "submitted_notebook" VALUES('506d81d1611147459a53f16c962e84c1','7217d509acc5438f92606ee59dba458a','1c4cdae3f0bb4fde91dec48692c79649',0,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
COMMIT;
