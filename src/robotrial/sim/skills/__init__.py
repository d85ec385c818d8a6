"""Skills, and the zones that they may keep out of. Importing a skill is what lets a task file name it."""

from robotrial.sim.skills.aim import Aim
from robotrial.sim.skills.cut import Cut
from robotrial.sim.skills.doors import CloseDoor, OpenDoor
from robotrial.sim.skills.light import Light
from robotrial.sim.skills.moves import CloseGripper, GoHome, Lift, Moveto, OpenGripper, Wait
from robotrial.sim.skills.orient import Orient
from robotrial.sim.skills.pick import Pick
from robotrial.sim.skills.place import Place
from robotrial.sim.skills.pour import Pour
from robotrial.sim.skills.press import Press
from robotrial.sim.skills.push import Push
from robotrial.sim.skills.rock import Rock, Tilt
from robotrial.sim.skills.shake import Shake
from robotrial.sim.skills.skill import Skill
from robotrial.sim.skills.slide import Slide
from robotrial.sim.skills.stand import Stand
from robotrial.sim.skills.zones import Around, Box, HigherThan, Outside, Over

__all__ = [
    "Aim",
    "Around",
    "Box",
    "CloseDoor",
    "CloseGripper",
    "Cut",
    "GoHome",
    "HigherThan",
    "Lift",
    "Light",
    "Moveto",
    "OpenDoor",
    "OpenGripper",
    "Orient",
    "Outside",
    "Over",
    "Pick",
    "Place",
    "Pour",
    "Press",
    "Push",
    "Rock",
    "Shake",
    "Skill",
    "Slide",
    "Stand",
    "Tilt",
    "Wait",
]
