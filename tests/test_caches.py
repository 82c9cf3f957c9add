"""A file stands where a folder would have to be, which stops root too."""

import os
import runpy
import tempfile

import pytest

from gardenpath import caches

pytestmark = pytest.mark.skipif(not hasattr(os, "geteuid"), reason="needs Unix's permissions")
KERNEL = "from gardenpath.caches import compiled\n@compiled()\ndef double(x):\n    return 2 * x\n"


@pytest.fixture
def homeless(tmp_path, monkeypatch):
    """The folder for temporary files, on a machine with no other place to write."""
    for name in ("home", "__pycache__"):
        (tmp_path / name).touch()
    (tmp_path / "tmp").mkdir(0o700)
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path / "home")})
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    monkeypatch.setattr(caches, "private_folder", caches.private_folder.__wrapped__)
    return tmp_path / "tmp"


def loaded_from_the_cache(source):
    double = runpy.run_path(str(source), run_name=__name__)["double"]
    assert double(2) == 4
    return bool(double.stats.cache_hits)


def test_a_read_only_install_with_no_home_compiles_once(homeless, write):
    source = write("kernel.py", KERNEL)
    assert [loaded_from_the_cache(source) for _ in range(2)] == [False, True]
    assert len(list(homeless.iterdir())) == 1


def test_with_no_place_to_write_it_still_runs(homeless, write):
    homeless.rmdir()
    assert not loaded_from_the_cache(write("kernel.py", KERNEL))


def test_code_is_never_loaded_from_where_others_can_write(homeless, write):
    source = write("kernel.py", KERNEL)
    loaded_from_the_cache(source)
    caches.private_folder().chmod(0o777)
    assert [loaded_from_the_cache(source) for _ in range(2)] == [False, True]
    homeless.chmod(0o777)
    assert caches.private_folder() is None
    homeless.chmod(0o1777)  # as /tmp is, where only its owner can replace a folder
    assert loaded_from_the_cache(source)


def test_libraries_get_a_place_unless_the_user_gave_one(homeless):
    os.environ["HF_HOME"] = "models"
    caches.house_libraries()
    for name in ("MPLCONFIGDIR", "TORCHINDUCTOR_CACHE_DIR"):
        assert os.environ[name].startswith(str(homeless))
    assert os.environ["HF_HOME"] == "models"
