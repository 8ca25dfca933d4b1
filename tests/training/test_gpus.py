import os
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from select import select
from types import SimpleNamespace

import pytest
import torch
from filelock import FileLock
from gpu.pretend import pretended_gpu

from restyle.errors import RestyleError
from restyle.training import gpus, hardware
from restyle.training.gpus import JOBS_PER_GPU, claim, release

JOB = """
import logging, pathlib, sys
from restyle.training.gpus import claim
logging.basicConfig(level=logging.INFO, stream=sys.stdout, format="%(message)s")
print(claim({0: "first", 1: "second"}, pathlib.Path(sys.argv[1])), flush=True)
sys.stdin.read()
"""


def test_four_jobs_share_two_devices_one_each_and_a_killed_job_frees_its_own(tmp_path):
    with ExitStack() as stack:
        jobs, said = [], []
        for _ in range(4):
            command = [sys.executable, "-c", JOB, tmp_path]
            job = stack.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            )
            stack.callback(job.kill)
            jobs.append(job)
            said.append(job.stdout.readline().split()[0])
        assert said == [b"0", b"1", b"Waiting", b"Waiting"]

        waiting = [job.stdout for job in jobs[2:]]
        for device in (1, 0):
            jobs[device].kill()
            [ready] = select(waiting, [], [], 60)[0]
            assert int(ready.readline()) == device
            waiting.remove(ready)


def test_a_process_keeps_its_device_until_it_releases_it(tmp_path):
    def of_another_job():
        return subprocess.run([sys.executable, "-c", JOB, tmp_path], input=b"", capture_output=True).stdout

    release()
    assert [claim({0: "first", 1: "second"}, tmp_path) for _ in range(2)] == [0, 0]
    assert of_another_job() == b"1\n"
    release()
    assert of_another_job() == b"0\n"


def test_every_device_gets_a_first_job_before_any_gets_a_second(tmp_path, monkeypatch):
    monkeypatch.setenv(JOBS_PER_GPU, "2")
    release()
    with FileLock(tmp_path / f"restyle-{os.getuid()}-gpu-first-0.lock"):
        assert claim({0: "first", 1: "second"}, tmp_path) == 1
    release()


def test_three_jobs_share_a_card_and_a_fourth_waits(tmp_path, monkeypatch):
    monkeypatch.setenv(JOBS_PER_GPU, "3")
    monkeypatch.setattr(hardware, "claim", partial(claim, folder=tmp_path))
    monkeypatch.setattr(gpus.time, "sleep", lambda _: pytest.fail("It had to wait."))
    claims = []
    with pretended_gpu():
        for _ in range(3):
            monkeypatch.setattr(gpus, "_held", held := {})
            claims.append(held)
            assert hardware.Hardware.choose("auto").device.type == "cuda"
        monkeypatch.setattr(gpus, "_held", {})
        # It gets a place only once another job has ended.
        monkeypatch.setattr(gpus.time, "sleep", lambda _: claims.pop()[0].release())
        hardware.Hardware.choose("auto")
    assert len(claims) == 2


def test_a_named_card_is_the_one_that_is_locked(monkeypatch):
    asked = []
    monkeypatch.setattr(hardware, "claim", lambda devices: asked.append(devices) or min(devices))
    with pretended_gpu(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch.cuda, "device_count", lambda: 3)
        patch.setattr(torch.cuda, "get_device_properties", lambda index: SimpleNamespace(uuid=f"card{index}"))
        hardware.Hardware.choose("cuda:2")
        with pytest.raises(RestyleError, match="the last is cuda:2"):
            hardware.Hardware.choose("cuda:3")
    assert asked == [{2: "card2"}]
