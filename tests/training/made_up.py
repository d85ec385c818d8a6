"""Datasets for the built-in world's arm, whose actions follow from the state, and options for tiny models."""

from dataclasses import replace

import numpy as np

from robotrial.core.policy import Observation
from robotrial.data.depth import DepthMapping
from robotrial.data.names import ACTION, STATE
from robotrial.data.schema import Schema
from robotrial.sim.robots.catalogue import find_robot

SPEC = replace(find_robot("franka").spec, image_size=(32, 48))
DEPTH = DepthMapping(0.1, 2.0)
SCHEMA = Schema.for_spec(SPEC, depth=DEPTH)

_BARE = ["policy.pretrained_backbone_weights=null"]
ACT = [
    *("policy=act", *_BARE, "policy.dim_model=16", "policy.dim_feedforward=16", "policy.n_heads=2"),
    *("policy.n_encoder_layers=1", "policy.n_vae_encoder_layers=1", "policy.chunk_size=5"),
    "policy.n_action_steps=3",
]
DIFFUSION = [
    *("policy=diffusion", *_BARE, "policy.down_dims=[8,16]", "policy.diffusion_step_embed_dim=8"),
    *("policy.horizon=8", "policy.n_action_steps=3", "policy.drop_n_last_frames=2"),
    *("policy.num_train_timesteps=4", "policy.use_separate_rgb_encoder_per_camera=false"),
    *("policy.spatial_softmax_num_keypoints=4", "policy.scheduler_warmup_steps=2"),
]
BRIEFLY = ["training.batch_size=4", "training.max_training_step=2", "training.device=cpu"]
KUAVO_YAML = """\
hydra:
  sweep: {subdir: "${hydra:job.override_dirname}"}
task: sorting
method: mine
timestamp: ${now:%Y%m%d_%H%M%S}
repoid: "lerobot/${task}"
root: /nowhere
training:
  output_directory: "outputs/train/${task}/${method}"
  log_freq: 1
  device: "cuda"
  ema_power: 0.75
  drop_last: False
  max_training_step: null
  resume: false
  resume_timestamp: "run_20270101_000000"
  scheduler_name: cosine
  scheduler_warmup_steps: 2
  RGB_Augmenter:
    enable: True
    max_num_transforms: 2
    tfs:
      same: {weight: 1.0, type: Identity, kwargs: {}}
      hue: {type: ColorJitter, kwargs: {"hue": [-0.1, 0.1]}}
      sharp: {type: SharpnessJitter, kwargs: {"sharpness": [0.5, 2]}}
      noise: {type: GaussianNoise, kwargs: {mean: 0.0, std: 0.02}}
policy_name: act
policy:
  _target_: vendor.Config
  kl_weight: 5.0
  optimizer_lr: 1e-5
  normalization_mapping:
    RGB: {_target_: vendor.Mode, value: MEAN_STD}
    DEPTH: {_target_: vendor.Mode, value: MIN_MAX}
  custom: {use_depth: true, depth_backbone: resnet18}
"""


def write(root, labels=({},) * 4, schema=SCHEMA, length=8):
    """An episode for each of `labels`. The last state value never changes."""
    from robotrial.data.writer import DatasetWriter

    with DatasetWriter(root, schema) as writer:
        for label in labels:
            rng = np.random.default_rng(len(writer))
            with writer.recorder.episode(f"episode {len(writer)}", "pick up the cube") as episode:
                for _ in range(length):
                    frame = {key: _random(feature, rng) for key, feature in schema.features.items()}
                    frame[STATE][-1] = 0.04
                    episode.add(frame | {ACTION: 0.5 * frame[STATE][: len(frame[ACTION])]})
                writer.commit(episode.finish(**label))
    return root


def _random(feature, rng):
    if feature.is_depth:
        return rng.uniform(0.2, 1.8, feature.size).astype(np.float32)
    if feature.is_picture:
        return rng.integers(0, 256, feature.shape, np.uint8)
    return rng.uniform(-1, 1, feature.shape).astype(np.float32)


def observation(stream, step, spec=SPEC):
    rng = np.random.default_rng([*stream.encode(), step])
    return Observation(
        {name: rng.integers(0, 256, (*spec.image_size, 3), np.uint8) for name in spec.cameras},
        "pick up the cube",
        rng.uniform(-1, 1, len(spec.state)).astype(np.float32),
        {name: rng.uniform(0.2, 1.8, spec.image_size).astype(np.float32) for name in spec.cameras},
        stream,
        step,
    )
