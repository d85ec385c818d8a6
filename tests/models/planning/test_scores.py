import pytest

from robotrial.models.planning.answer import Step
from robotrial.models.planning.scores import score_plan
from robotrial.models.planning.vocabulary import tidied


def put(item, container):
    return [Step("pick", item), Step("place", None, container)]


EXPERT = put("1", "2") + put("3", "4")


@pytest.mark.parametrize(
    ("plan", "scores"),
    [
        (EXPERT, [100, 100, 100, 100, 100]),
        ([], [0, 0, 0, 0, 0]),
        (put("1", "2"), [50, 50, 50, 50, 50]),
        (put("3", "4") + put("1", "2"), [100, 100, 100, 0, 90]),
        (put("1", "2") + put("3", "5"), [100, 75, 75, 50, 82.5]),
        (put("1", "5") + put("3", "4"), [100, 75, 75, 0, 77.5]),
        (put("2", "1"), [50, 0, 0, 0, 20]),
    ],
)
def test_scores_worked_by_hand(plan, scores):
    assert [*score_plan(EXPERT, plan).values()] == pytest.approx(scores)


def test_getting_there_is_not_scored_but_passing_over_a_thing_is():
    pick, place = put("1", "2")
    roundabout = [Step("go_home"), pick, Step("lift"), Step("moveto", None, "2"), place]
    assert score_plan(roundabout, [pick, place])["total_score"] == 100
    assert score_plan([pick, Step("moveto", None, "9"), place], [pick, place])["total_score"] < 70
    assert score_plan([pick, Step("lift")], [pick])["skill_match_score"] == 50


def test_vlabenchs_way_of_saying_it_scores_the_same():
    ours = [Step("open_door", "2"), *put("1", "2"), Step("push", "3", "4")]
    theirs = [
        *(Step("pick", "2"), Step("open_door", None, "2")),
        *(Step("pick", "1"), Step("insert", "1", "2")),
        *(Step("pick", "3"), Step("push", None, "4")),
    ]
    assert score_plan(ours, tidied(theirs))["total_score"] == 100
