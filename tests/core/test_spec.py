import msgspec
import pytest

from robotrial.core.errors import ConfigError
from robotrial.core.spec import ActionSpec, Gripper, Spec

ACTION = ActionSpec(("x", "grip"), "delta", "m", 20, grippers=(Gripper(1, open=1, closed=0),))


def test_lists_and_tuples_make_the_same_spec():
    spec = Spec(ACTION, ("front",), (4, 6), state=("x",))
    assert Spec(ACTION, ["front"], [4, 6], state=["x"]) == spec
    assert msgspec.json.decode(msgspec.json.encode(spec), type=Spec) == spec


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Gripper(0, 1, 1), "open=1 and closed=1"),
        (lambda: Gripper(0, float("nan"), 1), "open=nan"),
        (lambda: ActionSpec((), "delta", "m", 20), "names is empty"),
        (lambda: ActionSpec(("x", "x"), "delta", "m", 20), "names.*repeated"),
        (lambda: ActionSpec(("x",), "delta", "m", 0), "control_hz"),
        (lambda: ActionSpec(("x",), "delta", "m", 20, grippers=[Gripper(1, 1, 0)]), "grippers"),
        (lambda: Spec(ACTION, cameras="wrist"), "cameras.*list"),
        (lambda: Spec(ACTION, image_size=(0, 4)), "image_size"),
        (lambda: Spec(ACTION, image_size=(4, 4, 3)), "image_size"),
        (lambda: Spec(ACTION, image_orientation="flipped"), "upside_down"),
    ],
)
def test_impossible_specs_are_refused(make, message):
    with pytest.raises(ConfigError, match=message):
        make()
