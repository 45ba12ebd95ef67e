import ast
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = Path(__file__).parents[1]
FOLDERS = ("physalia_etl", "dags", "models", "sql")
BUILD = "from setuptools.build_meta import build_wheel; build_wheel('.')"
# What is declared, and the distribution that it brings and that holds the module.
BRINGS = {"apache-airflow": "apache-airflow-task-sdk", "python-levenshtein": "levenshtein"}


@pytest.mark.skipif(not (PROJECT / ".git").exists(), reason="this is not a git checkout")
def test_the_wheel_holds_the_tracked_files_of_the_package_and_no_other(tmp_path):
    listed = subprocess.check_output(["git", "ls-files", "-z"], cwd=PROJECT, text=True)
    expected = set()
    for name in filter(None, listed.split("\0")):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(PROJECT / name, tmp_path / name)
        if name.partition("/")[0] in FOLDERS:
            expected.add(f"physalia_etl/{name.removeprefix('physalia_etl/')}")
    (tmp_path / "dags" / "__pycache__").mkdir()
    (tmp_path / "dags" / "__pycache__" / "nightly.cpython-311.pyc").touch()

    subprocess.run([sys.executable, "-c", BUILD], cwd=tmp_path, check=True)

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        held = {name for name in wheel.namelist() if not re.match(r"[^/]*\.dist-info/", name)}
    assert held == expected


def imported_modules():
    for file in (file for folder in FOLDERS for file in (PROJECT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_imported_library_is_a_declared_dependency():
    listed = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]
    declared = {canonicalize_name(Requirement(line).name) for line in listed}
    declared |= {BRINGS[name] for name in declared & BRINGS.keys()}
    holders = packages_distributions()
    modules = set(imported_modules()) - sys.stdlib_module_names - {"physalia_etl"}
    held_by = {module: set(map(canonicalize_name, holders.get(module, ()))) for module in modules}
    assert [module for module, names in held_by.items() if not names & declared] == []
