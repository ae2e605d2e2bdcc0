"""The benchmark sets of MULAN's repository, by verified download."""

import csv
import shutil
from importlib.resources import files
from pathlib import Path, PurePosixPath

from ..errors import InputError, require_choice
from ..monitor import SILENT, Monitor
from .streams import PathLike, make_folder, writing

BASE_URL = "https://raw.githubusercontent.com/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/"


def registry() -> dict[str, dict[str, str]]:
    """For each set, the SHA-256 of each of its paths."""
    sets: dict[str, dict[str, str]] = {}
    for row in csv.DictReader(files(__package__).joinpath("mulan-registry.csv").read_text("utf-8").splitlines()):
        sets.setdefault(PurePosixPath(row["path"]).parent.name, {})[row["path"]] = row["sha256"]
    return sets


def fetch(
    name: str,
    folder: PathLike | None = None,
    *,
    base_url: str = BASE_URL,
    cache: PathLike | None = None,
    monitor: Monitor = SILENT,
) -> list[Path]:
    """The files of a set: in the cache, or copied from there to `folder`."""
    require_choice("the data set", name.lower(), registry())
    cached = download(registry()[name.lower()], base_url, cache, monitor)
    if folder is None:
        return cached
    copies = [make_folder(folder) / path.name for path in cached]
    for path, copy in zip(cached, copies, strict=True):
        if copy.exists() and copy.read_bytes() != path.read_bytes():
            raise InputError(f"{copy}: already exists with other content; remove it or choose another folder")
    for path, copy in zip(cached, copies, strict=True):
        with writing(copy) as file, path.open("rb") as original:
            shutil.copyfileobj(original, file)
    return copies


def download(digests: dict[str, str], base_url: str, cache: PathLike | None, monitor: Monitor) -> list[Path]:
    import pooch
    import requests

    pooch.get_logger().setLevel("ERROR")
    store = pooch.create(cache or pooch.os_cache("slrlsf"), base_url.rstrip("/") + "/", registry=digests)
    paths = []
    for done, path in enumerate(digests):
        monitor.progress("Fetching", done, len(digests))
        try:
            paths.append(Path(store.fetch(path)))
        except requests.RequestException as error:
            raise InputError(
                f"{store.get_url(path)}: the download failed ({error}); try again, or check `base_url`"
            ) from None
        except ValueError as error:
            problem = "its SHA-256 digest is not the published one" if "hash" in str(error) else error
            raise InputError(f"{store.get_url(path)}: {problem}, so nothing was kept; check `base_url`") from None
        except OSError as error:
            raise InputError(f"{store.abspath}: the cache cannot be written ({error}); pass `cache`") from None
    return paths
