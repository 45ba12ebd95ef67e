"""Starting the real service, and driving it through Airflow's REST API."""

import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import httpx

from physalia_etl.service.environment import AirflowHome
from physalia_etl.settings import load_settings

PHYSALIA = (sys.executable, "-m", "physalia_etl")


def free_ports(count):
    with ExitStack() as stack:
        servers = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
        return [stack.enter_context(server).getsockname()[1] for server in servers]


def wait_for(look, what, timeout_s=900):
    """The first true thing that `look` returns."""
    deadline = time.monotonic() + timeout_s
    while not (found := look()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.25)
    return found


@contextmanager
def service():
    """Run `physalia-etl airflow` until it is up, and end it with Ctrl-C."""
    with subprocess.Popen([*PHYSALIA, "airflow"], stdout=subprocess.PIPE, text=True) as launcher:
        try:
            launcher.said = ""
            while "The service is up" not in launcher.said:
                line = launcher.stdout.readline()
                assert line, launcher.said
                launcher.said += line
            yield launcher
        finally:
            launcher.send_signal(signal.SIGINT)
            launcher.communicate(timeout=120)


class Api(httpx.Client):
    """Logged in as the administrator."""

    def __init__(self):
        home = AirflowHome(load_settings())
        account = {"username": "admin", "password": home.password_file.read_text().strip()}
        login = httpx.post(f"{home.url}/auth/token", json=account, timeout=120, trust_env=False)
        bearer = f"Bearer {login.raise_for_status().json()['access_token']}"
        super().__init__(
            base_url=f"{home.url}/api/v2",
            headers={"Authorization": bearer},
            timeout=120,
            trust_env=False,
        )

    def call(self, method, path, **body):
        reply = self.request(method, path, json=body or None)
        assert reply.is_success, reply.text
        return reply.json()

    def trigger(self, dag_id):
        wait_for(lambda: self.get(f"/dags/{dag_id}").is_success, f"{dag_id} to be parsed")
        return self.call("POST", f"/dags/{dag_id}/dagRuns", logical_date=None)["dag_run_id"]

    def finished_runs(self, dag_id, count):
        """The Dag's runs, the oldest first, once there are that many and all have ended."""

        def look():
            runs = self.call("GET", f"/dags/{dag_id}/dagRuns?order_by=id")["dag_runs"]
            has_ended = all(run["state"] in ("success", "failed") for run in runs)
            time.sleep(0 if has_ended else 1)
            return len(runs) >= count and has_ended and runs

        return wait_for(look, f"{count} runs of {dag_id}")
