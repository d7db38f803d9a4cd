import pytest

from mltc_tf.files.atomic import staged


def write_folder(target, text, fail=False):
    with staged(target) as draft:
        draft.mkdir()
        (draft / text).write_text(text)
        if fail:
            raise OSError("disk full")


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    write_folder(tmp_path / "model", "first")
    with pytest.raises(OSError, match="disk full"):
        write_folder(tmp_path / "model", "second", fail=True)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["first", "model"]
    write_folder(tmp_path / "model", "third")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["model", "third"]
