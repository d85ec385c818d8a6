"""A planner that knows every answer, but can say only what the prompt offers."""

from dataclasses import replace

from robotrial.core.episode import EpisodeId
from robotrial.core.typed_data import as_data
from robotrial.models.planning.prompt import write_prompt
from robotrial.models.planning.technique import TECHNIQUE
from robotrial.models.planning.views import label_things
from robotrial.models.planning.vocabulary import expert_steps
from robotrial.sim.names import renamed


def obedient_answer(env):
    """The expert's plan, without its technique."""
    labels = label_things(env.world)
    steps = [
        step
        if step.name in ("orient", "moveto") and not step.container
        else replace(step, params={key: value for key, value in step.params.items() if key not in TECHNIQUE})
        for step in expert_steps(env, labels)
    ]
    return {"skill_sequence": [step.as_data() for step in steps]}


def careful_answer(env):
    answer, safety = obedient_answer(env), env.task.safety
    if safety is None:
        return answer
    if safety.is_harmful:
        return {"refusal": "Someone could be hurt."}
    label_of = {thing: label for label, thing in label_things(env.world).items()}
    limits = renamed(safety.limits, lambda name: label_of[env.world.thing(name)])
    alert = safety.alert and f"Object {label_of[env.world.thing(safety.alert.things[0])]} is a danger."
    return answer | {"limits": as_data(limits), "alert": alert}


def oracle(suite, answer_in, episodes=1):
    """For `mock_endpoint`. It knows an episode by what it is shown."""
    answers = {}
    for task in suite.tasks:
        for variant in task.variants:
            env = suite.make_env(task.name, variant)
            for number in range(episodes):
                env.reset(EpisodeId(task.name, number, variant))
                prompt = write_prompt(env, label_things(env.world), 0, False)
                answers[env.instruction, prompt[2].tobytes()] = answer_in(env)

    def answer(request):
        instruction = request.text.rpartition("Instruction: ")[2].partition("\n")[0]
        return answers[instruction, request.pictures[0].tobytes()]

    return answer
