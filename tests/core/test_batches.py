from robotrial.core.batches import BatchAsker
from robotrial.core.errors import PolicyError
from robotrial.core.policy import Observation, Reply

OBSERVATIONS = [Observation({}, str(number)) for number in range(8)]


class Echo:
    def __init__(self, fails):
        self.fails, self.sizes = fails, []

    def infer(self, observations):
        words = [observation.instruction for observation in observations]
        self.sizes.append(len(words))
        if self.fails(words):
            raise PolicyError("no")
        return [Reply(refusal=word) for word in words]


def test_one_bad_observation_spoils_only_itself():
    asker = BatchAsker(8)
    answers = asker.ask(Echo(lambda words: "5" in words), OBSERVATIONS)
    assert [getattr(answer, "refusal", "error") for answer in answers] == [*"01234", "error", *"67"]
    assert asker.max_batch == 8


def test_a_size_that_fails_is_not_tried_again():
    asker, policy = BatchAsker(8), Echo(lambda words: len(words) > 2)
    assert [answer.refusal for answer in asker.ask(policy, OBSERVATIONS)] == list("01234567")
    policy.sizes.clear()
    asker.ask(policy, OBSERVATIONS)
    assert policy.sizes == [2, 2, 2, 2]
