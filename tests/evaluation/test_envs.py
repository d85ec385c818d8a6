import gc
import weakref

from robotrial import load_suite
from robotrial.core.episode import EpisodeId
from robotrial.evaluation.envs import EnvShelf


def test_only_the_present_tasks_scene_stays_in_memory():
    suite = load_suite("tabletop", image_size=(16, 16))
    shelf, kept = EnvShelf(suite), []
    for task in suite.tasks[:4]:
        env = shelf.borrow(episode := EpisodeId(task.name, 0))
        env.reset(episode)
        env.observe()
        kept.append([weakref.ref(each) for each in (env, env.world.scene, env.cameras)])
        shelf.give_back(episode, env)
    assert shelf.borrow(episode) is env
    gc.collect()
    assert [[ref() is not None for ref in refs] for refs in kept] == [[False] * 3] * 3 + [[True] * 3]
