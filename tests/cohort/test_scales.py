import pytest

from mscnet.cohort.listing import Input
from mscnet.cohort.scales import scales_for
from mscnet.errors import UsageError

INPUTS = [Input(name, f"/data/photos/{name}") for name in ("a/eye.01.jpg", "b/é, x.png")]
EXPECTED = {"a/eye.01.jpg": 6.5, "b/é, x.png": 12.0}


@pytest.fixture
def read(tmp_path):
    def read(text, inputs=INPUTS, encoding="utf-8"):
        (tmp_path / "scales.csv").write_bytes(text.encode(encoding))
        return scales_for(tmp_path / "scales.csv", inputs)

    return read


@pytest.mark.parametrize("option", [6.5, "6.5", "6,5", "6.5 µm"])
def test_one_number_is_for_all(option):
    assert scales_for(option, INPUTS) == dict.fromkeys(EXPECTED, 6.5)


@pytest.mark.parametrize(
    "text",
    [
        'image,um_per_px\na/eye.01.jpg,6.5\n"b/é, x.png",12\n',
        "\ufeffImage;Scale\r\na/eye.01.jpg;6,5\r\nb/é, x.png;12,0\r\n;\r\n",
        "sep=;\nimage;µm/px\na/eye.01.jpg;6,5\nb/é, x.png;1,2E+01",
        "Scales by image\t\t\n\nMicrons per pixel\tcamera\tFile name\n6.5\tA\teye.01.jpg\n12\tB\té, x.png\n",
        '"","image","Scale (µm/px)"\r"1", "a\\eye.01.jpg" ,"6,5"\r"2","b\\é, x.png", 12 µm\r',
        'image,scale\nC:\\study\\a\\EYE.01.JPG,6.5\n"/data/photos/b/e\u0301, x.png",12\nother.jpg,7\n',
        'image,scale\neye.01,6.5\nimage,scale\n"é, x",12\neye.01,6.5\n',
    ],
)
def test_tables_as_people_save_them(read, text):
    assert read(text) == EXPECTED


def test_a_windows_code_page_in_the_heading_does_no_harm(read):
    assert read("image;µm per pixel\neye.01.jpg;6,5\n", INPUTS[:1], "cp1252") == {"a/eye.01.jpg": 6.5}


def test_a_windows_code_page_in_a_name_is_refused(read):
    with pytest.raises(UsageError, match=r"line 3.*save the table as CSV UTF-8"):
        read("image;scale\neye.01.jpg;6,5\né, x.png;12\n", encoding="cp1252")


def test_inputs_without_a_scale_are_named(read, caplog):
    assert read('image,scale\neye.01.jpg,6.5\n"é, x.png",NA\n') == {"a/eye.01.jpg": 6.5}
    assert "no scale for 1 of the inputs, such as 'b/é, x.png'" in caplog.text


def test_a_whole_name_is_not_lent_to_a_namesake(read):
    inputs = [Input(name, f"/data/{name}") for name in ("eye.jpg", "a/eye.jpg", "eye.png")]
    assert read("image,scale\neye.jpg,6\n", inputs) == {"eye.jpg": 6}


def test_another_folder_is_another_photograph(read):
    assert read('image,scale\nc/eye.01.jpg,6\n"b/é, x.png",12\n') == {"b/é, x.png": 12}


def test_a_site_gets_its_own_scale_from_a_table_of_all(read):
    inputs = [Input("eye.jpg", "/data/site1/eye.jpg"), Input("new.jpg", "/data/site1/new.jpg")]
    text = "image,scale\nsite2/eye.jpg,7\nsite1/eye.jpg,6\nsite2/new.jpg,7\nC:\\site3\\new.jpg,8\n"
    assert read(text, inputs) == {"eye.jpg": 6}


def test_a_name_that_fits_two_inputs_is_refused(read):
    with pytest.raises(UsageError, match=r"could be 'a/eye\.jpg' or 'b/eye\.jpg'"):
        read("image,scale\neye.jpg,6\n", [Input(name, f"/data/{name}") for name in ("a/eye.jpg", "b/eye.jpg")])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,scale\neye.01.jpg,0.0065\n", "line 2.*if that is millimetres, give 6.5"),
        ("image,scale\neye.01.jpg,6,5\n", "line 2 has more cells"),
        ("image,scale\neye.01.jpg,6.5\neye.01.jpg,7\n", "line 3.*different scale"),
        ("image,scale\neye.01.jpg,06-May\n", "line 2: '06-May' is not a number"),
        ("image,age\neye.01.jpg,65\n", "one column named `um_per_px`"),
        ("image,scale (px/um)\neye.01.jpg,2\n", "one column named `um_per_px`"),
        ("image,scale x,scale y\neye.01.jpg,6,7\n", "one column named `um_per_px`"),
        ("eye.01.jpg,6.5\n", "no header"),
        ("", "no header"),
        ("image,scale\nother.jpg,6.5\n", "names none of the inputs"),
    ],
)
def test_doubtful_tables_are_refused_with_the_cause(read, text, message):
    with pytest.raises(UsageError, match=message):
        read(text)


@pytest.mark.parametrize("option", ["0", "-6", "6000", "nan", "missing.csv"])
def test_bad_options_are_refused(option):
    with pytest.raises(UsageError, match="--um-per-px"):
        scales_for(option, INPUTS)
