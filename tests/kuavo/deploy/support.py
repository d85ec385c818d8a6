from dataclasses import replace

import numpy as np

from robotrial.core.policy import Reply
from robotrial.kuavo.layout import Layout

CONFIG = """\
env:
  env_name: Kuavo-Sim
  head_init: [0, 0.209]
  ros_rate: 20
  image_size: &SIZE [64, 48]
  depth_range: &RANGE [0, 1500]
  obs_key_map:
    head_cam_h: [/cam_h/color/image_raw/compressed, CompressedImage, 30, *SIZE]
    wrist_cam_l: [/cam_l/color/image_raw/compressed, CompressedImage, 30, *SIZE]
    wrist_cam_r: [/cam_r/color/image_raw/compressed, CompressedImage, 30, *SIZE]
    depth_h: [/cam_h/depth/image_raw/compressedDepth, CompressedImage, 30, *SIZE, *RANGE]
    joint_q: [/sensors_data_raw, sensorsData, 500]
    qiangnao: [/dexhand/state, JointState, 500]
    leju_claw: [/leju_claw_state, lejuClawState, 500]
    rq2f85: [/gripper/state, JointState, 500]
  max_age_s: 20
  connect_timeout_s: 60
inference:
  task: sorting
  method: act
  timestamp: run_1
  epoch: best
  max_episode_steps: 6
"""
RESULTS = "outputs/eval/sorting/act/run_1/epochbest"
MAX_STEP_RAD = 3 / 20


def spec_of(eef_type="rq2f85", which_arm="both", only_arm=True, hz=20, size=(48, 64), depth=()):
    return replace(Layout(eef_type, which_arm, only_arm).spec(hz, size, False), depth_cameras=depth)


class Script:
    """Replies with what `act` makes of the step and of the episode's first state, and keeps what it saw."""

    def __init__(self, act=lambda step, start: start, **conventions):
        self.act, self.spec, self.seen, self._starts = act, spec_of(**conventions), [], {}

    def infer(self, observations):
        return [Reply(np.atleast_2d(self._act(each))) for each in observations]

    def reset(self, stream):
        self._starts.pop(stream, None)

    def _act(self, observation):
        if observation.stream == "warm-up":
            return np.zeros(len(self.spec.action.names))
        self.seen.append(observation)
        start = self._starts.setdefault(observation.stream, observation.state)
        return self.act(observation.step, start.astype(float))


def creeping(step, start):
    """Each arm's first joint moves on by 0.01 rad a step, and its gripper is closed."""
    start[::8] -= 0.01 * (step + 1)
    start[7::8] = 1
    return start


class Creeper(Script):
    def __init__(self):
        super().__init__(creeping)
