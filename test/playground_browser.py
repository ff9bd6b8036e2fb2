"""Opens a file in headless Chromium, and drives it over the DevTools pipe."""

import contextlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from typing import IO, Any

FLAGS = [
    "--headless",
    "--no-sandbox",  # CI runs as root, which the sandbox refuses
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",  # the page must work offline
    "--window-size=1400,1400",
    "--remote-debugging-pipe",
]


class Page:
    def __init__(self, commands: IO[bytes], replies: IO[bytes]) -> None:
        self.commands, self.replies = commands, replies
        self.pending = b""
        self.last_id = 0
        self.session: dict[str, str] = {}
        self.exceptions: list[Any] = []
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", flatten=True, **target)
        self.send("Runtime.enable")

    def receive(self) -> Any:
        while b"\0" not in self.pending:
            more = os.read(self.replies.fileno(), 1 << 16)
            if not more:
                raise EOFError("Chromium has ended")
            self.pending += more
        message, self.pending = self.pending.split(b"\0", 1)
        return json.loads(message)

    def send(self, method: str, **params: Any) -> Any:
        self.last_id += 1
        command = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.commands.write(json.dumps(command).encode() + b"\0")
        self.commands.flush()
        while (reply := self.receive()).get("id") != self.last_id:
            if reply.get("method") == "Runtime.exceptionThrown":
                self.exceptions.append(reply)
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["result"]

    def evaluate(self, script: str) -> Any:
        answer = self.send("Runtime.evaluate", expression=script, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def wait_for(self, condition: str) -> None:
        deadline = time.monotonic() + 120  # only a hang takes this long
        while not self.evaluate(f"Boolean({condition})"):
            if self.exceptions or time.monotonic() > deadline:
                raise RuntimeError(f"never true: {condition} {self.exceptions}")
            time.sleep(0.02)

    def open(self, url: str) -> None:
        """Loads afresh, even if only the fragment is new."""
        self.send("Page.navigate", url="about:blank")
        self.send("Page.navigate", url=url)


@contextlib.contextmanager
def browser() -> Iterator[Page]:
    launch = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", *FLAGS]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile, subprocess.Popen(
        [*launch, f"--user-data-dir={profile}"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert process.stdin and process.stdout
        try:
            yield Page(process.stdin, process.stdout)
        finally:
            process.terminate()
