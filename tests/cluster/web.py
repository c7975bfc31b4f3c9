"""`ctl web`, and plain HTTP requests to it."""

import copy
import http.client
import json
from urllib.parse import urlencode, urlsplit

from harness import BIN


class Site:
    def __init__(self, lab, *words, simulated=False, timing="fast"):
        command = [BIN / "ctl", "web", "--sim"] if simulated else lab.command("web")
        self.process = lab.spawn([*command, "--timing", timing, *words])
        self.url = self.process.stdout.readline().strip()
        address = urlsplit(self.url)
        self.host, self.port, self.token = address.netloc, address.port, address.fragment

    def shared(self):
        """The same site on the port that `--share` opens to the class."""
        site = copy.copy(self)
        site.port = urlsplit(json.loads(self.request("GET", "/room")[1])["url"]).port
        return site

    def request(self, method, path, headers=(), source="127.0.0.1", body=None, **query):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, 60, (source, 0))
        connection.request(method, f"{path}?{urlencode(query)}", body, dict(headers))
        response = connection.getresponse()
        return response.status, response.read().decode()

    def state(self, **query):
        return json.loads(self.request("GET", "/state", **query)[1])

    def act(self, path, **query):
        return json.loads(self.request("POST", path, {"X-Brokerlab-Token": self.token}, **query)[1])

    def command(self, line):
        return self.act("/command", line=line)

    def close(self):
        self.process.terminate()
        assert self.process.wait(30) == 0
