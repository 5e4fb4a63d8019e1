import pytest

from .clips import meeting, swapped, write_video


@pytest.fixture(scope="session")
def video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / "meeting.avi", meeting())


@pytest.fixture
def table():
    return swapped(meeting())
