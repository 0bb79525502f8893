import csv
import io
import os
import signal
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import learners
import pytest
from conftest import GRADER, WITHOUT_CONFINEMENT, eventually, grader, read_json, run, write
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.adamw.exercise import EXERCISE
from grader.course.archives import Allowance, BadArchive, unpack
from grader.course.batch import Row
from grader.course.collect import collect
from grader.course.moodle import Worksheet
from grader.errors import UsageError

RIGHT, WRONG = learners.function(), learners.function("coupled_decay")
WORKSHEET = """\
Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 11,Ana Li,Submitted,,20.00,-,
Participant 12,Ana Li,Submitted,,20.00,-,
Participant 13,No Show,No submission,,20.00,-,
"""


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def table(path, key="learner"):
    return {row[key]: row for row in csv.DictReader(io.StringIO(Path(path).read_text("utf-8-sig")))}


def collected(files):
    work = Path(tempfile.mkdtemp(dir="."))
    return collect(write("download.zip", zipped(files)), work, EXERCISE, [])


def test_a_canvas_download_as_it_really_arrives():
    download = {
        "doejane_101_9001_adamw-1.py": RIGHT,
        "doejane_102_9002_adamw (1).py": WRONG,
        "müllerzoë_LATE_103_9003_torch.py": RIGHT,
        "o_neil2_104_9004_adamw.py": "from helper import adamw_step",
        "o_neil2_104_9005_helper.py": RIGHT,
        "zipper_105_9006_work.zip": zipped({"work/adamw.py": RIGHT, "__MACOSX/work/._adamw.py": "junk"}),
        "essayist_106_9007_adamw.pdf": "%PDF",
        "typist_107_text.html": "<p>hello</p>",
        "corrupt_108_9008_work.zip": "not a zip",
        "__MACOSX/._doejane_101_9001_adamw-1.py": "junk",
    }
    done = grader("batch", write("all.zip", zipped(download)), "--out", "out", "--assignment", "AdamW (77)")
    rows = table("out/grades.csv")
    assert done.returncode == 0
    assert Path("out/grades.csv").read_bytes().startswith(b"\xef\xbb\xbflearner,")
    assert {name: (row["passed"], row["status"]) for name, row in rows.items()} == {
        **dict.fromkeys(["doejane (101)", "müllerzoë", "o_neil2", "zipper"], ("true", "passed")),
        **dict.fromkeys(["essayist", "typist", "corrupt"], ("false", "not_runnable")),
        "doejane (102)": ("false", "failed"),
    }
    assert (rows["doejane (102)"]["diagnosis"], rows["doejane (102)"]["T3"]) == ("coupled_decay", "15")
    assert (rows["müllerzoë"]["late"], "Could not unpack" in rows["corrupt"]["notes"]) == ("true", True)
    assert {
        key: row["AdamW (77)"] for key, row in table("out/canvas.csv", "ID").items() if key in ("101", "106")
    } == {
        "101": "100",
        "106": "0",
    }
    assert {read_json(path)["seed"] for path in Path("out/feedback").glob("*.json")} == {
        read_json("out/batch.json")["seed"]
    }
    assert len(list(Path("out/feedback").glob("*.html"))) == 8


def test_a_moodle_download_fills_the_worksheet():
    write("moodle/Ana Li_11_assignsubmission_file/adamw.py", RIGHT)
    write("moodle/Ana Li_11_assignsubmission_onlinetext/onlinetext.html", "hi")
    write("moodle/Ana Li_12_assignsubmission_file_/adamw.py", "def (")
    write("moodle/Bo_14_assignsubmission_file_adamw.py", RIGHT)
    done = grader("batch", "moodle", "--out", "out", "--worksheet", write("moodle/sheet.csv", WORKSHEET))
    assert [row["Grade"] for row in table("out/moodle.csv", "Identifier").values()] == ["20.00", "0.00", ""]
    assert "not in the worksheet: Bo" in done.stdout


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + WORKSHEET.replace("\n", "\r\n"),
        WORKSHEET.replace("\n", "\r"),
        "Grades for AdamW\n\n" + WORKSHEET + ",,,,,,\n",
        WORKSHEET.replace(",", ";").replace("20.00", "20,00"),
        WORKSHEET.replace(",", "\t").upper(),
        WORKSHEET.replace("Identifier", "ID")
        .replace("Grade", "Bewertung")
        .replace("Participant ", "Teilnehmer/in"),
    ],
)
def test_the_worksheet_reads_the_same_however_it_was_saved(text):
    filled, _ = Worksheet(write("sheet.csv", text)).filled(
        [Row("Ana", "moodle", "12", False, [], score=55.0)]
    )
    assert [row[3].replace(",", ".") for row in csv.reader(io.StringIO(filled))][1:] == ["", "11.00", ""]


@pytest.mark.parametrize(
    "content", ["", "a,b,c\n1,2,3", WORKSHEET.replace("20.00", "Pass"), WORKSHEET.encode("utf-16")]
)
def test_another_file_is_not_taken_for_a_worksheet(content):
    with pytest.raises(UsageError, match=r"sheet\.csv"):
        Worksheet(write("sheet.csv", content))


def test_a_gradescope_export_gives_each_member_of_a_group_a_row():
    roster = "submission_1:\n  :submitters:\n  - :name: Ana\n    :sid: '007'\n  - :name: Bo\n    :sid:\n"
    roster += "submission_3:\n  :submitters:\n  - :name: No Files\n    :sid: '9'\n"
    files = {"submission_metadata.yml": roster, "submission_1/adamw.py": "", "submission_2/adamw.py": ""}
    entries = collected({f"assignment_9_export/{name}": text for name, text in files.items()})
    assert [(entry.learner, entry.id) for entry in entries] == [
        ("Ana", "007"),
        ("Bo", "1"),
        ("No Files", "9"),
        ("submission_2", "2"),
    ]


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (
            ["ana.py", "bo/adamw.py", "cy.ipynb", "di.pdf", "hw_1_2_final.py"],
            ["ana", "bo", "cy", "di", "hw_1_2_final"],
        ),
        (["ana.py", "ana.pdf"], ["ana"]),
        (["hw_2024_1_ana.py", "hw_2024_1_bo.py"], ["hw_2024_1_ana", "hw_2024_1_bo"]),
        (["hw_2024_1_ana.py", "hw_2024_2_bo.py"], ["hw_2024_1_ana", "hw_2024_2_bo"]),
        (["hw_1_01_ana.py", "hw_2_02_bo.py"], ["hw_1_01_ana", "hw_2_02_bo"]),
        (["ana_7_80_adamw.py", "ana_7_81_draft.py"], ["ana"]),
        (["team_1_501_910_adamw.py", "team_1_502_911_adamw.py"], ["team_1 (501)", "team_1 (502)"]),
        (["ana_101_9001_2024_adamw.py"], ["ana"]),
        (["class/ana.py", "class/bo.py", "README.md"], ["ana", "bo"]),
        (["ana.py", "ana/adamw.py"], ["ana (ana)", "ana (ana.py)"]),
        (["class/week 1/ana.py", "class/week 1/bo.py"], ["ana", "bo"]),
        (
            ["class/adamw.py", "class/adamw-1.py", "class/adamw (1).py", "class/bo.py"],
            ["adamw", "adamw (1)", "adamw-1", "bo"],
        ),
        (["ana/adamw.py"], ["ana"]),
        (["class/adamw.py", "class/bo.py"], ["adamw", "bo"]),
        (["ana/submission/adamw.py", "ana/README.md"], ["ana"]),
        (["anon_a1_5_adamw.py", "LATE_anon_b2_6_adamw.py"], ["anon_a1", "anon_b2"]),
    ],
)
def test_no_learner_is_dropped_or_merged(files, names):
    assert [entry.learner for entry in collected(dict.fromkeys(files, RIGHT))] == names


@settings(max_examples=60)
@given(
    st.lists(
        st.lists(st.sampled_from(["..", "", ".", "a", "b.py", "C:", "\\.."]), min_size=1).map("/".join),
        unique=True,
    )
)
def test_no_name_in_a_zip_leads_outside(tmp_path_factory, names):
    root = tmp_path_factory.mktemp("zip")
    archive, target = write(root / "a.zip", zipped(dict.fromkeys(filter(None, names), "x"))), root / "in/side"
    try:
        unpack(archive, target, Allowance(100, 1))
    except BadArchive as error:
        assert "exists" in str(error) or "directory" in str(error)
    assert all(path == archive or path.is_relative_to(target) for path in root.rglob("*") if path.is_file())


def test_canvas_names_with_digits_keep_their_ids_and_the_later_upload_wins():
    names = ["ana_101_9001_adamw.py", "ana_101_9050_adamw-1.py", "ana_101_9051_helper-1.py"]
    names += ["team_7_112_9002_adamw.py", "team_7_LATE_113_9003_adamw.py", "zed_114_9004_20240001_adamw.py"]
    entries = collected({name: name for name in names})
    assert [(entry.id, entry.late) for entry in entries] == [
        ("101", False),
        ("112", False),
        ("113", True),
        ("114", False),
    ]
    assert {file.name: file.read_text() for file in entries[0].path.iterdir()} == {
        "adamw.py": names[1],
        "helper.py": names[2],
    }


def test_archives_have_limits_and_one_learners_bomb_is_only_theirs():
    bomb = zipped({f"{number}.py": b"0" * 30 * 2**20 for number in range(3)})
    ana, bo, cy = collected({"ana.zip": bomb, "bo/adamw.py": b"0" * 33 * 2**20, "cy.py": RIGHT})
    assert "more than the limit" in ana.notes[0]
    assert ([file.name for file in bo.path.iterdir()], cy.path.read_text()) == (["adamw.py.too-large"], RIGHT)
    with pytest.raises(BadArchive, match="2 files"):
        unpack(write("many.zip", zipped(dict.fromkeys("abc", ""))), Path("out"), Allowance(2, 1))


def test_a_rerun_grades_only_what_changed_and_the_class_page_groups_the_unknown():
    def rerun():
        return grader("batch", "class", "--out", "class/out").stdout

    write("class/=1+1.py", RIGHT), write("class/<i>cy.py", WRONG)
    (
        write("class/ana.py", learners.function(sign="- 3 *")),
        write("class/bo.py", learners.function(sign="- 3 *", style=1)),
    )
    assert "Graded 4, 0 unchanged" in rerun()
    page = Path("class/out/class.html").read_text()
    assert "2 learners:" in page and "&lt;i&gt;cy" in page and "coupled_decay" in page
    assert "'=1+1" in table("class/out/grades.csv")
    assert "Graded 0, 4 unchanged" in rerun()
    write("class/ana.py", RIGHT), Path("class/bo.py").unlink()
    assert "Graded 1, 2 unchanged" in rerun()
    assert table("class/out/grades.csv")["ana"]["score"] == "100"
    assert not Path("class/out/feedback/bo.html").exists()
    write("grader.toml", "feedback = 'verdicts'")
    assert "Graded 3, 0 unchanged" in rerun()
    assert table("class/out/grades.csv")["<i>cy"]["diagnosis"] == "coupled_decay"
    assert read_json("class/out/feedback/_i_cy.json")["diagnosis"] == []


def test_installing_a_missing_package_regrades_those_who_import_it():
    def rerun():
        return grader(
            "batch", "class", "--out", "out", PYTHONPATH=str(Path("site-packages").resolve())
        ).stdout

    write("class/ana.py", "import shapes\n" + RIGHT), write("class/bo.py", "\nimport shapes\n" + RIGHT)
    assert "2 not runnable: Your code imports 'shapes'" in rerun()
    write("site-packages/shapes.py", ""), write("site-packages/shapes-1.0.dist-info/METADATA", "")
    assert "(2 passed)" in rerun()


def test_an_interrupted_run_resumes():
    for number in range(24):
        write(f"class/{number}.py", RIGHT)
    batch = subprocess.Popen(
        [GRADER, "batch", "class", "--out", "out"], env=os.environ | {"TMPDIR": str(Path.cwd())}
    )
    journal = Path("out/results.jsonl")
    eventually(lambda: journal.exists() and journal.read_text().count("\n") >= 2)
    batch.send_signal(signal.SIGKILL)
    batch.wait()
    saved = journal.read_text().count("\n")
    journal.write_text(journal.read_text() + '{"learner": "half a li')
    assert f"Graded {24 - saved}, {saved} unchanged" in grader("batch", "class", "--out", "out").stdout
    assert [row["score"] for row in table("out/grades.csv").values()] == ["100"] * 24


def test_a_grader_failure_leaves_the_score_empty():
    check = "from grader.adamw.runs import *\nfrom grader.grading.exercise import check\n"
    write("bug.py", check + "@check(QUADRATIC, form='optimizer')\ndef bug(learner): 1 / 0")
    write("class/ana_1_1_a.py", RIGHT), write("class/bo_2_2_a.py", learners.optimizer())
    assert grader("batch", "class", "--out", "out", "--checks", "bug.py").returncode == 3
    assert [(row["score"], row["status"]) for row in table("out/grades.csv").values()] == [
        ("100", "passed"),
        ("", "grader_failure"),
    ]
    assert list(table("out/canvas.csv", "ID")) == ["", "1"]


@pytest.mark.skipif(os.geteuid() != 0, reason="Gradescope starts the script as root")
def test_the_gradescope_bundle_in_a_mock_of_its_layout():
    write("grader.toml", "[weights]\nT3 = 0")
    assert grader("bundle", "gradescope").returncode == 0
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile("gradescope.zip") as bundle:
        root = Path(folder)
        root.chmod(0o755)
        bundle.extractall(root / "source")
        script, results = (
            write(root / "run_autograder", bundle.read("run_autograder")),
            root / "results/results.json",
        )

        def graded(source, python=sys.executable):
            write(root / "submission/adamw-1.py", source)
            run(*WITHOUT_CONFINEMENT, "/bin/bash", script, GRADER_PYTHON=python)
            return read_json(results)

        write(root / "submission/helper.py", RIGHT)
        right = graded("from helper import adamw_step  # def adamw_step")
        assert (right["score"], right["output_format"], right["tests"][3]["max_score"]) == (100, "text", 0)
        assert right["extra_data"]["isolation"]["user"] == "nobody"
        assert "coupled_decay" in graded(WRONG)["output"]
        assert (
            "Permission denied" in graded(f"open('{root}/source/grader/adamw/steps.py')\n{RIGHT}")["output"]
        )
        assert "Permission denied" in graded(f"open('{results}', 'w')\n{RIGHT}")["output"]
        assert graded(RIGHT, python="false")["extra_data"] == {"grader_failure": True}


def test_the_classroom50_bundle_ignores_the_learners_own_files():
    assert grader("bundle", "classroom50", "--out", "bundle.zip").returncode == 0
    with zipfile.ZipFile("bundle.zip") as bundle:
        bundle.extractall("bundle")
    write("checkout/submission/adamw.py", WRONG), write("checkout/grader.toml", "[weights]\nT1 = 0\nT2 = 0")
    write("checkout/grader/__init__.py", "raise SystemExit"), write("checkout/result.json", "{}")
    environment = {"GRADER_PYTHON": sys.executable, "SUBMISSION_TAG": "submit/1", "COMMIT_URL": "c"}
    assert run(sys.executable, "../bundle/autograder.py", cwd="checkout", **environment).returncode == 0
    result = read_json("checkout/result.json")
    assert (result["schema"], result["submission"], result["review"]) == (
        "classroom50/result/v1",
        "submit/1",
        "c",
    )
    assert 10 < result["score"] < 70
