"""ctl grade on what a course site hands over, and the pages and sheets that go back to it."""

import csv
import io
import json
import stat
import tarfile
import zipfile

import pytest
from downloads import canvas, forms, moodle, zipped
from harness import BIN, run

EXERCISE = """challenge "Move the leader"
up --controller 3
topic create t --assignment 1:2
allow stop start
student
check leader:t-0 == 2 --points 3 else "Broker 2 does not lead."
check isr:t-0 == 1,2 else "The ISR is <not> full. Ask about --points 9."
"""
RIGHT = {"a.txt": "stop 1\nstart 1\n"}
HALF = {"a.txt": "stop 1\n"}
PDF = {"a.pdf": "%PDF-1.7"}


@pytest.fixture
def grade(tmp_path):
    """Grades a zip of these files, or a path, and returns the rows and the messages."""
    (tmp_path / "hw.lab").write_text(EXERCISE)

    def rows_and_messages(files, *words, status=1):
        if isinstance(files, dict):
            (tmp_path / "download.zip").write_bytes(zipped(files))
            files = "download.zip"
        command = [BIN / "ctl", "grade", "hw.lab", files, "--sim", "--json", *words]
        result = run(command, status=status, cwd=tmp_path)
        rows = json.loads(result.stdout)["answers"] if status < 2 else []
        return rows, " ".join(result.stderr.split())

    return rows_and_messages


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def sheet(path, delimiter=","):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file, delimiter=delimiter))


@pytest.mark.parametrize(("site", "unpacked"), [(moodle, False), (canvas, True)])
def test_each_student_gets_one_row_whatever_the_form(grade, tmp_path, site, unpacked):
    students = forms(["stop leader:t-0", "start 1"])
    files = site(students)
    rows, _ = grade(write_files(tmp_path / "all", files) if unpacked else files, status=0)
    assert sorted(row["site_id"] for row in rows) == [str(1000 + n) for n in range(len(students))]
    assert all(row["site"] == site.__name__ and "ë" in row["answer"] for row in rows)


def test_what_cannot_be_graded_gets_a_row_with_the_cause_and_no_mark(grade):
    causes = {
        "different answers in 'a.txt' and 'b.txt'": RIGHT | {"b.txt": "stop 2\n"},
        "It is a PDF": PDF,
        "'a.rtf': It is rich text": {
            "notes.txt": "See the other file.",
            "a.rtf": "{\\rtf1 stop 1}",
        },
        "No command was found": {"a.txt": "I could not do it.\n"},
        "a damaged, locked or huge document": {"a.docx": "PK\3\4 broken"},
        "damaged archive": {"a.zip": zipped(RIGHT)[:-30]},
        "a binary file": {"a.txt": "stop 1\0"},
        "It is a challenge": {"hw.lab": EXERCISE},
        "Line 3: No shell runs": {"a.sh": "#!/bin/sh\nwhile true; do\nctl stop 1\ndone\n"},
    }
    rows, _ = grade(moodle(causes.values()))
    for row, cause in zip(rows, causes, strict=True):
        assert (row["verdict"], row["points"]) == ("rejected", None) and cause in row["reason"], row


def test_without_a_sites_names_each_file_stays_a_row(grade, tmp_path):
    files = {"ann/a.txt": RIGHT["a.txt"], "ann/b.txt": HALF["a.txt"], "bob.pdf": PDF["a.pdf"]}
    folder = write_files(tmp_path / "all", files)
    for _ in range(2):  # The second time, the grader's own files are there too.
        rows, _ = grade(folder, "--csv", folder / "out.csv", "--feedback", folder / "pages")
        assert {row["answer"]: row["verdict"] for row in rows} == dict(
            zip(files, ["passed", "failed", "rejected"], strict=True)
        )


def test_no_shell_runs_an_answer_and_a_forbidden_command_rejects_it(grade, tmp_path):
    script = f"#!/bin/sh\ntouch {tmp_path}/ran\nctl stop 1 >{tmp_path}/ran\nctl start 1\n"
    session = "$ ctl kill 1\nKilled broker 1.\n$ ctl stop 1\n$ ctl start 1\n"
    rows, _ = grade({"a.sh": script, "b.txt": session, "c.md": "```\nup\nstop 1\nstart 1\n```"})
    assert [row["verdict"] for row in rows] == ["passed", "rejected", "rejected"]
    assert not (tmp_path / "ran").exists()


def test_what_did_nothing_in_the_students_lab_costs_no_points(grade):
    refused = "".join(
        f"$ ctl {line}\nThis challenge does not allow `{line.split()[0]}`.\n"
        for line in ("kill 2", "up")
    )
    answers = {"a.txt": refused + "$ ctl stop 1\n$ ctl start 1\n", "b.txt": refused}
    rows, _ = grade(answers | {"c.txt": "stop 1\nwhy not\nreplicas x-0\nstart 1\n"})
    assert [row["points"] for row in rows] == [4, 0, 4]


@pytest.mark.parametrize("unpacked", [False, True])
def test_a_dot_in_front_of_a_name_costs_no_row(grade, tmp_path, unpacked):
    hidden = {".a.txt": RIGHT["a.txt"]}
    files = moodle([hidden, HALF | hidden, {".DS_Store": "\0"}])
    files |= {".Ann_7_assignsubmission_file/a.txt": RIGHT["a.txt"], ".git/x": "", **hidden}
    rows, _ = grade(write_files(tmp_path / "all", files) if unpacked else files)
    points = {row["site_id"] or row["answer"]: row["points"] for row in rows}
    assert points == {"1000": 4, "1001": 3, "1002": None, "7": 4, ".a.txt": 4}


def test_an_archive_is_limited_and_one_students_harms_no_other(grade, tmp_path):
    link = zipfile.ZipInfo("link.txt")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    causes = {
        "../out.txt": ("stop 1", "leads out of the archive"),
        f"{tmp_path}/out.txt": ("stop 1", "leads out of the archive"),
        link: (str(tmp_path / "hw.lab"), "It is a link"),
        "big.txt": (bytes(20_000_001), "A file may have at most"),
        "many.zip": (zipped({f".{n}": "" for n in range(1001)}), "at most 1000 entries"),
        "large.zip": (zipped(dict.fromkeys("ab", bytes(11_000_000))), "may unpack to at most"),
        "deep.zip": (zipped({"b.zip": zipped(RIGHT)}), "inside two others"),
    }
    files = {name: content for name, (content, _) in causes.items()}
    [*rows, last], _ = grade(files | RIGHT)
    for row, (_, cause) in zip(rows, causes.values(), strict=True):
        assert row["verdict"] == "rejected" and cause in row["reason"], row
    assert last["passed"] and not list(tmp_path.parent.glob("**/out.txt"))


def test_damage_in_a_download_is_named(grade, tmp_path):
    whole = bytearray(zipped({"bad.txt": "stop 1\n" * 50} | RIGHT))
    whole[37:41] = b"\xff" * 4  # The start of the first entry's data.
    write_files(tmp_path, {"damaged.zip": bytes(whole), "short.zip": bytes(whole[:-40])})
    [bad, good], _ = grade("damaged.zip")
    assert "cannot be unpacked" in bad["reason"] and good["passed"]
    [row], messages = grade("short.zip", "--per-student", "--moodle", "w.csv")
    assert "cut short" in row["reason"] and row["student"] is None
    assert "could not be read" in messages and "no student" not in messages


def test_a_tar_archive_is_read_too(grade, tmp_path):
    with tarfile.open(tmp_path / "all.tgz", "w:gz") as archive:
        for name, content in moodle([RIGHT]).items():
            entry = tarfile.TarInfo(f"./{name}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content.encode()))
    [row], _ = grade("all.tgz", status=0)
    assert row["answer"] == "Zoë O'Neil 0_1000"


def test_each_check_earns_its_points(grade, tmp_path):
    answers = {"right": "stop 1\nstart 1", "half": "stop 1", "stopped": "stop 1\nexpect live == 7"}
    answers |= {"nothing": "status", "forbidden": "stop 1\nkill 2"}
    rows, _ = grade(answers, "--csv", "out.csv")
    assert [(row["points"], row["max_points"]) for row in rows] == [(n, 4) for n in (4, 3, 3, 0, 0)]
    leads, full = rows[1]["checks"]
    assert (leads["check"], leads["passed"], leads["points"]) == ("leader:t-0 == 2", True, 3)
    assert "2" in leads["seen"] and (full["points"], full["max_points"]) == (0, 1)
    assert full["reason"] == "The ISR is <not> full. Ask about --points 9."
    assert [row[5:7] for row in sheet(tmp_path / "out.csv")][:2] == [
        ["points", "max_points"],
        ["4", "4"],
    ]


def test_a_page_tells_what_was_run_what_each_check_saw_and_why(grade, tmp_path):
    answer = "say <script>alert(1)</script>\nstop 1\nget leader:t-0\n"
    grade({"<b>/ann.txt": answer, "_b__ann.txt": "stpo 1", **PDF}, "--feedback", "pages")
    pages = {page.name: page.read_text() for page in (tmp_path / "pages").iterdir()}
    assert sorted(pages) == ["_b__ann.txt-2.html", "_b__ann.txt.html", "a.pdf.html"]
    page = pages["_b__ann.txt.html"]
    for part in (
        "Points: 3 of 4",
        "<b>stop 1</b>",
        "let the cluster settle",
        "is &lt;not&gt; full",
    ):
        assert part in page
    assert "roker 1" in page.partition("ctl why")[2] and "<script" not in page
    assert "It is a PDF" in pages["a.pdf.html"]


ENGLISH = (
    'Identifier,"Full name",Status,Grade,"Maximum Grade","Grade can be changed",'
    '"Last modified (submission)","Last modified (grade)","Feedback comments"\n'
)
GERMAN = "ID;Name;Status;Bewertung;Bestwertung;Änderbar;Geändert (Abgabe);Geändert;Feedback\n"


def test_moodles_worksheet_is_filled_in_and_otherwise_unchanged(grade, tmp_path):
    names = ["Zoë O'Neil 0", "Zoë O'Neil 1", "Zoë O'Neil 2", "Another Person", "Sent Nothing"]
    line = '"Participant {}","{}",Submitted,{},10.00,Yes,"Monday, 4 May",-,"{}"\n'
    rows = [
        line.format(1000 + n, name, *(("", "") if n < 2 else ("1.00", 'a ""b""\nc')))
        for n, name in enumerate(names)
    ]
    path = write_files(tmp_path, {"w.csv": "\ufeff" + ENGLISH + "".join(rows)}) / "w.csv"
    before = sheet(path)
    _, messages = grade(moodle([RIGHT, HALF, PDF, RIGHT]), "--moodle", path)
    after = sheet(path)
    assert [row[3] for row in after[1:]] == ["10", "7.5", "1.00", "1.00", "1.00"]
    assert (
        after[2][8].startswith("Failed. The ISR is &lt;not&gt; full.") and after[3:] == before[3:]
    )
    assert [row[:3] + row[4:8] for row in after] == [row[:3] + row[4:8] for row in before]
    assert "left for you to mark: 'Zoë O'Neil 2_1002'" in messages
    assert "match no student of Moodle: 'Zoë O'Neil 3_1003'" in messages


def test_what_the_teacher_has_entered_stays(grade, tmp_path):
    cells = [("9.00", "Late"), ("", "See me"), ("1.00", "Failed. An earlier run.")]
    line = "Participant {},Zoë,,{},10.00,Yes,-,-,{}\n"
    worksheet = ENGLISH + "".join(line.format(1000 + n, *each) for n, each in enumerate(cells))
    export = "Student,ID,Section,HW (1)\nPoints Possible,,,4\nA,1000,,EX\nB,1001,,2\nC,1002,,\n"
    write_files(tmp_path, {"w.csv": worksheet, "c.csv": export})
    words = ["--moodle", "w.csv", "--canvas", "c.csv", "--assignment", "HW"]

    def entered(*more):
        _, messages = grade(moodle([RIGHT] * 3) | canvas([RIGHT] * 3), *words, *more, status=0)
        assert "keeps 'EX' in place of 4" in messages
        in_moodle = [(row[3], row[8]) for row in sheet(tmp_path / "w.csv")[1:]]
        return in_moodle, [row[3] for row in sheet(tmp_path / "c.csv")[2:]]

    assert entered() == ([cells[0], ("10", "See me"), cells[2]], ["EX", "2", "4"])
    replaced = [("10", "Late"), ("10", "See me"), ("10", "Passed.")]
    assert entered("--replace-marks") == (replaced, ["EX", "4", "4"])


def test_the_csv_replaces_no_other_file_and_loses_no_mark(grade, tmp_path):
    write_files(tmp_path, {"w.csv": ENGLISH, "mine.json": "{}"})
    assert "use --moodle" in grade(HALF, "--csv", "w.csv", status=2)[1]
    grade(HALF, "--gradescope", "mine.json", status=2)
    assert (tmp_path / "w.csv").read_text() == ENGLISH
    grade(HALF, "--csv", "out.csv")
    by_hand = (tmp_path / "out.csv").read_bytes().replace(b",3,4,", b",3.5,4,")
    (tmp_path / "out.csv").write_bytes(by_hand)
    for _ in range(2):
        grade(HALF, "--csv", "out.csv")
    assert [path.read_bytes() for path in tmp_path.glob("out.csv.*")] == [by_hand]


def test_a_worksheet_may_be_in_another_language(grade, tmp_path):
    text = GERMAN + "Teilnehmer/in1000;Zoë;Abgegeben;;10,00;Ja;-;-;\n"
    grade(moodle([HALF]), "--moodle", write_files(tmp_path, {"w.csv": text}) / "w.csv")
    assert sheet(tmp_path / "w.csv", ";")[1][3:5] == ["7,5", "10,00"]


def test_marks_are_never_entered_against_a_full_mark_that_cannot_be_read(grade, tmp_path):
    write_files(tmp_path, {"w.csv": ENGLISH + "Participant 1000,Zoë,,,NaN,Yes,-,-,\n"})
    assert "is no number" in grade(moodle([HALF]), "--moodle", "w.csv", status=2)[1]


@pytest.mark.parametrize(
    ("row", "outcome"),
    [
        ('Points\u00a0Possible,,,"1,000.00"', "750"),
        ('Points Possible,,,"1.000,40"', "750,3"),
        ('Points Possible,,,"1,000"', "can be read in two ways"),
        ("Points Possible,,,n/a", "is no number"),
        ("Puntos posibles,,,20", "Give it with --out-of"),
    ],
)
def test_canvass_full_mark_is_read_or_asked_for(grade, tmp_path, row, outcome):
    write_files(tmp_path, {"c.csv": f"Student,ID,Section, HW (1) \n{row}\nA,1000.0,,\n"})
    is_mark = outcome[0].isdigit()
    words = ["--canvas", "c.csv", "--assignment", "hw"]
    _, messages = grade(canvas([HALF]), *words, status=1 if is_mark else 2)
    assert sheet(tmp_path / "c.csv")[2][3] == (outcome if is_mark else "")
    assert is_mark or outcome in messages


def test_new_sheets_have_the_columns_that_each_importer_needs(grade, tmp_path):
    words = ["--moodle", "m.csv", "--canvas", "c.csv", "--assignment", "HW 1", "--out-of", "8"]
    for _ in range(2):
        grade(moodle([HALF]) | canvas([HALF, PDF]), *words)
        head, row = sheet(tmp_path / "m.csv")
        cells = dict(zip(head, row, strict=True))
        needed = ("Identifier", "Grade", "Last modified (grade)")
        assert [cells[name] for name in needed] == ["Participant 1000", "6", ""]
        assert sheet(tmp_path / "c.csv") == [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "HW 1"],
            ["Points Possible", "", "", "", "", "8"],
            ["oneilzoë", "1000", "", "", "", "6"],
            ["oneilzoë", "1001", "", "", "", ""],
        ]


def test_canvass_own_export_is_filled_in_and_another_file_is_left_alone(grade, tmp_path):
    export = (
        "Student,ID,SIS Login ID,Section,Quiz (11),HW 1 (12),Current Score\n"
        '    Points Possible,,,,5.00,20.00,(read only)\n"O\'Neil, Zoë",1000,zoe,A,4.00,,80\n'
    )
    write_files(tmp_path, {"c.csv": export, "mine.csv": "a,b\n1,2\n"})
    assert "'HW 1 (12)'" in grade(canvas([HALF]), "--canvas", "c.csv", status=2)[1]
    grade(canvas([HALF]), "--canvas", "c.csv", "--assignment", "hw 1")
    assert sheet(tmp_path / "c.csv")[2] == ["O'Neil, Zoë", "1000", "zoe", "A", "4.00", "15", "80"]
    for option in ("--canvas", "--moodle", "--gradescope", "--feedback"):
        grade(canvas([HALF]), option, "mine.csv", status=2)
    assert (tmp_path / "mine.csv").read_text() == "a,b\n1,2\n"


def test_gradescope_gets_the_results_of_one_student(grade, tmp_path):
    folder = write_files(tmp_path / "submission", HALF | {"notes.md": "It is hard."})
    grade(folder, "--gradescope", "results.json", "--out-of", "2")
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["score"] == 1.5 and "not> full" in results["output"]
    assert [(test["status"], test["score"], test["max_score"]) for test in results["tests"]] == [
        ("passed", 1.5, 1.5),
        ("failed", 0, 0.5),
    ]
    grade(write_files(tmp_path / "other", PDF), "--gradescope", "results.json")
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["score"] == 0 and "PDF" in results["output"]
