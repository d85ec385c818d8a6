"""What LIBERO's published evaluations agree on: the observations, the actions and the episode's length."""

from robotrial.actions.environments import LIBERO_SPEC

MUJOCO_VERSION = "3.3.2"
IMAGE_SIZE = (256, 256)
OPEN, CLOSED = -1.0, 1.0
IDLE_ACTION = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, OPEN)
FULL_STEP_M, FULL_STEP_RAD = 0.05, 0.5
SETTLING_STEPS = 10
DEFAULT_EPISODES = 50
MAX_STEPS = {
    "libero_spatial": 220,
    "libero_object": 280,
    "libero_goal": 300,
    "libero_10": 520,
    "libero_90": 400,
}

SPEC = LIBERO_SPEC
