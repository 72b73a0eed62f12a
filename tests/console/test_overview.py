from tests.console.tab import words
from tests.support.service import new_id


def parts(page):
    return {
        words(part.h2): [words(row) for row in part("li")] for part in page.page.select("section")
    }


def test_the_first_page_shows_each_person_what_needs_their_attention(service, company, tab):
    manager, anna = company.manager, company.add_user(fullName="Anna Example")
    auditor, seller = company.add_role("auditor", ["doc.read"]), company.add_role("seller", ["a.b"])
    manager.grant(anna, company.editor, expiresAt=service.instant(days=5)).ok()
    manager.grant(company.employee, company.editor, expiresAt=service.instant(hours=8)).ok()
    manager.grant(anna, auditor, expiresAt=service.instant(days=8)).ok()
    manager.grant(manager, seller).ok()
    manager.put(f"/roles/{auditor}/policy", {"maxTerm": "P1D"}).ok()
    wanted = {"roleId": seller, "scopeType": "Organization"}
    manager.post("/eligibilities", wanted | {"maxTerm": "P1D", "approval": "Required"}).ok()
    anna.post("/access-requests", wanted | {"term": "PT1H", "comment": "Why"}, key=new_id()).ok()
    review = {"name": "Spring", "dueAt": service.instant(days=3), "ifUnanswered": "Keep"}
    manager.post("/access-reviews", review, key=new_id()).ok()

    page = tab(manager).open()
    assert parts(page) == {
        "Ends within a week 2": [
            "Example User Editor · Whole company 8 hours left",
            "Anna Example Editor · Whole company 5 days left",
        ],
        "Requests to decide 1": ["Anna Example Seller · Whole company just now"],
        "Open reviews 1": ["Spring 6 of 6 still to decide 3 days left"],
        "Risky access 1": ["Anna Example Auditor · Whole company 8 days left"],
    }
    assert "Seller" in parts(page.follow("Self-granted"))["Risky access 1"][0]
    assert "Seller" not in parts(page.follow("Permanent managers"))["Risky access 1"][0]
    assert len(page.follow("See all : Risky access").rows) == 1

    own = tab(anna).open()
    assert parts(own) == {
        "Ends within a week 1": ["Editor Whole company 5 days left"],
        "Your waiting requests 1": ["Seller Whole company just now"],
    }
    menu = [link.text for link in own.page.nav("a")]
    assert menu == ["Overview", "My access", "Requests", "Reviews", "Notices"]
