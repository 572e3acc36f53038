import pytest

from k230_notifications.base.desktop_entry import exec_words

URL = "https://example.org/a%20b?c=%u"


@pytest.mark.parametrize(
    ("line", "url", "words"),
    [
        ("browser --url=%u", URL, ["browser", f"--url={URL}"]),
        ("browser %U --new", URL, ["browser", URL, "--new"]),
        ("browser 100%%u", URL, ["browser", "100%u", URL]),
        ("app -title %c %F", None, ["app", "-title", "My App"]),
        ("app %i %k %d", None, ["app", "--icon", "mine", "/a.desktop"]),
        (r'"/opt/my app" "" "\$HOME"', None, ["/opt/my app", "", "$HOME"]),
        ('app "unclosed', URL, []),
        ("", URL, []),
    ],
)
def test_field_codes_are_expanded_as_the_specification_says(line, url, words):
    assert exec_words(line, url, name="My App", icon="mine", path="/a.desktop") == words
