import socket
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from fugue.cli import main
from fugue.ui.server import is_welcome
from tests.ui.driver import ROOT, start_server


def status(url, path="/", **headers):
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


@pytest.mark.parametrize(
    ("host", "alone", "in_class"),
    [
        ("localhost:8501", True, True),
        ("127.0.0.1:8501", True, True),
        ("[::1]:8501", True, True),
        ("192.0.2.7:8501", False, True),
        (f"{socket.gethostname()}.local:8501", False, True),
        ("other.example:8501", False, False),
        ("localhost.other.example", False, False),
        ("", False, False),
    ],
)
def test_a_request_must_name_this_computer(host, alone, in_class):
    assert is_welcome({"host": host}, "127.0.0.1") == alone
    assert is_welcome({"host": host, "origin": f"http://{host}"}, "0.0.0.0") == in_class


@pytest.mark.parametrize("origin", ["https://other.example", "http://localhost:3000", "null"])
def test_another_sites_page_is_refused(origin):
    assert not is_welcome({"host": "localhost:8501", "origin": origin}, "127.0.0.1")


def test_the_studio_refuses_a_foreign_host(server):
    assert (status(server), status(server, Host="other.example")) == (200, 403)


def test_a_score_is_served_only_at_the_address_that_its_session_was_given(server):
    assert status(server, "/studio/music/guess/sheets?first=1&last=2&width=800&layout=open") == 404
    assert status(server, "/studio/music/guess/file?suffix=.mid") == 404


def test_streamlit_run_is_as_safe_from_any_folder(tmp_path):
    arguments = ["-m", "streamlit", "run", str(ROOT / "streamlit_app.py"), "--server.headless=true", "--server.port"]
    with start_server(arguments, cwd=tmp_path) as running:
        assert (status(running.url), status(running.url, Host="other.example")) == (200, 403)
        sockets = psutil.Process(running.process.pid).net_connections()
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_a_port_in_use_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["studio", "--no-browser", "--port", str(port)]) == 2
    assert f"cannot listen on 127.0.0.1, port {port}" in capsys.readouterr().err


def test_help_imports_no_heavy_library():
    script = "import sys, contextlib, fugue.cli\nwith contextlib.suppress(SystemExit): fugue.cli.main(['--help'])\n"
    output = subprocess.check_output([sys.executable, "-c", script + "print(*sys.modules)"], cwd=ROOT, text=True)
    heavy = {"numpy", "scipy", "sklearn", "numba", "streamlit", "plotly", "verovio", "pretty_midi", "torch"}
    assert "studio" in output.split()
    assert not heavy & set(output.splitlines()[-1].split())
