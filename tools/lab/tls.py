"""TLS for the lab's servers."""


def self_signed(lab):
    """A certificate for `localhost`, and its key."""
    certificate, key = lab.root / "certificate.pem", lab.root / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=localhost"
    name = ["-addext", "subjectAltName=DNS:localhost"]
    lab.run("openssl", *request.split(), *name, "-keyout", key, "-out", certificate)
    return certificate, key
