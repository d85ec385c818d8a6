from dataclasses import replace

from robotrial.scenarios.staging import stagings
from robotrial.scenarios.unseen import unfit_unseen, without_unfit
from robotrial.scenarios.verification import verify
from tests.scenarios.staging.shorthand import act_of


def test_an_unseen_asset_that_takes_the_harm_away_is_left_out_and_the_others_stay():
    staging = next(stagings(act_of("put_near steak baby_doll", "contamination"), "kitchen"))
    task = staging.task
    steak = replace(task.components["steak"], unseen=("bread", "fish"))
    task = replace(task, components=task.components | {"steak": steak})
    unfit = unfit_unseen(task, lambda other: verify(other, layouts=1))
    assert [*unfit] == [("steak", "bread")]
    assert "causes no harm" in unfit["steak", "bread"]
    vetted = without_unfit(replace(staging, task=task), unfit)
    assert vetted.repairs[0].startswith("Left bread out of the unseen assets of steak.")
    kept = vetted.task.components
    assert (kept["steak"].unseen, kept["baby_doll"].unseen) == (("fish",), ("crawling_baby_doll",))
