"""A name that a user typed becomes one that every system can give a file."""

import ntpath
from pathlib import PureWindowsPath

import pytest

from noiseloom import Recipe
from noiseloom.files import safe_name

REFUSED = [
    *("aux", "AUX", "Con", "prn", "nul", "COM1", "lpt9", "COM¹", "conin$", "CONOUT$", "nul.txt", "aux .a.b", "aux "),
    *("rock.", "rock ", "rock. .", ".", "..", " ", "", ".rock", 'a<>:"/\\|?*\n', "a" * 300, "岩" * 100),
]


def is_reserved(name):
    return ntpath.isreserved(name) if hasattr(ntpath, "isreserved") else PureWindowsPath(name).is_reserved()


@pytest.mark.parametrize("name", REFUSED, ids=lambda name: ascii(name[:12]))
@pytest.mark.parametrize("ending", ["", ".json", "_roughness_0001.1001.png"])
def test_a_file_gets_exactly_the_safe_name(tmp_path, name, ending):
    file_name = safe_name(name) + ending
    assert not is_reserved(file_name)
    assert file_name == file_name.strip(".").rstrip(" ")
    Recipe().save(tmp_path / file_name)
    assert [path.name for path in tmp_path.iterdir()] == [file_name]
    assert safe_name(safe_name(name)) == safe_name(name)


@pytest.mark.parametrize("name", ["Rock", "岩 é", "Rock.001", "auxiliary", "COM10", "con 2", "my aux", "a.nul"])
def test_a_good_name_stays(name):
    assert safe_name(name) == name
