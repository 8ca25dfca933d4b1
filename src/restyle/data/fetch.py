"""Downloads: verified, retried, and given their name only when whole."""

import hashlib
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import requests
import tenacity
import urllib3

from restyle.data.registry import Download
from restyle.errors import RestyleError
from restyle.storage.files import atomic

log = logging.getLogger(__name__)

GITHUB = "https://raw.githubusercontent.com"
ATTEMPTS = 4
FIRST_WAIT_SECONDS = 1.0
TIMEOUT_SECONDS = 60
LONGEST_WAIT_SECONDS = 900


def checksum(data: bytes, kind: str) -> str:
    if kind == "git-blob":
        return f"{kind}:{hashlib.sha1(b'blob %d%c' % (len(data), 0) + data).hexdigest()}"
    return f"{kind}:{hashlib.sha256(data).hexdigest()}"


def address(download: Download) -> str:
    """A URL or a local path."""
    mirror = os.environ.get("RESTYLE_MIRROR")
    if not mirror:
        return f"{GITHUB}/{download.repository}/{download.commit}/{quote(download.path)}"
    if _is_url(mirror):
        return f"{mirror.rstrip('/')}/{download.repository}/{quote(download.path)}"
    return str(Path(mirror).expanduser() / str(download.repository) / download.path)


def fetch(download: Download, destination: Path) -> None:
    where = f"the package {download.package}" if download.package else address(download)
    with atomic(destination) as partial:
        try:
            if download.package:
                _pip_download(download, partial)
            elif _is_url(where):
                _get_with_retries(where, partial)
            else:
                shutil.copyfile(where, partial)
        except (OSError, subprocess.CalledProcessError) as error:
            cause = error.stderr.strip() if isinstance(error, subprocess.CalledProcessError) else error
            raise RestyleError(
                f"Cannot fetch {download.path} from {where}: {cause}\n{_advice(download)}"
            ) from error
        found = checksum(partial.read_bytes(), download.checksum.partition(":")[0])
        if found != download.checksum:
            raise RestyleError(
                f"Wrong checksum for {download.path} from {where}:\n"
                f"expected {download.checksum}, found {found}.\n"
                "The file was discarded. Try again, or repair the mirror's copy. If the file has changed "
                "on purpose, put its new checksum in the registry (config/datasets.yaml)."
            )
    log.info("Fetched %s from %s", destination, where)


def _advice(download: Download) -> str:
    if download.package:
        return "Check that pip can reach a package index, then run again."
    if os.environ.get("RESTYLE_MIRROR"):
        return "RESTYLE_MIRROR is set, so nothing else was tried. Add the file to the mirror, or unset it."
    return "Check the connection and run again, or set RESTYLE_MIRROR to a folder or URL that holds the file."


def _is_url(text: str) -> bool:
    return text.startswith(("http://", "https://"))


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code >= 500 or error.response.status_code in (408, 429)
    return isinstance(error, requests.RequestException)


def _wait(retry_state: tenacity.RetryCallState) -> float:
    """Twice as long after each failure, and at least as long as the server asks in `Retry-After`."""
    usual = tenacity.wait_exponential(FIRST_WAIT_SECONDS)(retry_state)
    error = retry_state.outcome.exception() if retry_state.outcome else None
    if not isinstance(error, requests.HTTPError) or error.response is None:
        return usual
    try:
        asked = urllib3.Retry().get_retry_after(error.response.raw) or 0
    except urllib3.exceptions.InvalidHeader:
        return usual
    if asked > LONGEST_WAIT_SECONDS:
        raise OSError(f"{error}. The server asks for a pause of {asked / 60:.0f} minutes.") from error
    return max(usual, asked)


def _get_with_retries(url: str, path: Path) -> None:
    for attempt in tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=_wait,
        before_sleep=tenacity.before_sleep_log(log, logging.WARNING),
        reraise=True,
    ):
        with attempt:
            response = requests.get(url, timeout=TIMEOUT_SECONDS)
            response.raise_for_status()
            path.write_bytes(response.content)


def _pip_download(download: Download, path: Path) -> None:
    """pip applies the user's index settings and retries. Given the hash, it runs no unverified `setup.py`."""
    requirements = path.with_name("requirements.txt")
    requirements.write_text(f"{download.package} --hash={download.checksum}\n", encoding="utf-8")
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--disable-pip-version-check"]
    if not download.path.endswith(".whl"):
        command += ["--no-binary", str(download.package).partition("==")[0]]
    command += ["--requirement", str(requirements), "--dest", str(path.parent)]
    subprocess.run(command, check=True, capture_output=True, text=True)
    (path.parent / download.path).replace(path)
