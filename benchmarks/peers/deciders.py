"""Times one library's decisions: `deciders.py NAME RULES` prints its memory and answers, and then
takes a turn, and prints a question's time, for each line that it reads.

It runs in the peers' environment too, so each library is imported only when it is chosen.
"""

import gc
import json
import sys
import time
import tracemalloc
from pathlib import Path

_TURN_SECONDS = 1
_CASBIN_MODEL = """
[request_definition]
r = obj, act, sub, org, grp, prj
[policy_definition]
p = obj, act, sub
[role_definition]
g = _, _, _
[policy_effect]
e = some(where (p.eft == allow))
[matchers]
m = r.obj == p.obj && r.act == p.act && \
    (g(r.sub, p.sub, r.org) || g(r.sub, p.sub, r.grp) || g(r.sub, p.sub, r.prj))
"""


def access_cache(rules):
    from pin_identity.consumer import AccessCache

    cache = AccessCache()
    for snapshot in rules["snapshots"]:
        cache.apply(snapshot)

    def allows(user, permission, organization, group, project):
        return cache.allows(
            user,
            permission,
            organization_id=organization,
            project_group_id=group,
            project_id=project,
        )

    return allows


def pycasbin(rules):
    """Roles in domains. The fast enforcer looks only at the rules for the permission asked."""
    import casbin

    model = casbin.FastModel([0, 1])
    model.load_model_from_text(_CASBIN_MODEL)
    enforcer = casbin.FastEnforcer(model, cache_key_order=[0, 1])
    for role, permissions in rules["roles"].items():
        for permission in permissions:
            enforcer.add_policy(*permission.split("."), role)
    # Adding them one by one would search the whole list for each.
    model["g"]["g"].policy = [[user, role, scope] for user, role, scope in rules["assignments"]]
    enforcer.build_role_links()
    return lambda user, permission, *path: enforcer.enforce(*permission.split("."), user, *path)


def cedarpy(rules):
    """One policy for each role. Policies and entities are parsed once, beforehand."""
    from cedarpy import Entities, PolicySet, is_authorized

    def uid(type_, id_):
        return {"type": type_, "id": id_}

    policies = PolicySet.from_str(
        "\n".join(
            f"""permit (principal, action in [{", ".join(f'Action::"{p}"' for p in permissions)}],
                resource) when {{ principal has "{role}" && resource in principal["{role}"] }};"""
            for role, permissions in rules["roles"].items()
        )
    )
    users, parents = {}, {}
    for user, role, scope in rules["assignments"]:
        users.setdefault(user, {}).setdefault(role, []).append({"__entity": uid("Scope", scope)})
    for organization, group, project in rules["paths"]:
        parents |= {group: organization, project: group}
    graph = [{"uid": uid("User", id_), "attrs": held, "parents": []} for id_, held in users.items()]
    graph += [
        {"uid": uid("Scope", id_), "attrs": {}, "parents": [uid("Scope", parent)]}
        for id_, parent in parents.items()
    ]
    entities = Entities.from_json_str(json.dumps(graph))

    def allows(user, permission, _organization, _group, project):
        request = {
            "principal": uid("User", user),
            "action": uid("Action", permission),
            "resource": uid("Scope", project),
        }
        return is_authorized(request, policies, entities).allowed

    return allows


def main(name, path):
    rules = json.loads(Path(path).read_text())
    build = {each.__name__: each for each in (access_cache, pycasbin, cedarpy)}[name]
    report = {}
    if build is access_cache:
        build({"snapshots": rules["snapshots"][:1]})  # Imports are no user's memory.
        sample = {"snapshots": rules["snapshots"][:10_000]}
        tracemalloc.start()
        kept = build(sample)
        gc.collect()
        report["bytes"] = tracemalloc.get_traced_memory()[0] / len(sample["snapshots"])
        tracemalloc.stop()
        del kept
    allows, questions = build(rules), rules["questions"]
    # Full collections would walk the rules, which is no library's work.
    gc.freeze()
    # This pass is not timed: pycasbin builds each domain's links when it is first asked.
    print(json.dumps(report | {"answers": [allows(*each) for each in questions]}), flush=True)
    for _ in sys.stdin:
        started, passes = time.perf_counter(), 0
        while (seconds := time.perf_counter() - started) < _TURN_SECONDS:
            for question in questions:
                allows(*question)
            passes += 1
        print(1e6 * seconds / passes / len(questions), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
