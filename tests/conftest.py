import shutil

import pytest
from helpers import SAMPLES

import slrlsf_cli as slr


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder, with the sample pair as train.arff and test.arff."""
    for side in ("train", "test"):
        shutil.copy(SAMPLES / f"tracks-{side}.arff", tmp_path / f"{side}.arff")
        shutil.copy(SAMPLES / "tracks.xml", tmp_path / f"{side}.xml")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def tracks():
    return slr.read(SAMPLES / "tracks-train.arff")


@pytest.fixture(scope="session")
def tracks_test():
    return slr.read(SAMPLES / "tracks-test.arff")


@pytest.fixture(scope="session")
def masked(tracks):
    return slr.mask(tracks, 0.4)


@pytest.fixture(scope="session")
def model(masked):
    return slr.train(masked)


@pytest.fixture
def trained(here, masked, model):
    """The working folder, with masked.arff and its model.npz."""
    slr.save(masked, "masked.arff")
    slr.save(model, "model.npz")
    return here
