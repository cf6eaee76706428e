"""An operator's own certificate, as its files are replaced well and badly."""

import datetime
import ipaddress
import os
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from rig import wait_until

EXPIRY = "wilco_control_certificate_expiry_timestamp_seconds"


class Pair:
    def __init__(self, days):
        """Self-signed, and valid until that many days from now."""
        key = ec.generate_private_key(ec.SECP256R1())
        name = x509.Name.from_rfc4514_string("CN=control")
        now = datetime.datetime.now(datetime.timezone.utc).replace(microsecond=0)
        self.expires = now + datetime.timedelta(days=days)
        names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
        builder = x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), now - datetime.timedelta(days=9),
            self.expires).add_extension(names, critical=False)
        pem = serialization.Encoding.PEM
        self.certificate = builder.sign(key, hashes.SHA256()).public_bytes(pem).decode()
        self.key = key.private_bytes(
            pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode()

    def install(self, folder):
        (folder / "tls.key").write_text(self.key)
        (folder / "tls.crt").write_text(self.certificate)
        return self


def start(cluster):
    return cluster.start_control(
        "--tls-cert", cluster.folder / "tls.crt", "--tls-key", cluster.folder / "tls.key", wait=False)


def served(control):
    return ssl.get_server_certificate(("127.0.0.1", control.port), timeout=10)


@pytest.mark.parametrize("fault, warning", [
    ("empty", "not a certificate"), ("cut short", "not a certificate"), ("mismatched", "not the key of"),
    ("missing", "cannot read"), ("a pipe", "not a regular file"), ("expired", "expired at"),
])
def test_the_last_good_pair_stays_until_there_is_another(empty_cluster, tmp_path, fault, warning):
    good, file = Pair(30).install(tmp_path), tmp_path / "tls.crt"
    control = start(empty_cluster).wait_ready()
    if fault == "expired":
        Pair(-1).install(tmp_path)
    elif fault in ("missing", "a pipe"):
        file.unlink()
        if fault == "a pipe":
            os.mkfifo(file)
    else:
        file.write_text({"empty": "", "cut short": good.certificate + Pair(30).certificate[:300],
                         "mismatched": Pair(30).certificate}[fault])
    wait_until(lambda: warning in control.log, "a warning", timeout=5)
    assert served(control) == good.certificate
    assert control.metric(EXPIRY) == good.expires.timestamp()

    file.unlink(missing_ok=True)
    better = Pair(60).install(tmp_path)
    wait_until(lambda: served(control) == better.certificate)
    wait_until(lambda: control.metric(EXPIRY) == better.expires.timestamp())


def test_an_expired_certificate_is_named_and_control_is_not_ready(empty_cluster, tmp_path):
    Pair(-1).install(tmp_path)
    control = start(empty_cluster)
    wait_until(lambda: "leading" in control.log)
    assert "the certificate expired at" in control.log
    status, cause = control.get("/readyz")
    assert status == 503 and "expired" in cause
    Pair(3).install(tmp_path)
    control.wait_ready()
    wait_until(lambda: "expires within 3 days" in control.log)
