"""Stopping a run, and reading its folder."""

import csv
from threading import Event

import robotrial


class StopsAt(robotrial.TrainListener):
    def __init__(self, step):
        self.step, self.stop = step, Event()

    def stepped(self, progress):
        if progress.step == self.step:
            self.stop.set()


def stopping_at(step):
    listener = StopsAt(step)
    return {"listener": listener, "stop": listener.stop}


def weights(run, epoch):
    return (run / f"epoch{epoch}" / "model.safetensors").read_bytes()


def metrics(run, *columns):
    with (run / "metrics.csv").open() as file:
        rows = [[row[name] for name in columns] for row in csv.DictReader(file)]
    return [[*map(float, row)] for row in rows if all(row)]
