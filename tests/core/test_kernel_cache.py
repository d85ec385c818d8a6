import runpy

from robotrial.core.kernel_cache import source_digest

KERNEL = """
from robotrial.core.kernel_cache import named_by_sources

@named_by_sources
def kernel(): ...
"""


def test_a_kernels_name_changes_with_the_files_beside_it(tmp_path):
    def name(folder, helper):
        folder.mkdir()
        (folder / "helper.py").write_text(helper, encoding="utf-8")
        (folder / "kernel.py").write_text(KERNEL, encoding="utf-8")
        return runpy.run_path(str(folder / "kernel.py"))["kernel"].__qualname__

    first = name(tmp_path / "first", "SCALE = 1")
    assert name(tmp_path / "same", "SCALE = 1") == first
    assert name(tmp_path / "edited", "SCALE = 2") != first


def test_a_digest_is_the_same_with_windows_line_endings(tmp_path):
    for name, ending in ("unix", b"\n"), ("windows", b"\r\n"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "helper.py").write_bytes(b"SCALE = 1" + ending)
    assert source_digest(tmp_path / "unix") == source_digest(tmp_path / "windows")
