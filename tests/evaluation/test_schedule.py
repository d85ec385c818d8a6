import random

import pytest

from robotrial.core.episode import EpisodeId
from robotrial.evaluation.schedule import Schedule


def episodes_of(tasks, each):
    return [EpisodeId(str(task), number) for task in range(tasks) for number in range(each)]


@pytest.mark.parametrize("seed", range(30))
def test_every_episode_is_handed_out_once_and_no_worker_holds_three_tasks(seed):
    rng = random.Random(seed)
    episodes, workers = episodes_of(rng.randint(1, 12), rng.randint(1, 20)), rng.randint(1, 6)
    schedule, played = Schedule(episodes, workers), []
    held = {worker: [] for worker in range(workers)}
    while held:
        worker = rng.choice(list(held))
        while len(held[worker]) < 8 and (episode := schedule.take(worker)):
            held[worker].append(episode)
        assert len({episode.task for episode in held[worker]}) <= 2
        if held[worker]:
            played.append(held[worker].pop(rng.randrange(len(held[worker]))))
            schedule.finish(worker, played[-1])
        else:
            del held[worker]
    assert sorted(played) == sorted(episodes)


def test_workers_start_on_different_tasks_and_stay_there():
    schedule = Schedule(episodes_of(2, 5), 2)
    assert [schedule.take(worker).task for worker in "abab"] == ["0", "1", "0", "1"]


def test_the_first_worker_to_ask_leaves_the_others_their_share():
    schedule = Schedule(episodes_of(1, 6), 2)
    assert len(list(iter(lambda: schedule.take("a"), None))) == 3
