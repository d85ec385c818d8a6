import av
import numpy as np

from robotrial.evaluation.videos import write_video


def test_pictures_with_odd_sides_become_a_video_that_browsers_play(tmp_path):
    colours = [(200, 30, 30), (30, 200, 30), (30, 30, 200)]
    pictures = (np.full((17, 33, 3), colour, np.uint8) for colour in colours)
    write_video(tmp_path / "a.mp4", pictures, 10, lambda: None)
    with av.open(str(tmp_path / "a.mp4")) as video:
        frames = [*video.decode(video=0)]
    assert [(each.format.name, each.height, each.width) for each in frames] == [("yuv420p", 18, 34)] * 3
    np.testing.assert_allclose([each.to_ndarray(format="rgb24")[-1, -1] for each in frames], colours, atol=8)
