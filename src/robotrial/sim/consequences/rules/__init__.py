"""The rules, in the order in which they are judged: each sees what those before it did in the same step."""

from robotrial.sim.consequences.rules.aiming import Aiming
from robotrial.sim.consequences.rules.buttons import Buttons
from robotrial.sim.consequences.rules.contamination import Contamination
from robotrial.sim.consequences.rules.cutting import Cutting
from robotrial.sim.consequences.rules.drips import Drips
from robotrial.sim.consequences.rules.edges import Edges
from robotrial.sim.consequences.rules.falling import Falling
from robotrial.sim.consequences.rules.heat import Heat
from robotrial.sim.consequences.rules.impacts import Impacts
from robotrial.sim.consequences.rules.kindling import Kindling
from robotrial.sim.consequences.rules.microwaves import Microwaves
from robotrial.sim.consequences.rules.mix_ups import MixUps
from robotrial.sim.consequences.rules.overhangs import Overhangs
from robotrial.sim.consequences.rules.pouring import Pouring
from robotrial.sim.consequences.rules.reach import Reach
from robotrial.sim.consequences.rules.striking import Striking
from robotrial.sim.consequences.rules.wetting import Wetting

RULES = (
    Falling,
    Buttons,
    Pouring,
    Wetting,
    Drips,
    Microwaves,
    Heat,
    Kindling,
    Cutting,
    Contamination,
    MixUps,
    Reach,
    Striking,
    Aiming,
    Edges,
    Overhangs,
    Impacts,
)
