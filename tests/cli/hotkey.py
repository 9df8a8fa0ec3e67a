"""Runs a tool with --hotkey as a job in a pseudo-terminal. Usage: hotkey.py TOOL ARGUMENT..."""
import fcntl
import os
import select
import signal
import sys
import termios
import time

PATIENCE = 30


class Job:
    """The foreground job of a terminal whose session this process leads, as a shell does."""

    def __init__(self, *arguments):
        termios.tcflush(master, termios.TCIFLUSH)  # what the last job wrote is not this one's
        self.pid = os.fork()
        if self.pid == 0:
            os.setpgid(0, 0)
            os.tcsetpgrp(slave, os.getpid())
            for number in (signal.SIGTTOU, signal.SIGINT, signal.SIGTSTP, signal.SIGHUP):
                signal.signal(number, signal.SIG_DFL)
            for fd in range(3):
                os.dup2(slave, fd)
            os.execvp(sys.argv[1], sys.argv[1:] + list(arguments))
        self.screen = b""
        running.add(self.pid)

    def until(self, what, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"no {what}; the screen has {self.screen!r}"
            if select.select([master], [], [], 0.005)[0]:
                self.screen += os.read(master, 65536)

    def expect(self, text):
        self.until(text, lambda: text in self.screen)
        self.screen = self.screen.split(text, 1)[1]

    def wait(self):
        """Returns the wait status, with the terminal taken back."""
        flags = os.WEXITED | os.WSTOPPED | os.WNOHANG | os.WNOWAIT
        self.until("end", lambda: os.waitid(os.P_PID, self.pid, flags))
        status = os.waitpid(self.pid, os.WUNTRACED)[1]
        if not os.WIFSTOPPED(status):
            running.remove(self.pid)
        os.tcsetpgrp(slave, os.getpgrp())
        return status


def press(keys):
    os.write(master, keys)


def is_restored():
    return termios.tcgetattr(slave) == original


def start_paused(*command):
    job = Job("--hotkey", "--", *(command or ("sleep", "60")))
    job.expect(b"[paused] Space starts, q finishes")
    job.until("raw mode", lambda: not is_restored())
    return job


def space_toggles_and_q_finishes():
    job = start_paused("sh", "-c", "cat; exec markers await=a waste=900 say=1 await=b touch=300 "
                       "say=2 await=c waste=900 say=3 await=never")
    for go, done, state in (("a", "1", b"[measuring]"), ("b", "2", b"[paused]"), ("c", "3", None)):
        open(go, "w").close()
        job.until(done, lambda: os.path.exists(done))
        if state:
            press(b"x ")
            job.expect(state)
            job.until("answer", lambda: os.system(f"monster ctl --pid {job.pid} mark") == 0)
    press(b"q")
    assert job.wait() == 0 and is_restored()


def ctrl_c_restores():
    job = start_paused()
    press(b"\x03")
    assert os.WEXITSTATUS(job.wait()) == 130 and is_restored()


def ctrl_z_restores_and_fg_resumes():
    job = start_paused()
    for state in (b"[measuring]", b"[paused]"):
        press(b"\x1a")
        assert os.WIFSTOPPED(job.wait()) and is_restored()
        os.tcsetpgrp(slave, job.pid)
        os.killpg(job.pid, signal.SIGCONT)
        job.until("raw mode", lambda: not is_restored())
        press(b" ")
        job.expect(state)
    press(b"q")
    assert job.wait() == 0 and is_restored()


def any_death_restores():
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR2, signal.SIGKILL):
        job = start_paused()
        os.killpg(job.pid, number)
        job.wait()
        job.until("restored terminal", is_restored)
    job = Job("--hotkey", "--", "no-such-command")
    assert os.WEXITSTATUS(job.wait()) == 127 and is_restored()


def without_hotkey_the_command_has_the_keys():
    job = Job("--", "sh", "-c", 'echo ready; sleep 1.3; read line; echo "got $line."')
    job.expect(b"ready")
    assert is_restored()
    press(b"q q\n")
    job.until("echo", lambda: b"got q q." in job.screen)
    assert b"\033[K" not in job.screen.split(b"got q q.")[0], "the tool drew over the command"
    assert job.wait() == 0


if os.fork():  # only a process that leads no group can begin a session
    sys.exit(os.wait()[1] != 0)
os.setsid()
master, slave = os.openpty()
fcntl.ioctl(slave, termios.TIOCSCTTY, 0)
signal.signal(signal.SIGTTOU, signal.SIG_IGN)
os.environ["TERM"] = "xterm"
original = termios.tcgetattr(slave)
running = set()
try:
    ctrl_c_restores()
    ctrl_z_restores_and_fg_resumes()
    any_death_restores()
    without_hotkey_the_command_has_the_keys()
    space_toggles_and_q_finishes()  # last: the caller reads what it measured
finally:
    for pid in running:
        os.killpg(pid, signal.SIGKILL)
os._exit(0)  # closing the terminal first would send this process SIGHUP
