"""Execute JavaScript in headless Chromium, on a page that is served over loopback with three.js beside it."""

import json
import os
import queue
import signal
import subprocess
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

NODE_MODULES = Path(__file__).resolve().parents[2] / ".venvs" / "three" / "node_modules"  # scripts/test.py makes it
PATIENCE = 600  # seconds, after which the page is taken to hang
_FLAGS = (
    *("--headless", "--no-first-run", "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-proxy-server"),
    *("--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1", "--disable-dev-shm-usage", "--disable-gpu-watchdog"),
)
_PAGE = """<!doctype html>
<meta charset="utf-8">
<script type="importmap">{"imports": {"three": "./node_modules/three/build/three.module.js"}}</script>
<body>
<script type="module">
  const errors = [];
  console.error = (...parts) => errors.push(parts.join(" "));
  const result = await import("./driver.js").then((m) => m.default()).catch((error) => console.error(error.stack));
  fetch("/", { method: "POST", body: JSON.stringify({ result, errors }) });
</script>
"""


class PageError(Exception):
    """The page threw or logged an error, such as a shader that did not compile."""


def run(folder: Path, driver: str):
    """Serve the folder, and return what the default export of the module `driver` returns."""
    (folder / "driver.html").write_text(_PAGE)
    (folder / "driver.js").write_text(driver, "utf-8")
    if not (folder / "node_modules").exists():
        (folder / "node_modules").symlink_to(NODE_MODULES.resolve(strict=True))
    answers = queue.Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            answers.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []  # Chromium refuses to start as root otherwise
        address = f"http://127.0.0.1:{server.server_port}/driver.html"
        command = ["chromium", *_FLAGS, *sandbox, "--remote-debugging-port=0", f"--user-data-dir={profile}", address]
        process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
        )
        threading.Thread(target=lambda: answers.put({"errors": [f"Chromium exited with {process.wait()}"]})).start()
        try:
            answer = answers.get(timeout=PATIENCE)
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
            server.shutdown()
    if answer["errors"]:
        raise PageError("\n".join(answer["errors"])[:4000])
    return answer["result"]
