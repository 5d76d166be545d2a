import json
import os
import subprocess
from pathlib import Path

import pytest

import riskbound

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """The reference data, which lies beside the checkout."""
    path = ROOT.parent / "shared" / "data"
    if not path.exists():
        assert "CI" not in os.environ, "CI must have ../shared/data"
        pytest.skip("../shared/data is absent")
    return path


class Command:
    """The native command."""

    path = riskbound.cmake_prefix() / "bin" / "riskbound"

    def run(self, *arguments, **options):
        command = [self.path, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)

    def json(self, *arguments, **options):
        result = self.run(*arguments, "--json", **options)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def refusal(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert (result.returncode, result.stdout) == (2, ""), result.stderr
        return result.stderr


@pytest.fixture(scope="session")
def command():
    return Command()


@pytest.fixture(scope="session")
def cluster_client():
    """Two worker processes on loopback. Make it current with `with cluster_client.as_current()`."""
    from distributed import Client, LocalCluster

    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        LocalCluster(host="127.0.0.1", processes=True, **settings) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client
