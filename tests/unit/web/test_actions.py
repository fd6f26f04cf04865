"""Links that would log out or act."""
import pytest

from spiders_project.web.actions import has_password_field, is_unsafe_text, is_unsafe_url

UNSAFE = """/logout /admin/logout/ /users/sign_out /Account/LogOff /logout.php?next=/ /customer-logout
/wp-login.php?action=logout /index.php?title=Special:UserLogout /ucp.php?mode=logout /?logout=1
/index.php?route=account/logout /index.php?option=com_users&task=user.logout /posts/7/delete
/?add-to-cart=7 /cart/add?id=1 /wp-admin/post.php?post=1&action=trash /a?sesskey=1 /log%6Fut
/deleteUser?id=3 /delete_post.php?id=3 /item.php?delete_id=3 /delete-file/3 /LogoutServlet
/doLogout /?logout=true /notes?action=deleteNote&id=3 /unsubscribe/abc""".split()
SAFE = """/ /login /blog/how-to-delete-a-file /docs/sql-delete.html /catalogue /banner /delivery
/cancellation-policy /search?q=delete /design-office /blog/remove-red-wine-stains /blogout
/docs/logout-flow""".split()


@pytest.mark.parametrize("target", UNSAFE + SAFE)
def test_urls(target):
    assert is_unsafe_url(f"http://logout.test{target}") == (target in UNSAFE)


def test_link_texts():
    assert all(map(is_unsafe_text, ["Log out", "» Sign Out", "Logout (ann)", "ログアウト", "Delete"]))
    assert not any(map(is_unsafe_text, ["", "Log in", "How to sign out", "Deleted scenes"]))


def test_password_fields():
    assert has_password_field(b"<INPUT name=a\ntype = 'Password'>")
    assert not has_password_field(b"<input type=text name=password> type=password")
