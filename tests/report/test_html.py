import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

from benchmarks.report import html, side_tables
from benchmarks.report.contests import contests
from benchmarks.report.html.charts import CLASSES, charts, frontier
from tests.report.boards import make_board

BENGALI, ARABIC = "ধর্মীয়", "الإمارات"
MARKUP = ["<b>x</b>&lt;", '</script><img src="x.png" onerror="alert(1)">', "%{x}$a$", "01"]
LINK = '<a href="x.html">m</a>'


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    folder = tmp_path_factory.mktemp("html") / "suite"
    curve = [{"loss": loss, "validation_f1_macro": 0.5} for loss in (1.0, float("nan"), 0.5)]
    skills = {"best": 2.05, LINK: 2.0, "weak": 0.5}
    made = make_board(folder, skills, classes=(BENGALI, ARABIC, *MARKUP), about={"curve": curve})
    table = pd.DataFrame({"step": ["=<i>one</i>", "NA"], "gain": [0.123456, None]})
    side_tables.write(folder, "ablate", "best", table)
    return made


@pytest.fixture(scope="module")
def page(board):
    """The report in Chromium, with a list `trouble` of its errors, dialogues and requests."""
    browser = next(filter(None, map(shutil.which, ("google-chrome", "chromium"))), None)
    if browser is None:
        pytest.skip("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    address = html.write_report(board).as_uri()
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=browser).new_page(offline=True)
        page.trouble = trouble = []
        page.on("console", lambda m: m.type in ("error", "warning") and trouble.append(m.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("dialog", lambda dialog: (trouble.append("dialog"), dialog.dismiss()))
        page.on("request", lambda request: request.url != address and trouble.append(request.url))
        page.goto(address)
        yield page


def test_every_chart_is_drawn_with_no_error_and_no_request(page):
    assert page.locator("[data-chart]:has(svg)").count() == 8
    assert page.locator(".answer dd").all_text_contents() == [
        "best",
        LINK,
        f"{LINK}, 2,000 texts/s",
    ]
    assert "7 rows repeat" in page.text_content(".answer .warnings")
    assert page.trouble == []


def test_names_stay_text_in_tables_labels_and_hover_text(page):
    assert page.locator(".classes td.text").all_text_contents() == [BENGALI, ARABIC, *MARKUP]
    ticks = page.locator("[data-chart=confusion] .ytick").all_text_contents()
    assert {BENGALI, ARABIC, MARKUP[0], *MARKUP[2:]} <= {t.strip("\u2068\u2069") for t in ticks}
    page.locator("[data-chart=pairs] .nsewdrag").hover(position={"x": 20, "y": 50}, force=True)
    assert LINK in page.text_content("[data-chart=pairs] .hovertext")
    assert page.locator("main img, svg a, main i").count() == 0
    assert page.locator(".side-table td").all_text_contents() == ["=<i>one</i>", "0.123", "NA", ""]
    assert page.trouble == []


def test_arabic_on_a_chart_runs_from_right_to_left(page):
    tick = page.locator("[data-chart=confusion] .ytick text", has_text=ARABIC)
    first, last = tick.evaluate("text => [1, 8].map(at => text.getExtentOfChar(at).x)")
    assert first > last


def test_sorting_and_choosing_a_model(page):
    page.click(".leaderboard th:has-text('Texts/s')")
    assert page.locator(".leaderboard td.text").all_text_contents() == ["weak", LINK, "best"]
    before = page.text_content("[data-chart=confusion]")
    page.select_option("select", "weak")
    assert page.text_content("[data-chart=confusion]") != before
    assert page.trouble == []


def test_a_phone_in_dark_mode_needs_no_sideways_scrolling(page):
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 360, "height": 740})
    page.locator("[data-chart=roc]").scroll_into_view_if_needed()
    fits = """async () => {
        for (let i = 0; i < 200 && document.documentElement.scrollWidth > 360; i++)
            await new Promise(requestAnimationFrame);
        return [document.documentElement.scrollWidth,
                document.querySelector("[data-chart=roc]").layout.paper_bgcolor];
    }"""
    assert page.evaluate(fits) == [360, "#181e28"]
    assert page.trouble == []


def test_chart_numbers_agree_with_scikit_learn(board):
    [contest] = contests(board.read())
    model = charts(contest, board)["models"][0]
    [scored] = board.predictions(contest.best["predictions"]).by_seed()
    assert model["confusion"] == confusion_matrix(scored.labels, scored.guesses).tolist()
    x, y = np.array(model["curves"][0]["roc"]) / 1000
    exact = roc_auc_score(scored.labels == 0, scored.probabilities[:, 0])
    assert np.trapezoid(y, x) == pytest.approx(exact, abs=0.005)


def test_the_frontier_keeps_what_nothing_beats():
    assert frontier([(1, 3), (2, 2), (2, 2), (2, 1), (1, 2)]) == [True, True, True, False, False]


def test_fifty_models_on_two_tasks_stay_under_six_megabytes(tmp_path):
    skills = {f"stack-mlp:char-linearsvc+cbow-bilstm+model{i}": 1 + i / 50 for i in range(50)}
    for task in "ab":
        board = make_board(tmp_path, skills, classes=tuple("uvwxyz"), task=task)
    assert html.write_report(board).stat().st_size < 6e6


def test_many_classes_lost_predictions_and_a_damaged_table_are_reported(tmp_path):
    classes = tuple(f"c{i}" for i in range(CLASSES + 5))
    board = make_board(tmp_path, {"a": 3, "b": 1}, classes=classes)
    (tmp_path / board.read()["predictions"][1]).unlink()
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/stress-a.csv").write_text("")
    text = html.write_report(board).read_text(encoding="utf-8")
    for expected in ("and 5 are not", "missing or damaged", "stress-a.csv is damaged"):
        assert expected in text


@pytest.mark.parametrize(
    ("variant", "shown"),
    [
        ("balance=weights", "balance=weights"),
        ("params.own.C=8 params.own.depth=2 tune=5", "(C=8, depth=2) tune=5"),
        (
            "balance=smote params.hf:./v1.2.rate=0.5 params.hf:./v1.2.layers=3 params.b.C=1",
            "balance=smote hf:./v1.2(rate=0.5, layers=3) b(C=1)",
        ),
    ],
)
def test_a_rows_name_gives_each_models_parameters_together(tmp_path, variant, shown):
    [contest] = contests(make_board(tmp_path, {"own": 1}, variant=variant).read())
    assert contest.best["name"] == f"own {shown}"


def test_rows_of_the_paper_protocol_get_no_winner(tmp_path):
    make_board(tmp_path, {"honest": 1})
    clean, paper = contests(make_board(tmp_path, {"leaky": 3}, protocol="paper").read())
    assert (clean.best["model"], paper.best, paper.fastest) == ("honest", None, None)
