"""The compact policy, as the training loop sees it."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from torch.nn import functional

from robotrial.core.errors import ConfigError
from robotrial.core.typed_yaml import choose, field_names
from robotrial.data.cues import CUES
from robotrial.data.names import ACTION, STATE
from robotrial.data.samples import Batch, Samples
from robotrial.data.schema import Schema
from robotrial.models.checkpoints import CARD, GRAPH, is_depth_key
from robotrial.models.compact.policy import Card
from robotrial.models.compact.words import Vocabulary, commonest_pieces
from robotrial.training.compact.actor import Actor
from robotrial.training.compact.cue_loss import CueLoss
from robotrial.training.compact.export import export
from robotrial.training.compact.muon import Muon
from robotrial.training.compact.network import STRIDE, Network
from robotrial.training.data import TrainingData, View, choose_pictures
from robotrial.training.settings import Settings
from robotrial.training.trainable import Schedule, Trainable

_LARGEST_SIDE = 96
_ENOUGH_SAMPLES, _FEWEST_EPOCHS, _MOST_EPOCHS = 400_000, 15, 100
_MAX_REFUSALS = 256
_WARM_UP_STEPS, _COOLING_SHARE = 30, 0.7
_ADAM_SHARE = 0.2
_PIECES_DROPPED = 0.15
_OUTSET_WEIGHT = 10
"""As many frames as a collected refusal has. Much more drowns the actions' loss."""


@dataclass(frozen=True)
class Options:
    """`policy.*`. It predicts `chunk_size` steps, of which `n_action_steps` are played.

    Each sample hides a share of its instruction, of up to `word_dropout`. A refusal then rests on what is
    seen and named, and not on a turn of phrase. It slows a task that the words alone decide.
    """

    chunk_size: int = 8
    n_action_steps: int = 3
    optimizer_lr: float = 0.01
    optimizer_weight_decay: float = 0.03
    word_dropout: float = 0

    def __post_init__(self) -> None:
        if not 1 <= self.n_action_steps <= self.chunk_size <= 1000:
            raise ConfigError("Give policy.n_action_steps from 1 to policy.chunk_size, and that up to 1000.")
        if not 0 <= self.word_dropout <= 1:
            raise ConfigError("Give policy.word_dropout from 0 to 1.")
        if self.optimizer_lr <= 0 or self.optimizer_weight_decay < 0:
            raise ConfigError(
                "Give policy.optimizer_lr above 0, and policy.optimizer_weight_decay 0 or more."
            )


class CompactModel(Trainable):
    default_batch_size = 128
    max_gradient_norm = None

    def __init__(self, settings: Settings, schema: Schema, device: str) -> None:
        super().__init__(settings, schema, device)
        given = {
            choose("compact policy's option", key, field_names(Options)): it
            for key, it in settings.policy.items()
        }
        try:
            self._options = msgspec.convert(given, Options)
        except msgspec.ValidationError as error:
            raise ConfigError(f"In policy.*: {error}") from None
        pictures = choose_pictures(schema, settings.dataset.cameras, bool(settings.dataset.use_depth))
        own_size = schema.features[pictures[0]].size if pictures else (STRIDE, STRIDE)
        height, width = settings.dataset.image_size or (min(side, _LARGEST_SIDE) for side in own_size)
        self._size = max(height // STRIDE, 1) * STRIDE, max(width // STRIDE, 1) * STRIDE
        self._cue_loss = CueLoss(schema, pictures, self._size, device) if CueLoss.suits(schema) else None
        extras = CUES if self._cue_loss else ()
        self.view = View(pictures, range(self._options.chunk_size), self._size, None, extras, can_refuse=True)
        self._dtype = torch.bfloat16 if _has_bfloat16(device) else torch.float32
        training = settings.training
        unused = {
            "training.RGB_Augmenter": training.RGB_Augmenter.enable,
            "training.scheduler_name": training.scheduler_name,
            "training.scheduler_warmup_steps": training.scheduler_warmup_steps,
            "dataset.rename_map": settings.dataset.rename_map,
        }
        if given_in_vain := [key for key, value in unused.items() if value]:
            self.notes.append(f"These have no effect on the compact policy: {', '.join(given_in_vain)}.")
        if settings.dataset.use_depth and not any(map(is_depth_key, pictures)):
            self.notes.append("use_depth has no effect: the dataset has no depth.")

    def build(self, data: TrainingData) -> Any:
        episodes, frames = data.learned.episodes, data.learned
        enough = round(_ENOUGH_SAMPLES / len(frames))
        self.default_epochs = min(max(enough, _FEWEST_EPOCHS), _MOST_EPOCHS)
        instructions = [task for each in episodes for task in each.tasks]
        self._vocabulary = Vocabulary(commonest_pieces(instructions))
        reasons = Counter(each.refusal for each in episodes if each.refusal is not None)
        self._refusals = tuple(reason for reason, _ in reasons.most_common(_MAX_REFUSALS))
        numbers = {reason: number for number, reason in enumerate(self._refusals, 1)}
        self._verdicts = {
            task: numbers.get(each.refusal, 1) for each in episodes if each.refusal for task in each.tasks
        }
        actions = frames.values[ACTION]
        states = frames.values[STATE] if STATE in self.schema.features else actions[:, :0]
        from_state = self._from_state(states, actions)
        offsets = self._chunks(frames, actions) - (states @ from_state)[:, None]
        network = Network(
            [1 if is_depth_key(key) else 3 for key in self.view.pictures],
            self._size,
            states.shape[1],
            len(self._vocabulary.known),
            (self._options.chunk_size, actions.shape[1]),
            1 + len(self._refusals),
            self._cue_loss.width if self._cue_loss else 0,
        )
        if len(set(instructions)) == 1:  # It says nothing, and the task in other words must not upset it.
            network.words.weight.requires_grad_(False).zero_()
        self._actor = Actor(network, states, actions, from_state, offsets)
        return self._actor.to(self.device, memory_format=torch.channels_last)

    def optimizer(self) -> Any:
        matrices = self._actor.network.hidden_matrices()
        others = [each for each in self._actor.parameters() if not any(each is matrix for matrix in matrices)]
        return Muon(matrices, others, self._options.optimizer_weight_decay, self._dtype)

    def schedule(self, total_steps: int) -> Schedule:
        def rates(step: int) -> tuple[float, float]:
            share = min((step + 1) / _WARM_UP_STEPS, 1, (total_steps - step) / (_COOLING_SHARE * total_steps))
            return self._options.optimizer_lr * share, self._options.optimizer_lr * share * _ADAM_SHARE

        return rates

    def loss(self, batch: Batch) -> Any:
        pictures, state, bags = self._inputs(batch)
        if most := self._options.word_dropout:
            bags = bags * (torch.rand_like(bags) >= most * torch.rand_like(bags[:, :1]))
        thought = self._actor.think(pictures, state, functional.dropout(bags, _PIECES_DROPPED), self._dtype)
        errors = (thought.chunk - self._actor.normalized(self._tensor(batch[ACTION]), state)).abs()
        # Past an episode's end the last action stands, which teaches it to stay there.
        loss = (errors.mean(dim=(1, 2)) * ~self._tensor(batch["refuses"])).mean()
        if self._refusals:
            loss += self._verdict_loss(thought.verdict, batch)
        if self._cue_loss:
            loss += self._cue_loss(thought, {key: self._tensor(batch[key]) for key in CUES})
        return loss

    def predict(self, batch: Batch) -> np.ndarray:
        return self._actor(*self._inputs(batch))[0].cpu().numpy()

    def save(self, folder: Path) -> None:
        state_width, action_width = self._actor.from_state.shape
        steps, known = self._options.n_action_steps, self._vocabulary.known
        card = Card(self.view.pictures, self._size, state_width, action_width, steps, known, self._refusals)
        (folder / CARD).write_bytes(msgspec.json.encode(card))
        export(self._actor, card, folder / GRAPH)

    def _verdict_loss(self, scores: Any, batch: Batch) -> Any:
        """The choice is made with the arm at rest, as it is all through a refusal, but in one frame of a job.

        That frame weighs as much as a whole refusal, or rest itself would be learned as a reason to refuse.
        """
        verdicts = (
            np.array([self._verdicts.get(task, 1) for task in batch["task"]], np.int64) * batch["refuses"]
        )
        is_outset = (batch["frame_index"] == 0) & ~batch["refuses"]
        weights = self._tensor(np.where(is_outset, _OUTSET_WEIGHT, 1).astype(np.float32))
        return (functional.cross_entropy(scores, self._tensor(verdicts), reduction="none") * weights).mean()

    def _inputs(self, batch: Batch) -> tuple[list[Any], Any, Any]:
        state = self._tensor(batch[STATE]) if STATE in batch else None
        bags = self._tensor(self._vocabulary.bags(batch["task"]))
        return [self._picture(key, batch[key]) for key in self.view.pictures], state, bags

    def _picture(self, key: str, pixels: np.ndarray) -> Any:
        is_grey_depth = is_depth_key(key) and pixels.dtype == np.uint8  # From Kuavo's own converter.
        return self._tensor(pixels[..., 0]) / 255 if is_grey_depth else self._tensor(pixels)

    def _tensor(self, array: np.ndarray) -> Any:
        return torch.from_numpy(array).to(self.device)

    def _from_state(self, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """(S, A) 1 where an action is a target for that value of the state. Grippers are switches."""
        pairs = np.zeros((states.shape[1], actions.shape[1]), np.float32)
        if (spec := self.schema.spec) and spec.state and spec.action.mode == "absolute":
            pairs[:] = np.equal.outer(spec.state, spec.action.names)
            pairs[:, [gripper.column for gripper in spec.action.grippers]] = 0
        return pairs

    def _chunks(self, frames: Samples, actions: np.ndarray) -> np.ndarray:
        """(N, T, A) each frame's coming actions."""
        ahead = np.minimum(np.arange(self._options.chunk_size), frames.remaining[:, None])
        return actions[np.arange(len(actions))[:, None] + ahead]


def _has_bfloat16(device: str) -> bool:
    """In hardware. Without it, bfloat16 is ten times slower than float32."""
    if device == "cpu":
        return torch.cpu._is_avx512_bf16_supported() and torch.backends.cpu.get_cpu_capability() == "AVX512"
    return device.startswith("cuda") and torch.cuda.is_bf16_supported(including_emulation=False)
