"""Judges connections by network policies, for a cluster that may not enforce them."""

from shell import Json

Labels = dict[str, str]


def selects(selector: Json, labels: Labels) -> bool:
    expressions = selector.get("matchExpressions", [])
    wanted = {"In": True, "NotIn": False}
    has_labels = selector.get("matchLabels", {}).items() <= labels.items()
    return has_labels and all(
        (labels.get(it["key"]) in it["values"]) == wanted[it["operator"]] for it in expressions
    )


def admits(rule: Json, peers: str, peer: Labels, port: int) -> bool:
    """Whether one rule lets a TCP connection through. Both pods are in the policy's namespace."""
    ports = [it["port"] for it in rule.get("ports", []) if it["protocol"] == "TCP"]
    if "ports" in rule and port not in ports:
        return False
    return any(selects(it.get("podSelector", {}), peer) for it in rule.get(peers, [{}]))


def allow(policies: list[Json], source: Labels, target: Labels, port: int) -> bool:
    for way, peers, own, peer in (
        ("Egress", "to", source, target),
        ("Ingress", "from", target, source),
    ):
        specs = [it["spec"] for it in policies if way in it["spec"]["policyTypes"]]
        specs = [spec for spec in specs if selects(spec["podSelector"], own)]
        rules = [rule for spec in specs for rule in spec.get(way.lower(), [])]
        if specs and not any(admits(rule, peers, peer, port) for rule in rules):
            return False
    return True
