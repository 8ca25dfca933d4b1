import subprocess
import sys
from contextlib import ExitStack
from select import select

from restyle.training.gpus import claim, release

JOB = """
import logging, pathlib, sys
from restyle.training.gpus import claim
logging.basicConfig(level=logging.INFO, stream=sys.stdout, format="%(message)s")
print(claim(("first", "second"), pathlib.Path(sys.argv[1])), flush=True)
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
    assert [claim(("first", "second"), tmp_path) for _ in range(2)] == [0, 0]
    assert of_another_job() == b"1\n"
    release()
    assert of_another_job() == b"0\n"
