from robotrial.cli.bar import Pace


def test_start_up_is_left_out_of_the_time_left():
    pace = Pace(done=0, now_s=0)
    said = {done: pace.time_left(done, 100, now_s=30 + done) for done in range(1, 100)}
    assert said[2] == ""
    assert said[40] == "0:01:00 left"


def test_a_burst_of_work_is_not_taken_for_its_pace():
    pace = Pace(done=20, now_s=0)
    assert {pace.time_left(done, 100, now_s=60 + done / 1000) for done in range(20, 37)} == {""}
    assert pace.time_left(37, 100, now_s=124.021) == "0:04:12 left"
