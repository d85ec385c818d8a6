"""The smallest Trainable, which draws from every source of randomness. As a program, it is `robotrial`."""

import random

import numpy as np
import torch
from safetensors.torch import save_file

from robotrial.data.names import ACTION, STATE
from robotrial.training import job
from robotrial.training.data import View
from robotrial.training.trainable import Trainable


class Toy(Trainable):
    default_epochs, default_batch_size = 3, 4
    view = View(pictures=(), action_steps=range(2))

    def build(self, data):
        self.noise = self.settings.policy.get("noise", 0.05)
        self.network = torch.nn.Sequential(torch.nn.Dropout(self.noise), torch.nn.Linear(8, 7))
        return self.network

    def optimizer(self):
        return torch.optim.AdamW(self.network.parameters())

    def schedule(self, total_steps):
        return lambda step: [self.settings.policy.get("rate", 0.05) * (1 - step / total_steps)]

    def loss(self, batch):
        state = torch.from_numpy(batch[STATE]) + self.noise * (random.random() - np.random.rand())  # noqa: NPY002
        return (self.network(state) - torch.from_numpy(batch[ACTION][:, 0])).square().mean()

    def predict(self, batch):
        return self.network(torch.from_numpy(batch[STATE]))[:, None].numpy()

    def save(self, folder):
        save_file(self.network.state_dict(), folder / "model.safetensors")


if __name__ == "__main__":
    from robotrial.cli import main

    job.find_trainable = lambda name: Toy
    main()
