import pytest

from pin_identity.adapters.kafka.options import client_options


@pytest.mark.parametrize(
    ("auth", "protocol", "mechanism"),
    [
        ("none", "PLAINTEXT", None),
        ("tls", "SSL", None),
        ("scram", "SASL_SSL", "SCRAM-SHA-512"),
        ("iam", "SASL_SSL", "AWS_MSK_IAM"),
    ],
)
def test_every_sign_in_but_none_uses_tls(auth, protocol, mechanism):
    options = client_options(bootstrap_servers="a:1", auth=auth, login=("name", "password"))
    assert (options["security_protocol"], options.get("sasl_mechanism")) == (protocol, mechanism)


def test_servers_may_be_listed_with_spaces_and_a_trailing_comma():
    options = client_options(bootstrap_servers=" a:1, b:2,\n", auth="none", api_version="3.6.1")
    assert (options["bootstrap_servers"], options["api_version"]) == (["a:1", "b:2"], (3, 6, 1))


def test_scram_needs_a_login():
    with pytest.raises(ValueError, match="name and a password"):
        client_options(bootstrap_servers="a:1", auth="scram")
