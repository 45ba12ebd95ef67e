"""The networks in OpenVINO: real ones for agreement, and tiny ones for what can go wrong."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import save_file

from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.bundle.manifest import Tuned
from physalia_etl.classify.features import MemoryCache
from physalia_etl.classify.picture.encoder import Picture, PictureEncoder
from physalia_etl.classify.runtime import converted, networks, pretrained
from physalia_etl.classify.runtime.in_openvino import OpenVinoNetwork
from physalia_etl.classify.scorer import Scorer, Subject
from physalia_etl.evidence import Verdict
from physalia_etl.settings import ModelSettings
from scripts.sample import draw_picture
from tests.classify.test_scorer import HARMLESS, LESSONS, pair
from tests.training import tiny

STARTER = Bundle.starter()
CAPTIONS, RESNET, DINO, SIGLIP, _ = STARTER.manifest.networks
TINY_SIGLIP = SIGLIP.model_copy(update={"side": tiny.SIDE})
PICTURES = list(np.random.default_rng(0).normal(size=(20, 3, tiny.SIDE, tiny.SIDE)).astype("f4"))

# Notes every use of the network in each Python process, and lets none of them happen.
WATCHER = """
import atexit, os, sys
def note(line):
    with open(os.environ["WATCHED"], "a") as file:
        print(line, file=file)
def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "urllib.Request"):
        note(f"{event} {arguments}")
        raise OSError("no connection is allowed")
sys.addaudithook(watch)
watched = ("openvino", "openvino_telemetry", "torch", "transformers")
atexit.register(lambda: note(" ".join(name for name in watched if sys.modules.get(name))))
"""
SCORING = f"""
import numpy as np
from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.runtime import networks
from physalia_etl.settings import load_settings
networks.MIN_CONVERTED_BYTES = 0
spec = Bundle.starter().manifest.networks[3].model_copy(update={{"side": {tiny.SIDE}}})
networks.load_network(spec, load_settings().models)([np.ones((3, spec.side, spec.side), "f4")])
"""
SIGNAL_AFTER_FREEING = """
import signal
signal.signal(signal.SIGINT, lambda *_: print("received"))
first, second = (networks.load_network(spec, load_settings().models) for _ in range(2))
del first
del second
signal.raise_signal(signal.SIGINT)
"""


@pytest.fixture(scope="module")
def first_use(tmp_path_factory):
    """A folder in which a watched process has scored with a network that it had to convert."""
    import transformers

    folder = tmp_path_factory.mktemp("fast")
    tiny.write_networks(folder / "networks")
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 2}
    config = transformers.SiglipVisionConfig(image_size=tiny.SIDE, num_hidden_layers=1, **sizes)
    transformers.SiglipVisionModel(config).save_pretrained(folder / "networks" / SIGLIP.base.name)
    (folder / "sitecustomize.py").write_text(WATCHER)
    (folder / "user").mkdir()
    # OpenVINO's telemetry spares continuous integration, and is on for a new user.
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("CI", "PHYSALIA_"))}
    variables |= {
        "HOME": str(folder / "user"),
        "PYTHONPATH": str(folder),
        "WATCHED": str(folder / "watched.txt"),
        "PHYSALIA_HOME": str(folder / "home"),
        "PHYSALIA_MODELS__DEVICE": "cpu",
        "PHYSALIA_MODELS__FOLDER": str(folder / "networks"),
        "PHYSALIA_MODELS__CACHE": str(folder / "cache"),
    }
    subprocess.run([sys.executable, "-c", SCORING], env=variables, cwd=folder, check=True)
    return folder


@pytest.fixture
def settings(first_use, tmp_path, monkeypatch):
    """A cache of its own, with the converted network."""
    monkeypatch.setattr(networks, "MIN_CONVERTED_BYTES", 0)
    shutil.copytree(first_use / "cache", tmp_path / "cache")
    return ModelSettings(folder=first_use / "networks", cache=tmp_path / "cache", device="cpu")


def difference(features, exact):
    return np.linalg.norm(features - exact) / np.linalg.norm(exact)


def run(spec, settings, inputs):
    return networks.load_network(spec, settings)(inputs)


def in_torch(spec, settings, inputs):
    return run(spec, settings.model_copy(update={"runtime": "torch"}), inputs)


def test_neither_converting_nor_scoring_connects_and_only_the_converter_imports_torch(first_use):
    lines = (first_use / "watched.txt").read_text().splitlines()
    assert [line for line in lines if line] == ["openvino torch transformers", "openvino"]
    assert not (first_use / "user" / "intel").exists()


def test_features_depend_on_neither_the_order_nor_the_company(settings):
    network = networks.load_network(TINY_SIGLIP, settings)
    assert isinstance(network, OpenVinoNetwork)
    features = network(PICTURES)
    assert np.array_equal(features, network(PICTURES[::-1])[::-1])
    assert np.array_equal(features[:1], network(PICTURES[:1]))
    assert max(map(difference, features, in_torch(TINY_SIGLIP, settings, PICTURES))) < 0.05


def test_an_input_that_fails_leaves_the_network_usable(settings):
    def inputs():
        yield from PICTURES
        raise KeyboardInterrupt

    network = networks.load_network(TINY_SIGLIP, settings)
    with pytest.raises(KeyboardInterrupt):
        network(inputs())
    assert len(network(PICTURES[:2])) == 2


def test_ctrl_c_does_not_crash_after_networks_were_freed(settings):
    variables = os.environ | {"PHYSALIA_MODELS": settings.model_dump_json()}
    line = [sys.executable, "-c", SCORING + SIGNAL_AFTER_FREEING]
    assert subprocess.check_output(line, env=variables, text=True) == "received\n"


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the limit is for x86")
def test_a_limit_to_avx2_still_runs_in_openvino(settings):
    variables = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    variables |= {"PHYSALIA_MODELS": settings.model_dump_json()}
    line = [sys.executable, "-c", f"{SCORING}\nimport sys; print('torch' in sys.modules)"]
    assert subprocess.check_output(line, env=variables, text=True) == "False\n"


@pytest.mark.parametrize("pattern", ["*/*.bin", "*/*.xml"])
def test_a_damaged_conversion_is_dropped_and_the_run_goes_on(settings, pattern, caplog):
    for file in settings.cache.glob(pattern):
        file.write_bytes(file.read_bytes()[:100])
    features = run(TINY_SIGLIP, settings, PICTURES)
    assert np.array_equal(features, in_torch(TINY_SIGLIP, settings, PICTURES))
    assert "will be made again" in caplog.text
    assert not list(settings.cache.glob("*.openvino"))


def test_a_cache_that_cannot_be_written_only_slows_the_run(settings, tmp_path, caplog):
    (tmp_path / "file").touch()
    blocked = settings.model_copy(update={"cache": tmp_path / "file" / "cache"})
    assert len(run(TINY_SIGLIP, blocked, PICTURES)) == len(PICTURES)
    assert "set PHYSALIA_MODELS__CACHE" in caplog.text


def test_tuned_weights_are_converted_once_for_two_workers(settings, tmp_path, caplog):
    tuned = Tuned(sha256="a" * 64, folder=tmp_path)
    bias = {"bert.encoder.layer.0.output.LayerNorm.bias": np.arange(tiny.WIDTH, dtype="f4")}
    save_file(bias, tuned.file)
    spec = CAPTIONS.model_copy(update={"layers": 1, "tuned": tuned, "second_segment": "picture"})
    (old,) = settings.cache.glob("*.openvino")
    os.utime(old, (0, 0))
    (killed := settings.cache / "draft-1-bert.openvino").mkdir()
    with ThreadPoolExecutor() as pool:
        fast, _ = pool.map(networks.load_network, [spec] * 2, [settings] * 2)
    assert caplog.text.count("Preparing") == 1
    assert not old.exists() and not killed.exists()
    captions = [np.array([2, *range(4, end), 3, 9, 3]) for end in (4, 7, 30)]
    assert isinstance(fast, OpenVinoNetwork)
    assert max(map(difference, fast(captions), in_torch(spec, settings, captions))) < 0.02


def test_other_weights_under_the_same_name_are_converted_anew(settings, tmp_path, monkeypatch):
    def refuse(*_):
        raise converted.ConversionError("asked to convert")

    monkeypatch.setattr(converted, "_convert", refuse)
    source = shutil.copytree(pretrained.resolve(SIGLIP.base, settings), tmp_path / "copy")
    assert converted.prepare(TINY_SIGLIP, source, settings).parent == settings.cache
    (source / "model.safetensors").write_text("others")
    with pytest.raises(converted.ConversionError, match="asked to convert"):
        converted.prepare(TINY_SIGLIP, source, settings)


@pytest.mark.parametrize("spec", [RESNET, DINO, SIGLIP], ids=lambda spec: spec.kind)
def test_the_real_picture_networks_agree_with_torch_and_are_cached_apart(spec, tmp_path):
    draw_picture(1).save(tmp_path / "drawing.jpg")
    cache = MemoryCache()
    (fast,), (exact,) = (
        PictureEncoder(spec, ModelSettings(runtime=runtime), cache).encode(
            [Picture("key", tmp_path / "drawing.jpg")]
        )
        for runtime in ("openvino", "torch")
    )
    assert difference(fast, exact) < 0.1
    assert len(cache.features) == 2


def test_real_verdicts_equal_torchs_and_the_cascade_changes_none(test_data):
    folders = ("physalia", "cnidaria", "beach")
    photos = [[pair(f) for f in sorted((test_data / "photos" / n).iterdir())[:3]] for n in folders]
    albums = [*zip(*photos, strict=True), *zip(photos[1], photos[2], strict=True), photos[0], ()]
    captions = (HARMLESS + LESSONS) * 2
    subjects = [Subject(c, tuple(album)) for c, album in zip(captions, albums, strict=False)]
    fast = Scorer(STARTER, ModelSettings()).score_posts(subjects)
    plain = Scorer(STARTER, ModelSettings(runtime="torch", cascade=False)).score_posts(subjects)
    assert [score.verdict for score in fast] == [score.verdict for score in plain]
    assert {Verdict.YES, Verdict.NO} <= {score.verdict for score in fast}
    assert None in {score.caption_score for score in fast}
    assert None not in {score.caption_score for score in plain}
