import os
import sys
from pathlib import Path

import pytest
from cohort.pretend import make

from mscnet.cohort.listing import list_inputs
from mscnet.errors import UsageError
from mscnet.output.names import image_name

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other file systems do not allow this")


def names(*paths):
    return [item.image for item in list_inputs(paths).inputs]


def test_names_are_whole_paths_below_the_folder(tmp_path):
    files = ["a b,c.JPG", "site1/eye.01.jpg", "site2/eye.01.jpg", "stare/im1.ppm.gz", "é/眼.png"]
    assert names(make(tmp_path, files)) == files


def test_junk_is_passed_over(tmp_path):
    junk = ["Thumbs.db", ".DS_Store", "._eye.jpg", "notes.txt", "__MACOSX/eye.jpg", ".git/x.png", "@eaDir/eye.jpg"]
    listing = list_inputs([make(tmp_path, ["eye.jpg", *junk])])
    assert [item.image for item in listing.inputs] == ["eye.jpg"]
    assert listing.passed_over == ["Thumbs.db", "notes.txt"]


def test_junk_caught_by_a_pattern_is_skipped_not_failed(tmp_path):
    make(tmp_path, ["eye.jpg", "Thumbs.db", "._eye.jpg"])
    verdicts = {item.image: item.verdict for item in list_inputs(tmp_path.iterdir()).inputs}
    assert verdicts == {"eye.jpg": None} | dict.fromkeys(["Thumbs.db", "._eye.jpg"], ("skipped", "not a picture"))


def test_the_header_decides_without_a_picture_extension(tmp_path, sample):
    for name in ("IM0001", "eye.dat"):
        (tmp_path / name).write_bytes(sample.read_bytes()[:2000])
    assert names(make(tmp_path, ["README"])) == ["IM0001", "eye.dat"]


def test_a_format_that_cannot_be_read_still_gets_a_row(tmp_path):
    assert names(make(tmp_path, ["phone.HEIC"])) == ["phone.HEIC"]


def test_results_inside_the_input_are_passed_over(tmp_path):
    results = ["out/run.json", "out/journal/x", "out/images/eye.jpg/vessels.png", "out/replaced/1/a.png"]
    assert names(make(tmp_path, ["eye.jpg", "images/mine.jpg", *results])) == ["eye.jpg", "images/mine.jpg"]


def test_a_shared_name_gets_its_folders_in_any_order(tmp_path):
    make(tmp_path, ["a/x/eye.jpg", "b/x/eye.jpg", "c/eye.jpg", "c/only.jpg"])
    folders = [tmp_path / "a/x", tmp_path / "b/x", tmp_path / "c"]
    assert names(*folders) == names(*reversed(folders)) == ["a/x/eye.jpg", "b/x/eye.jpg", "c/eye.jpg", "only.jpg"]


def test_a_longer_name_never_takes_one_in_use(tmp_path):
    make(tmp_path, ["a/eye.jpg", "b/eye.jpg", "b/a/eye.jpg"])
    inputs = list_inputs([tmp_path / "a", tmp_path / "b"]).inputs
    assert len({item.image for item in inputs}) == 3
    assert next(item.path for item in inputs if item.image == "a/eye.jpg") == str(tmp_path / "b/a/eye.jpg")


def test_names_that_differ_in_case_clash_where_folders_would(tmp_path, monkeypatch):
    make(tmp_path, ["a/EYE.jpg", "b/eye.jpg"])
    monkeypatch.setattr("mscnet.output.names.sys", type("System", (), {"platform": "darwin"}))
    assert names(tmp_path / "a", tmp_path / "b") == ["a/EYE.jpg", "b/eye.jpg"]


def test_a_file_reached_twice_is_one_input(tmp_path):
    make(tmp_path, ["a/eye.jpg"])
    assert names(tmp_path, tmp_path / "a", tmp_path / "a/../a/eye.jpg") == ["a/eye.jpg"]


@linux_only
def test_links_are_followed_but_not_in_circles(tmp_path):
    make(tmp_path, ["in/eye.jpg", "elsewhere/far.jpg"])
    for name, target in {
        "far": "../elsewhere",
        "up": "..",
        "here": ".",
        "twin.jpg": "eye.jpg",
        "x.jpg": "x.jpg",
    }.items():
        (tmp_path / "in" / name).symlink_to(target)
    assert names(tmp_path / "in") == ["eye.jpg", "far/far.jpg", "twin.jpg", "x.jpg"]


@linux_only
def test_undecodable_bytes_are_spelt_out_and_stay_apart(tmp_path):
    found = names(make(tmp_path, [os.fsdecode(b"caf\xe9.jpg"), os.fsdecode(b"caf\xe8.jpg"), "caf%E9.jpg"]))
    assert "caf%E8.jpg" in found
    assert len(set(found)) == 3


def test_an_unreadable_folder_gets_a_row(tmp_path, monkeypatch):
    scandir = os.scandir

    def forbidding(path):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    make(tmp_path, ["locked/eye.jpg"])
    monkeypatch.setattr(os, "scandir", forbidding)
    [item] = list_inputs([tmp_path]).inputs
    assert (item.image, item.verdict) == ("locked/", ("failed", "the folder cannot be read: Permission denied"))


def test_a_missing_path_is_a_wrong_call(tmp_path):
    with pytest.raises(UsageError, match="no file or folder"):
        names(tmp_path / "typo")


@pytest.mark.parametrize(
    "name", ["=1+1.jpg", "-5.png", "@x/a.jpg", "+a.jpg", "00012", "2024/05/01", "1e5", "NA", "TRUE"]
)
def test_names_that_would_not_stay_text_get_a_dot(name):
    assert image_name(name) == f"./{name}"


@pytest.mark.parametrize("name", ["12.jpg", "IM0001", "a/=1.jpg", "1.2.840.113619"])
def test_other_names_are_left_alone(name):
    assert image_name(name) == name
