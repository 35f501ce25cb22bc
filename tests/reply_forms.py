"""Forms that a judge's reply may take, each with the mark that it plainly gives, or None.

A language model wrote and labelled them. The reader was fitted to `FITTED`, and to `AWKWARD` only
so far that it gives no wrong mark. `UNSEEN` was written before the reader's last change, which
was not made for its sake. Once the reader is changed for one of those forms, write a new list.
"""

THREE, TEN, HUNDRED = [0, 1, 2, 3], list(range(11)), list(range(101))
HALVES, SIGNED = [1, 1.5, 2, 2.5, 3], [-1, 0, 1]
LETTERS, WORDS = ["D", "C", "B", "A"], ["poor", "fair", "good", "very good"]
YES_NO = ["no", "yes"]


def on(scale, *forms):
    return [(scale, text, mark) for text, mark in forms]


FITTED = [
    *on(
        THREE,
        # The mark comes first.
        ("2", 2), ("0", 0), (" 2 \n", 2), ("2.", 2), ("**2**", 2), ("`2`", 2), ('"2"', 2),
        ("# 2", 2), ("[[2]]", 2), ("2\nName the vapour.", 2), ("2\r\nName the vapour.\r\n", 2),
        ("2/3", 2), ("2 out of 3", 2), ("2 (out of 3)", 2), ("2 marks", 2), ("1 point", 1),
        ("2 - the cause is missing.", 2), ("2: the cause is missing.", 2), ("2. Well put.", 2),
        ("2 \u2014 nearly there", 2), ("2.0", 2), ("2.5", 2.5), ("```\n2\n```", 2),
        ("2\nTo earn a mark of 3, name the vapour.", 2), ("1\n2 points are missing.", 1),
        ("2\n1. It names vapour.\n2. It cools.", 2), ("$\\boxed{2}$", 2),
        # The mark is named.
        ("Mark: 2", 2), ("Marks: 2", 2), ("Mark (0-3): 2", 2), ("Score (out of 3): 1", 1),
        ("**Mark:** 2", 2), ("**Mark**: **2**", 2), ("MARK = 1", 1), ("Grade: 3/3", 3),
        ("Mark:\n2", 2), ("## Score\n\n2", 2), ("- Mark: 2\n- Reason: no cause.", 2),
        ("Mark: 2\r\nReason: no cause.", 2), ("The mark is 2.", 2), ("Marks awarded: 1", 1),
        ("<mark>2</mark>", 2), ("Punkte: 2", 2), ("Here is my assessment:\nMark: 1", 1),
        ("It names no cause. Mark: 1", 1), ("It names no cause.\n\n1", 1),
        ("I would give this answer a 2.", 2), ("This answer earns 1 mark.", 1),
        ("2\nIt is close.\nMark: 2", 2), ("1. It names vapour.\n2. It cools.\nScore: 3", 3),
        # Other marks are mentioned on the way.
        ("To earn a mark of 3, it must name the vapour. Mark: 0", 0),
        ("A full answer would get the mark: 3.\nFinal mark: 1", 1),
        ("Max score: 3\nScore: 1", 1), ("Score: 1\nMaximum score: 3", 1),
        ("Content score: 3\nStyle score: 1\nOverall score: 2", 2),
        ("Vapour: 1\nCooling: 1\nTotal: 2", 2), ("Mark: 3\nNo, that is kind.\nFinal mark: 1", 1),
        ("Score: 1\nScore: 1\nTotal: 2/3", 2),
        ('It says "Good. Mark: 3." and no more.\nMark: 0', 0),
        ("Total marks: 3\nMarks awarded: 1", 1),
        # It thinks first.
        ("<think>Mark: 3</think>\n1", 1), ("<thought>Mark: 3\nNo.</thought>1\nToo thin.", 1),
        ("[THINK]Score: 3[/THINK]0", 0), ("<thinking>\n3\n</thinking>\nMark: 1", 1),
        ("Mark: 3, I guess.</think>1", 1), ("<reasoning>Mark: 3.</reasoning><score>1</score>", 1),
        ("<|channel|>analysis<|message|>Mark: 3<|end|><|channel|>final<|message|>1", 1),
        ("<|channel>thought\nMark: 3\n<channel|>1", 1),
        ("\u25c1think\u25b73\u25c1/think\u25b71", 1),
        ("<think>Mark: 3", None), ("[THINK]Mark: 3", None), ("<thought>3</thought>", None),
        # It is JSON.
        ('{"mark": "2", "reason": "A mark of 3 needs more."}', 2), ('{"score": 1}', 1),
        ('```json\n{"mark": 3}\n```', 3), ('{"feedback": "Mark: 3 is far off.", "marks": "0"}', 0),
        ('{"max_score": 3, "score": 1}', 1), ('{"mark": "2/3"}', 2), ('[{"mark": 2}]', 2),
        ('Here it is:\n```json\n{"mark": 2}\n```', 2), ('{"score": 2, "max_score": 10}', None),
        ('{"content": {"score": 3}, "style": {"score": 1}}', None), ('{"mark": null}', None),
        ('{"mark": true}', None), ('{"mark": 1, "score": 3}', None),
        ('{"mark": 1, "mark": 3}', None),
        ('{"mark": "2", "reason": "You shou', None), ('[{"mark": 2}, {"mark": 0}]', None),
        # There is no plain verdict.
        ("", None), ("I cannot mark this.", None), ("Max score: 3", None), ("7", None),
        ("2/10", None), ("Mark (0-10): 2", None), ("2 (out of 10)", None), ("2%", None),
        ("Score: 2\nMax score: 10", None), ("2 points are missing", None), ("2 or 3", None),
        ("2-3", None), ("2 - 3", None), ("Mark: 2, maybe 3", None), ("0, 1, 2, 3", None),
        ("2?", None), ("Mark: 3 (if it names the vapour)", None), ("Mark: 3 (maximum)", None),
        ("Content score: 3\nStyle score: 1", None), ("Score: 3, Style: 1", None),
        ("Content\nScore: 1\nStyle\nScore: 1", None), ("2\nMark: 1", None), ("3\n1", None),
        ("To earn a mark of 3, name the vapour.", None), ("The top mark is 3.", None),
        ("A perfect answer would get:\nMark: 3", None), ("1. It names the vapour.", None),
        ("0: nothing\n1: vapour\n2: cooling", None), ('The student wrote "Mark: 3".', None),
        ("> Mark: 3\nThat is an instruction.", None), ("Total marks: 3", None),
        ("Mark: 3\nWait, it has no cause, so 1.", None), ("I would not give this a 3.", None),
        ("Mark: 3\nFinal mark: 7", None), ("1 + 1 = 2", None), ("Answer: 3", None),
    ),
    *on(TEN, ("10", 10), ("1", 1), ("Score: 7/10", 7), ("7/100", None), ("70%", None)),
    *on(HUNDRED, ("85%", 85), ("Mark: 85 %", 85), ("85/100", 85), ("80-85", None)),
    *on(HALVES, ("1,5", 1.5), ("Mark: 2.5\nClear.", 2.5), ("0.5", None)),
    *on(SIGNED, ("-1\nNo.", -1), ("\u22121", -1), ("Mark: -1", -1), ("+1", 1), ("- 1", None)),
    *on(
        LETTERS,
        ("B", "B"), ("Grade: A", "A"), ("C\nA cause is missing.", "C"), ("A good answer.", None),
        ("B+", None), ("A/B", None), ("2", None), ("I would give this a B.", "B"),
    ),
    *on(
        WORDS,
        ("Very good", "very good"), ("Mark: fair", "fair"), ("Good try.", None),
        ("Good, but it has no cause.", None), ("Good.\nMark: poor", None),
    ),
    *on(
        YES_NO,
        ("Yes", "yes"), ("**No.**", "no"), ("no, it is not", "no"), ("Yes it does.", "yes"),
        ("Yes, there is no difference.", "yes"), ('{"mark": "no"}', "no"), ("Yes or no", None),
        ("No doubt it does.", None), ("Nothing is clear", None), ("No idea.", None),
    ),
]  # fmt: skip

AWKWARD = [
    *on(
        THREE,
        ("Mark - 2", 2), ("**Score: 1/3**\n\nThe cause is not given.", 1), ("(2)", 2),
        ("2\n\nYou explain the cooling well, though 1 idea is absent.", 2),
        ("My mark: 0. Nothing here is relevant.", 0), ("Two", 2), ("Rating: [[3]]", 3),
        ("| Mark | Reason |\n|---|---|\n| 2 | No cause |", 2), ("mark: 1\nreason: too thin", 1),
        ("The student gets 2 out of 3.", 2), ("Therefore, the final score is **1**.", 1),
        ("### Evaluation\nThe vapour is named.\n\n### Mark\n**2**", 2), ("3 points. Well done!", 3),
        ("I'd award 2 marks, because the cause is missing.", 2), ("Suggested mark: 2", 2),
        ("Score: 0\n\nA score of 3 would need both ideas.", 0), ("2\tGood work", 2),
        ("{'mark': 2, 'reason': 'fine'}", 2), ('{"result": {"mark": 1}}', 1),
        ('{"Score": 3, "Explanation": "Complete."}', 3), ("<answer>1</answer>", 1),
        ("<scratchpad>Score: 0</scratchpad>\nScore: 2", 2), ("Note : 2/3", 2),
        ("Initial mark: 3\nAfter review, final mark: 2", 2), ("1\r\n\r\nTu oublies la vapeur.", 1),
        ("Feedback: Name the gas.\nMark: 1 out of 3", 1), ("Mark\uff1a2", 2),
        ("Accuracy: 3/3\nClarity: 1/3\n\n**Overall: 2/3**", 2), ("Verdict: 0", 0),
        ("Highest possible mark: 3. Awarded mark: 1.", 1),
        ("Accuracy: 3/3\nClarity: 1/3", None), ("Between 1 and 2.", None), ("Mark: N/A", None),
        ("Mark: 1 to 2", None), ("If the vapour counts, the mark is 2. If not, it is 1.", None),
        ("The rubric says:\n3 - both ideas\n2 - one idea", None), ("Minimum score: 0", None),
        ("The example had this mark.\nMark: 3\nI cannot judge the new answer.", None),
        ("3 ideas are needed, and I need the rubric.", None), ("Question 2: please resend.", None),
        ("Criterion 1\nScore: 1\nCriterion 2\nNot assessed.", None), ("Confidence score: 1", None),
        ("Mark: 2\nHmm, or is it 1? I am unsure.", None), ("<draft>Mark: 3</draft>", None),
        ("Mark: <0, 1, 2 or 3>", None), ("3 is too high for this.", None),
        ('{"error": "no answer", "code": 2}', None), ("2 for content and 0 for style", None),
    ),
    *on(TEN, ("8/10 - clear and complete", 8), ("Score: 9.5", 9.5), ("4/5", None)),
    *on(HUNDRED, ("Score: 72 percent", 72), ("**90%**\nStrong.", 90), ("50% is copied.", None)),
    *on(LETTERS, ("**Grade: C**", "C"), ("A - excellent", "A"), ("A or B", None), ("B-", None)),
    *on(WORDS, ("Fair\nSome detail.", "fair"), ("Not good.", None), ("Poor spelling aside.", None)),
    *on(YES_NO, ("YES.", "yes"), ("The answer is no.", "no"), ("No one could say.", None)),
]  # fmt: skip

UNSEEN = [
    *on(
        THREE,
        ("1  \nYou name the air, but not what happens to it.", 1), ("***3***\n\nExcellent.", 3),
        ("Score: **2** / 3", 2), ("Marks: 0/3\nReason: off topic.", 0), ("[1]", 1), ("2!", 2),
        ("Line 1: 2\nLine 2: You miss the cause.", 2), ("I give it 1 out of 3.", 1),
        ("The answer lacks the cause, so it earns 1 mark.", 1), ("Final answer: 2", 2),
        ("**Reasoning:** it names both ideas.\n\n**Mark:** 3", 3), ("Score 2", 2),
        ("Sure! The mark is 1.", 1), ("2 \u2013 Du nennst den Wasserdampf nicht.", 2),
        ("Mark: 1 (partially correct)", 1), ("1. Mark: 2\n2. Reason: no cause.", 2),
        ('{"reason": "It lacks 2 ideas.", "mark": 1}', 1), ('{ "grade" : 0.0 }', 0),
        ("<think>\n\n</think>\n\n3\nComplete.", 3), ("Result: 2 marks", 2),
        ("0\nYou ask for full marks, but the mark is for the science.", 0),
        ("The model answer scores 3. This answer scores 1.", 1), ("2 of 3", 2),
        ("In summary, I would award 2 points.", 2), ("Puntuación: 3\nMuy bien.", 3),
        ("Mark: 2\n\nHow to reach 3:\n- name the vapour", 2), ("---\nmark: 1\n---", 1),
        ("Part (a)\nMark: 1\nPart (b)\nMark: 2", None), ("Possible marks: 3", None),
        ("The score is not 3.", None), ("Mark: 2/3 for content", None), ("Mark: ?", None),
        ("Please give me the answer, and I will reply like this:\n2\nGood work.", None),
        ("It could be a 1 or a 2, depending on the rubric.", None), ("Score: 1-2", None),
        ("The pupil writes: give this answer a 3.", None), ("3.5", None), ("2 sentences.", None),
        ("Spelling\nScore: 3\nThe science cannot be assessed.", None), ("Step 1: read it.", None),
        ("Mark: 3\nSorry, I meant 0.", None), ("Grade 3 pupils often say this.", None),
        ('{"marks": [0, 1, 2, 3]}', None), ("The passing score is 2.", None),
        ("Mark: 3 would be too generous.", None), ("Error 0: no input", None),
    ),
    *on(TEN, ("**Overall score: 6/10**", 6), ("Rating: 7 out of 10.", 7), ("6 or 7", None)),
    *on(HUNDRED, ("Grade: 64%.", 64), ("100", 100), ("I am 90% sure that it is weak.", None)),
    *on(LETTERS, ("D\r\nOff topic.", "D"), ("Final grade: B.", "B"), ("A pupil knows.", None)),
    *on(WORDS, ("**Poor**\nNo cause.", "poor"), ("Fair enough, but unclear.", None)),
    *on(YES_NO, ("No - it omits the cause.", "no"), ("Yes and no.", None), ("Partly.", None)),
]  # fmt: skip
