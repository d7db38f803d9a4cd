import ast
import shutil
import zipfile

import pytest

from tests.helpers import ROOT, python


def test_the_wheel_carries_the_cards_without_shadowing_hugging_faces_datasets(tmp_path):
    left_out = shutil.ignore_patterns(".*", "runs", "build", "*.egg-info", "__pycache__")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=left_out)
    built = python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source)
    assert built.returncode == 0, built.stderr
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    assert not {"datasets", "tests", "experiments"} & {path.name for path in site.iterdir()}
    script = (
        "from mltc_tf.corpus.cards import *;"
        "print(CARDS, len(load_dataset(read_card('sample'), 'paper', Path()).train))"
    )
    assert python("-c", script, cwd=site).stdout.split() == [f"{site}/mltc_tf/_datasets", "480"]


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [("mltc_tf", {"magnet_tf", "hgcn_tf"}), ("magnet_tf", {"hgcn_tf"}), ("hgcn_tf", {"magnet_tf"})],
)
def test_imports_point_one_way(package, forbidden):
    for path in (ROOT / package).rglob("*.py"):
        imported = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                modules = [node.module] if hasattr(node, "module") else [a.name for a in node.names]
                imported |= {module.split(".")[0] for module in modules}
        allowed = {"transformers"} if path.name == "bert.py" else set()
        assert not imported & ({*forbidden, "experiments", "torch", "transformers"} - allowed), path
