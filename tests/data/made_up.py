"""Episodes in which every picture shows its own number, and datasets in layouts that we do not write."""

import io
import json
from fractions import Fraction

import av
import numpy as np
from PIL import Image

from robotrial.core.spec import ActionSpec, Gripper, Spec
from robotrial.data.depth import DepthMapping
from robotrial.data.names import ACTION, STATE, depth_key, image_key
from robotrial.data.schema import Schema
from robotrial.data.writer import DatasetWriter

SIZE = (32, 48)
HEAD, WRIST, DEPTH = image_key("head_cam_h"), image_key("wrist_cam_l"), depth_key("head_cam_h")
SPEC = Spec(
    ActionSpec(("x", "y", "grip"), "delta", "m", 10, grippers=(Gripper(2, 0, 1),)),
    cameras=("head_cam_h", "wrist_cam_l"),
    depth_cameras=("head_cam_h",),
    image_size=SIZE,
    state=("shoulder", "elbow"),
)
SCHEMA = Schema.for_spec(SPEC, "kuavo4pro")
WITH_DEPTH = Schema.for_spec(SPEC, "kuavo4pro", DepthMapping.from_mm([0, 1500]))


def picture(number):
    """Twelve stripes, which are the bits of `number`."""
    stripes = (number >> np.arange(12) & 1) * 200 + 20
    return np.tile(stripes.repeat(SIZE[1] // 12)[None, :, None], (SIZE[0], 1, 3)).astype(np.uint8)


def number_in(image):
    stripes = image.reshape(len(image), 12, -1).mean(axis=(0, 2))
    return int((stripes > 120) @ (1 << np.arange(12)))


def frame(number, schema=SCHEMA):
    rng = np.random.default_rng(number)
    everything = {
        STATE: np.float32([number, rng.normal()]),
        ACTION: np.float32([number, *rng.normal(size=2)]),
        HEAD: picture(number),
        WRIST: picture(number + 2000),
        DEPTH: rng.integers(0, 1501, SIZE, np.uint16),
    }
    return {key: everything[key] for key in schema.features}


def record(recorder, episode, length=4, task=None, **labels):
    """Frame `step` has the number `10 * episode + step`."""
    with recorder.episode(f"bag{episode}", task or f"task {episode % 2}") as recording:
        for step in range(length):
            recording.add(frame(10 * episode + step, recorder.schema))
        return recording.finish(**labels)


def write(root, episodes, schema=SCHEMA, **options):
    with DatasetWriter(root, schema, **options) as writer:
        for episode in episodes:
            writer.commit(record(writer.recorder, episode))
    return root


def edit_info(root, change):
    file = root / "meta/info.json"
    info = json.loads(file.read_text())
    change(info)
    file.write_text(json.dumps(info))


def write_foreign(root, version, lengths, dtype="video", codec="libx264", drift_s=0.0):
    """As Kuavo's converter declares things. In v3.0 episodes share files, and each starts `drift_s` later."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    def place(name):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        return root / name

    def encode(name, numbers):
        with av.open(str(place(name)), "w") as container:
            stream = container.add_stream(codec, Fraction(30), options={"g": "12", "threads": "1"})
            stream.codec_context.height, stream.codec_context.width = SIZE
            for number in numbers:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture(number), format="rgb24")))
            container.mux(stream.encode())

    def png(number):
        Image.fromarray(picture(number)).save(buffer := io.BytesIO(), "PNG")
        return {"bytes": buffer.getvalue(), "path": f"frame_{number}.png"}

    episodes, rows = [], []
    for episode, length in enumerate(lengths):
        first = len(rows)
        episodes.append({"episode_index": episode, "tasks": ["抓取"], "length": length})
        for step in range(length):
            counters = {"frame_index": step, "episode_index": episode, "index": first + step, "task_index": 0}
            rows.append({ACTION: [first + step, 0.5], "timestamp": step / 30, **counters})
            rows[-1] |= {HEAD: png(first + step)} if dtype == "image" else {}
        if version == "v3.0":
            numbers = {
                f"{kind}/{name}_index": 0 for kind in ("data", f"videos/{HEAD}") for name in ("chunk", "file")
            }
            episodes[-1] |= numbers | {f"videos/{HEAD}/from_timestamp": first / 30 + episode * drift_s}
        else:
            pq.write_table(
                pa.Table.from_pylist(rows[first:]), place(f"data/{episode // 20}/{episode}.parquet")
            )
            if dtype == "video":
                encode(f"videos/{episode // 20}/{HEAD}/{episode}.mp4", range(first, len(rows)))
    if version == "v3.0":
        paths = ("data/{chunk_index}/{file_index}.parquet", "videos/{video_key}/{file_index:03d}.mp4")
        pq.write_table(pa.Table.from_pylist(rows), place("data/0/0.parquet"))
        pq.write_table(pa.Table.from_pylist(episodes), place("meta/episodes/chunk-000/file-000.parquet"))
        pq.write_table(
            pa.table({"task_index": [0], "__index_level_0__": ["抓取"]}), place("meta/tasks.parquet")
        )
        if dtype == "video":
            encode(f"videos/{HEAD}/000.mp4", range(len(rows)))
    else:
        paths = (
            "data/{episode_chunk}/{episode_index}.parquet",
            "videos/{episode_chunk}/{video_key}/{episode_index}.mp4",
        )
        place("meta/episodes.jsonl").write_text("".join(json.dumps(line) + "\n" for line in episodes))
        place("meta/tasks.jsonl").write_text('{"task_index": 0, "task": "抓取"}\n', encoding="utf-8")
    features = {
        ACTION: {"dtype": "float32", "shape": [2], "names": {"action_names": ["zarm_l1_link", "left_claw"]}},
        HEAD: {"dtype": dtype, "shape": [3, *SIZE], "names": ["channels", "height", "width"]},
    }
    info = {"codebase_version": version, "fps": 30, "total_episodes": len(lengths), "chunks_size": 20}
    info |= {"data_path": paths[0], "video_path": paths[1], "features": features}
    place("meta/info.json").write_text(json.dumps(info))
    return root
