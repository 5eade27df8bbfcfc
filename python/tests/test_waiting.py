"""The GIL and Ctrl-C. Each wait here would last for ever, were it not let through."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numprobe
import pytest
from mock_server import serving


@pytest.fixture(autouse=True)
def ctrl_c_as_at_a_terminal():
    """A shell's background job inherits an ignored SIGINT, and so would the programs that it starts."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


def once_numprobe_reads(pipe, action):
    """Makes a named pipe, and calls `action` with its other end on another thread."""

    def wait():
        with open(pipe, "w") as end:
            action(end)

    os.mkfifo(pipe)
    threading.Thread(target=wait, daemon=True).start()


def press_ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


def test_other_threads_run_while_it_works():
    once_numprobe_reads("data", lambda end: end.write('{"question": "How many?", "answer": 7}'))
    assert numprobe.perturb("data", "none")[0]["answers"] == [["7"]]


@pytest.mark.parametrize("job", [lambda: numprobe.perturb("data", "none"), lambda: numprobe.probe("data", list)])
def test_ctrl_c_ends_the_wait_for_native_work(job):
    raised = threading.Event()
    once_numprobe_reads("data", lambda _: (press_ctrl_c(), raised.wait()))
    with pytest.raises(KeyboardInterrupt):
        job()
    raised.set()


def test_ctrl_c_ends_a_silent_program_and_its_replies_are_kept(sums):
    Path("model.py").write_text(
        "import json, os, sys, time\n"
        "for count, line in enumerate(sys.stdin):\n"
        "    if count == 5 and os.path.exists('stuck'):\n"
        "        while len(open('run/replies.jsonl').readlines()) < 5: time.sleep(0.01)\n"
        "        open('stuck').read(), time.sleep(10_000)\n"
        "    print(json.dumps({'id': json.loads(line)['id'], 'answer': '7'}), flush=True)\n"
    )
    once_numprobe_reads("stuck", lambda _: press_ctrl_c())
    options = {"model": f"cmd:{sys.executable} model.py", "perturb": "factor:100", "out": "run", "timeout": 10_000}
    with pytest.raises(KeyboardInterrupt):
        numprobe.probe(sums, **options)
    assert len(Path("run/replies.jsonl").read_text().splitlines()) == 5
    os.remove("stuck")
    assert numprobe.probe(sums, **options).rows[0]["all"]["count"] == 30


def test_ctrl_c_ends_the_wait_for_a_server(sums):
    def at_first_request():
        while not server.arrivals:
            threading.Event().wait(0.01)
        press_ctrl_c()

    with serving(delay=10_000) as server:
        options = {"perturb": "factor:100", "base_url": server.url, "timeout": 10_000, "concurrency": 1}
        threading.Thread(target=at_first_request, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            numprobe.probe(sums, "openai:mock", **options)
        server.delay = 0
        assert numprobe.probe(sums, "openai:mock", **options).rows[0]["all"]["count"] == 30


def test_ctrl_c_ends_the_command():
    os.mkfifo("text")
    with subprocess.Popen(["numprobe", "numbers", "text"]) as command, open("text", "w"):
        command.send_signal(signal.SIGINT)
        assert command.wait() == -signal.SIGINT
