"""The commands about a role's policy, and what other commands say when one refuses."""

from tests.cli.tables import rows

RULES = ("maxTerm", "commentRequired", "selfGrant", "conflictsWith")


def add_role(company, code):
    role = {"code": code, "name": code.title(), "permissions": [f"doc.{code}"]}
    return company.call("POST", "/roles", role)["roleId"]


def test_setting_one_rule_keeps_the_others(company):
    manager, signer, payer = (
        company.manager,
        add_role(company, "signer"),
        add_role(company, "payer"),
    )

    def rules(*options):
        policy = manager.ask("roles", "policy", "Editor", *options)
        return [policy[rule] for rule in RULES]

    assert rules() == [None, False, True, []]
    rules("--max-term", "1d12h", "--add-conflict", "Signer")
    rules("--no-self-grant")
    rules("--comment-required", "--add-conflict", "payer", "--add-conflict", "signer")
    rules("--no-max-term", "--dry-run")
    assert rules()[:3] == ["P1DT12H", True, False]
    assert set(rules()[3]) == {signer, payer}
    shown = manager.run("roles", "policy", "editor").stdout
    assert ("1d12h" in shown, "Payer, Signer" in shown) == (True, True)
    words = "at most 1d12h; comment required; no self-grant; conflicts with Payer, Signer"
    assert rows(manager.run("audit").stdout)[0][-1] == words

    # A conflict is mutual, and only the policy that lists it can drop it.
    assert "Editor" in manager.run("roles", "policy", "payer").stdout
    elsewhere = manager.run("roles", "policy", "payer", "--remove-conflict", "editor", status=1)
    assert "roles policy editor --remove-conflict payer" in elsewhere.stderr
    manager.run("roles", "policy", "payer", "--remove-conflict", "signer", status=1)
    manager.run("roles", "policy", "editor", "--self-grant", "--no-self-grant", status=2)
    assert rules("--no-comment-required") == ["P1DT12H", False, False, rules()[3]]
    assert rules("--no-max-term", "--remove-conflict", "payer") == [None, False, False, [signer]]


def test_refusals_and_violations_name_the_rule(named):
    manager, anna, boris = named.manager, named.hire_editor("Anna"), named.hire("Boris")
    add_role(named, "signer")
    named.grant(anna, "signer", "--project", "Riverside")

    changed = manager.run(
        "roles", "policy", "editor", "--max-term", "8h", "--add-conflict", "signer"
    )
    assert "broken by 1 assignment" in changed.stderr
    assert [(row[1], row[-1]) for row in rows(manager.run("roles", "violations").stdout)] == [
        ("Editor", "maxTerm: lasts too long; conflictsWith: Signer (Riverside)"),
        ("Signer", "conflictsWith: Editor (whole company)"),
    ]
    assert "Signer (Riverside)" in manager.run("roles", "violations", "--role", "editor").stdout
    assert manager.ask("roles", "violations", "--user", "Boris") == []

    grant = ["grant", "--user", "Boris", "--role", "editor", "--for"]
    assert "rule maxTerm" in manager.run(*grant, "9h", status=1).stderr
    report = manager.imports("assignments", "user,role", f"{boris.email},editor", status=1)
    assert report["failed"][0]["rule"] == "maxTerm"
    manager.run(*grant, "8h")
