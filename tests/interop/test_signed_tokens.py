# SPDX-License-Identifier: LGPL-2.1-or-later
"""mcp-glib-server behind a real identity provider, whose access tokens are signed."""

import base64
import hmac
import json
import os
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from mcp_tap import collect_with_folders, main, need_tool

SERVER, CLI = sys.argv[1:3]
HTTP = build_opener(ProxyHandler({}))
TOOLS = {
    "look": {"description": "For all", "argv": ["echo", "looked"]},
    "wipe": {"description": "For some", "argv": ["echo", "wiped"]},
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Provider:
    def __init__(self, folder):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.key = folder / "key.json"

    def start(self):
        script = Path(__file__).with_name("identity-provider.mjs")
        argv = [need_tool("node"), script, str(self.port), self.key]
        self.process = subprocess.Popen(argv, stdout=subprocess.PIPE, text=True)
        assert "ready\n" in self.process.stdout

    def stop(self):
        """Returns how often its keys were fetched."""
        self.process.terminate()
        self.process.wait()
        return self.process.stdout.read().count("keys\n")

    def sign(self, header=None, **changes):
        claims = {"iss": self.url, "aud": "api://tools", "sub": "ada", "scope": "tools"}
        claims = {**claims, "exp": time.time() + 300, **changes}
        claims = {name: value for name, value in claims.items() if value is not None}
        body = {"header": {"alg": "RS256", **(header or {})}, "claims": claims}
        return HTTP.open(f"{self.url}/sign", json.dumps(body).encode(), 30).read().decode()


@contextmanager
def team(folder):
    """A provider, and the URL of a server that trusts it."""
    provider = Provider(folder)
    provider.start()
    port = free_port()
    manifest = {"module": "exec", "tools": TOOLS, "scopes": {"wipe": ["admins"]}}
    (folder / "tools.json").write_text(json.dumps(manifest))
    argv = [SERVER, "--plugin", folder / "tools.json", "--state-dir", folder / "state"]
    argv += ["--http", str(port), "--oauth-issuer", provider.url, "--oauth-scope", "tools"]
    argv += ["--oauth-audience", "api://tools", "--oauth-scope-claim", "groups", "--no-call-log"]
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any(f":{port}/mcp" in line for line in server.stderr)
            yield provider, f"http://127.0.0.1:{port}/mcp"
        finally:
            server.terminate()
            provider.stop()


def status(url, token):
    headers = {"Authorization": f"Bearer {token}"}
    try:
        return HTTP.open(Request(urljoin(url, "/metrics"), headers=headers), timeout=30).status
    except HTTPError as error:
        return error.code


def encode(value):
    data = value if isinstance(value, bytes) else json.dumps(value).encode()
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def sign_in(address, user):
    """Does what a person would in the provider's two forms."""
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    page = browser.open(address, timeout=30)
    for form in {"prompt": "login", "login": user, "password": "x"}, {"prompt": "consent"}:
        page = browser.open(page.url, urlencode(form).encode(), 30)


def test_login_and_groups(folder):
    with team(folder) as (_, url):
        for user, may_wipe in ("ada", True), ("bob", False):
            homes = ("XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME")
            env = {**os.environ, **dict.fromkeys(homes, str(folder / user))}
            env["DBUS_SESSION_BUS_ADDRESS"] = "disabled:"
            options = {"env": env, "text": True, "stdout": subprocess.PIPE}
            options["stderr"] = subprocess.STDOUT
            with subprocess.Popen([CLI, "login", "--no-browser", "--url", url], **options) as login:
                try:
                    found = (re.search(r"http\S+/auth\?\S+", line) for line in login.stdout)
                    sign_in(next(filter(None, found))[0], user)
                except (URLError, StopIteration):
                    login.kill()
                    raise
                assert login.wait(30) == 0, login.stdout.read()

            look, wipe = (
                subprocess.run([CLI, "call", name, "--url", url], check=False, **options)
                for name in ("look", "wipe")
            )
            assert "looked" in look.stdout, look.stdout
            assert ("wiped" in wipe.stdout) == may_wipe, wipe.stdout
            assert may_wipe or "admins" in wipe.stdout


def test_bad_tokens(folder):
    with team(folder) as (provider, url):
        good = provider.sign()
        assert status(url, good) == 200
        assert status(url, provider.sign({"alg": "PS256"}, scope=None, scp=["tools"])) == 200

        header, claims, signature = good.split(".")
        key = json.loads(provider.key.read_text())
        symmetric = f"{encode({'alg': 'HS256', 'kid': key['kid']})}.{claims}"
        tokens = {
            "expired": provider.sign(exp=time.time() - 1),
            "endless": provider.sign(exp=None),
            "for another": provider.sign(aud=url),
            "from another": provider.sign(iss="https://other.example"),
            "from nobody": provider.sign(iss=None),
            "an ID token": provider.sign(token_use="id"),
            "altered": f"{header}.{provider.sign(sub='bob').split('.')[1]}.{signature}",
            "unsigned": f"{encode({'alg': 'none'})}.{claims}.",
            "cut": f"{header}.{claims}.",
            "symmetric": f"{symmetric}."
            + encode(hmac.digest(key["n"].encode(), symmetric.encode(), "sha256")),
            "opaque": "abc",
        }
        for name, token in tokens.items():
            assert status(url, token) == 401, name


def test_outage_and_rotation(folder):
    with team(folder) as (provider, url):
        first, second, third = (provider.sign(jti=name) for name in "abc")
        strange = [provider.sign({"kid": str(number)}) for number in range(21)]
        assert status(url, first) == 200
        with ThreadPoolExecutor(20) as pool:
            assert set(pool.map(lambda token: status(url, token), strange[1:])) == {401}
        assert provider.stop() < 10

        assert status(url, second) == 200
        assert status(url, strange[0]) == 503

        provider.key.unlink()
        provider.start()
        assert status(url, provider.sign()) == 200
        assert status(url, third) == 401


sys.exit(main(collect_with_folders(globals()), sys.argv[3:]))
