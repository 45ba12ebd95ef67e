"""The networks in OpenVINO: real ones for agreement, and tiny ones for what can go wrong."""

import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import save_file

from physalia_etl.classify import agreement, base_models, networks, prepared, processor
from physalia_etl.classify.agreement import CHECKED_INPUTS, Agreement, difference
from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.caption_scores import encode_texts
from physalia_etl.classify.encoders import CaptionEncoder, PictureEncoder
from physalia_etl.classify.fast_networks import FastNetwork
from physalia_etl.classify.features import MemoryCache
from physalia_etl.classify.fusion import log_odds, probability
from physalia_etl.classify.heads import LinearHead
from physalia_etl.classify.looks import CLOSE_CALLS
from physalia_etl.classify.lots import look_at
from physalia_etl.classify.manifest import Tuned
from physalia_etl.classify.scorer import Scorer, Subject
from physalia_etl.classify.threads import side_by_side
from physalia_etl.classify.views import Views, pixel_values
from physalia_etl.evidence import Verdict
from physalia_etl.settings import ModelSettings
from scripts.sample import draw_picture
from tests.classify.test_scorer import HARMLESS, SECOND_HAND, pair
from tests.training import tiny

STARTER = Bundle.starter()
CAPTIONS, RESNET, SIGLIP = STARTER.manifest.networks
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
from pathlib import Path
from physalia_etl.classify import networks
from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.encoders import PictureEncoder
from physalia_etl.classify.lots import look_at
from physalia_etl.settings import load_settings
networks.MIN_CONVERTED_BYTES = 0
spec = Bundle.starter().manifest.second_look.encoder.model_copy(update={{"side": {tiny.SIDE}}})
look_at({{"key": Path("picture.jpg")}}, PictureEncoder(spec, load_settings().models).encode, None)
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
    draw_picture(0, 96).save(folder / "picture.jpg")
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
    """A cache of its own, with the converted network and no checks yet."""
    monkeypatch.setattr(networks, "MIN_CONVERTED_BYTES", 0)
    unchecked = shutil.ignore_patterns("agreement-*")
    shutil.copytree(first_use / "cache", tmp_path / "cache", ignore=unchecked)
    return ModelSettings(folder=first_use / "networks", cache=tmp_path / "cache", device="cpu")


@pytest.fixture
def reduced():
    if not (processor.has_bf16() or processor.has_int8()):
        pytest.skip("this processor runs only fp32")


def run(spec, settings, inputs):
    return list(map(networks.load_network(spec, settings), inputs))


def in_torch(spec, settings, inputs):
    return run(spec, settings.model_copy(update={"runtime": "torch"}), inputs)


def test_neither_converting_nor_scoring_connects_and_only_the_converter_imports_torch(first_use):
    lines = (first_use / "watched.txt").read_text().splitlines()
    assert [line for line in lines if line] == ["openvino torch transformers", "openvino"]
    assert not (first_use / "user" / "intel").exists()


def test_features_depend_on_neither_the_check_nor_the_order_nor_the_company(settings):
    network = networks.load_network(TINY_SIGLIP, settings)
    assert isinstance(network, FastNetwork)
    features = list(map(network, PICTURES))
    again = networks.load_network(TINY_SIGLIP, settings)
    with ThreadPoolExecutor(5) as pool:
        assert np.array_equal(features, list(pool.map(again, PICTURES[::-1]))[::-1])
    assert max(map(difference, features, in_torch(TINY_SIGLIP, settings, PICTURES))) < 0.05


def test_the_check_goes_on_across_runs_and_then_ends(settings, reduced):
    for inputs in (PICTURES[:3], PICTURES, PICTURES):
        run(TINY_SIGLIP, settings, inputs)
    (marks,) = settings.cache.glob("*/agreement-*")
    assert len(marks.read_bytes()) == CHECKED_INPUTS


def test_a_disagreement_gives_fp32_at_once_and_for_good(settings, reduced, monkeypatch, caplog):
    with monkeypatch.context() as strict:
        for precision in ("int8", "bf16"):
            strict.setitem(agreement.MAX_DIFFERENCE, ("siglip", precision), 1e-9)
        features = run(TINY_SIGLIP, settings, PICTURES)
    assert max(map(difference, features, in_torch(TINY_SIGLIP, settings, PICTURES))) < 1e-4
    assert "so it runs in fp32" in caplog.text
    assert networks.load_network(TINY_SIGLIP, settings).precision == "fp32"
    monkeypatch.setattr(processor, "identity", lambda: "another-machine")
    assert networks.load_network(TINY_SIGLIP, settings).precision != "fp32"


def test_a_refusal_that_cannot_be_saved_holds_for_the_run(settings, reduced, monkeypatch, caplog):
    monkeypatch.setattr(processor, "identity", lambda: "no/such/folder")
    for precision in ("int8", "bf16"):
        monkeypatch.setitem(agreement.MAX_DIFFERENCE, ("siglip", precision), 1e-9)
    network = networks.load_network(TINY_SIGLIP, settings)
    features = side_by_side(network, PICTURES)
    assert max(map(difference, features, in_torch(TINY_SIGLIP, settings, PICTURES))) < 1e-4
    assert network.precision == "fp32"
    assert caplog.text.count("not exact enough") == processor.has_bf16() + processor.has_int8()


def test_a_refusal_outlasts_other_processes_approval(tmp_path):
    one, other, exact = Agreement(tmp_path / "a", 0.1), Agreement(tmp_path / "a", 0.1), np.ones(4)
    for _ in range(CHECKED_INPUTS):
        other.note(exact, exact)
    one.note(exact * np.nan, exact)
    assert one.is_refused and not other.is_refused
    assert Agreement(tmp_path / "a", 0.1).is_refused


@pytest.mark.parametrize(
    ("differences", "is_refused"),
    [([0.25] + [0.05] * 15, False), ([0.12] * 16, True), ([0.35] + [0] * 15, True)],
)
def test_one_odd_picture_is_borne_but_not_a_steady_error(tmp_path, differences, is_refused):
    checks, exact = Agreement(tmp_path / "a", 0.1), np.ones(4)
    for share in differences:
        checks.note(exact * (1 + share), exact)
    assert checks.is_refused == is_refused


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the limit is for x86")
def test_with_only_avx2_the_networks_run_in_fp32(settings):
    program = f"{SCORING}\nprint(networks.load_network(spec, load_settings().models).precision)"
    variables = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    variables |= {"PHYSALIA_MODELS": settings.model_dump_json()}
    line, folder = [sys.executable, "-c", program], settings.folder.parent
    assert subprocess.check_output(line, env=variables, cwd=folder, text=True) == "fp32\n"


@pytest.mark.parametrize("pattern", ["*/*.bin", "*/network.bin", "*/*.xml"])
def test_a_damaged_conversion_is_dropped_and_the_run_goes_on(settings, pattern, caplog):
    for file in settings.cache.glob(pattern):
        file.write_bytes(file.read_bytes()[:100])
    features = run(TINY_SIGLIP, settings, PICTURES)
    assert np.array_equal(features, in_torch(TINY_SIGLIP, settings, PICTURES))
    assert "will be made again" in caplog.text
    assert not list(settings.cache.glob("*.openvino"))


def test_a_cache_that_is_deleted_in_mid_run_is_made_again_once(settings, reduced, caplog):
    network = networks.LazyNetwork(TINY_SIGLIP, settings)
    side_by_side(network, PICTURES)
    shutil.rmtree(settings.cache)
    features = side_by_side(lambda values: network(values, exact=True), PICTURES)
    assert max(map(difference, features, in_torch(TINY_SIGLIP, settings, PICTURES))) < 1e-4
    assert caplog.text.count("Preparing") == 1


def test_whatever_may_download_or_convert_runs_where_ctrl_c_arrives(settings, monkeypatch):
    resolve, askers = base_models.resolve, []

    def watched(*arguments):
        askers.append(threading.current_thread())
        return resolve(*arguments)

    monkeypatch.setattr(base_models, "resolve", watched)
    plain = settings.model_copy(update={"runtime": "torch"})
    encoder = CaptionEncoder(CAPTIONS.model_copy(update={"layers": 1}), plain)
    encode_texts(encoder, [(caption, "") for caption in SECOND_HAND], None)
    assert set(askers) == {threading.current_thread()}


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
    assert isinstance(fast, FastNetwork)
    assert max(map(difference, map(fast, captions), in_torch(spec, settings, captions))) < 0.02


def test_other_weights_under_the_same_name_are_converted_anew(settings, tmp_path, monkeypatch):
    def refuse(*_):
        raise prepared.ConversionError("asked to convert")

    monkeypatch.setattr(prepared, "_convert", refuse)
    source = shutil.copytree(base_models.resolve(SIGLIP.base, settings), tmp_path / "copy")
    assert prepared.prepare(TINY_SIGLIP, source, settings).parent == settings.cache
    (source / "model.safetensors").write_text("others")
    with pytest.raises(prepared.ConversionError, match="asked to convert"):
        prepared.prepare(TINY_SIGLIP, source, settings)


@pytest.mark.parametrize("spec", [RESNET, SIGLIP], ids=lambda spec: spec.kind)
def test_the_real_picture_networks_agree_with_torch(spec, tmp_path):
    draw_picture(1).save(tmp_path / "drawing.jpg")
    inputs, settings = (
        [pixel_values(Views(tmp_path / "drawing.jpg").whole(), spec)],
        ModelSettings(),
    )
    (features,) = run(spec, settings, inputs)
    assert difference(features, *in_torch(spec, settings, inputs)) < 0.1


def test_real_verdicts_equal_torchs_and_the_cascade_changes_none(test_data):
    folders = ("physalia", "cnidaria", "beach")
    photos = [[pair(f) for f in sorted((test_data / "photos" / n).iterdir())[:5]] for n in folders]
    albums = [*zip(*photos, strict=True), *zip(photos[1], photos[2], strict=True), photos[0], ()]
    captions = (HARMLESS + SECOND_HAND) * 2
    subjects = [Subject(c, tuple(album)) for c, album in zip(captions, albums, strict=False)]
    fast = Scorer(STARTER, ModelSettings()).score_posts(subjects)
    plain = Scorer(STARTER, ModelSettings(runtime="torch", cascade=False)).score_posts(subjects)
    assert [score.verdict for score in fast] == [score.verdict for score in plain]
    assert {Verdict.YES, Verdict.NO} <= {score.verdict for score in fast}
    assert None in {score.caption_score for score in fast}
    assert None not in {score.caption_score for score in plain}


def test_a_close_call_is_taken_again_in_fp32_and_kept(test_data, tmp_path):
    key, file = pair(test_data / "photos/physalia/0220cd88fdb8.jpg")
    cache = MemoryCache()
    (fast,) = Scorer(STARTER, ModelSettings(), cache).score_pictures([(key, file)]).values()
    (exact,) = Scorer(STARTER, ModelSettings(runtime="torch")).score_files([file])
    assert any(low < exact.probability < high for low, high in CLOSE_CALLS)
    assert fast.probability == pytest.approx(exact.probability, abs=0.005)
    bare = Scorer(STARTER, ModelSettings(folder=tmp_path), cache)
    assert bare.score_pictures([(key, tmp_path / "gone.jpg")]) == {key: fast}


def test_an_albums_other_pictures_are_not_opened_after_a_sure_one(test_data, tmp_path):
    _, animal = pair(test_data / "photos/physalia/d7bac58f9469.jpg")
    album = (("b", tmp_path / "gone.jpg"), ("a", animal))
    (score,) = Scorer(STARTER, ModelSettings()).score_posts([Subject(None, album)])
    assert (score.verdict, score.best_picture) == (Verdict.YES, "a")


@pytest.mark.parametrize("lead", [-0.02, 0.02])
def test_rounding_moves_no_picture_across_the_gate(test_data, tmp_path, lead):
    """Each animal gets a bundle whose gate lies just beside its first score in fp32."""
    plain, cache = ModelSettings(runtime="torch"), MemoryCache()
    photos = sorted((test_data / "photos/physalia").iterdir())[:2]
    # Rounding moves the last two by over 0.6 in log-odds, one down and one up.
    photos += map(photos[0].with_stem, ("76244c8ec7a6", "b6623b9438f3"))
    files = dict(map(pair, photos))
    head = LinearHead.of(STARTER, "picture", STARTER.manifest.picture.head)
    for key, features in look_at(files, PictureEncoder(RESNET, plain).encode, None).items():
        gate = probability(log_odds(head.read(features).score) - lead)
        plan = STARTER.manifest.second_look.model_copy(update={"gate": gate, "spot_gate": 1})
        manifest = STARTER.manifest.model_copy(update={"second_look": plan})
        scorer = Scorer(Bundle.write(tmp_path, manifest, STARTER.tensors), ModelSettings(), cache)
        (score,) = scorer.score_pictures([(key, files[key])]).values()
        was_ruled_out = score.probability == pytest.approx(head.read(features).score, abs=5e-4)
        assert was_ruled_out == (lead < 0)


def test_a_run_in_torch_takes_no_rounded_features_from_the_cache(tmp_path):
    draw_picture(1).save(tmp_path / "drawing.jpg")
    files, cache = dict([pair(tmp_path / "drawing.jpg")]), MemoryCache()
    look_at(files, PictureEncoder(RESNET, ModelSettings()).encode, cache)
    plain = PictureEncoder(RESNET, ModelSettings(runtime="torch"))
    kept, anew = (look_at(files, plain.encode, one) for one in (cache, None))
    assert np.array_equal(*kept.values(), *anew.values())
