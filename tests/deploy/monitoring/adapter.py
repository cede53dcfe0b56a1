"""Stands in for prometheus-adapter: serves a series of Prometheus as an external metric."""

import json
import ssl
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

GROUP = "external.metrics.k8s.io/v1beta1"
METRIC = "agon_matches_open"


def values() -> list[dict[str, Any]]:
    with urllib.request.urlopen(f"http://127.0.0.1:9090/api/v1/query?query={METRIC}") as answer:
        found = json.load(answer)["data"]["result"]
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    return [{"metricName": METRIC, "timestamp": now, "value": it["value"][1]} for it in found]


class Adapter(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        answer: dict[str, Any]
        if path == f"/apis/{GROUP}":
            offered = {"name": METRIC, "namespaced": True, "kind": "ExternalMetricValueList"}
            answer = {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": GROUP}
            answer["resources"] = [offered | {"verbs": ["get"]}]
        elif path == f"/apis/{GROUP}/namespaces/agon/{METRIC}":
            answer = {"kind": "ExternalMetricValueList", "apiVersion": GROUP, "items": values()}
        else:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("content-type", "application/json")
        body = json.dumps(answer).encode()
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


server = ThreadingHTTPServer(("", 6443), Adapter)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("/etc/kubernetes/pki/apiserver.crt", "/etc/kubernetes/pki/apiserver.key")
server.socket = tls.wrap_socket(server.socket, server_side=True)
server.serve_forever()
