"""Keys that have a provider's form and open nothing. They are made here, so that none is committed."""

import base64
import json
import random
import string
import textwrap

ALPHANUMERIC = string.ascii_letters + string.digits


def noise(length, alphabet=ALPHANUMERIC, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


def jwt(**claims):
    parts = (json.dumps(part).encode() for part in ({"alg": "HS256", "typ": "JWT"}, claims))
    return ".".join([*(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts), noise(43)])


def pem(body, label="PRIVATE KEY", line_break="\n"):
    return line_break.join([f"-----BEGIN {label}-----", *textwrap.wrap(body, 64), f"-----END {label}-----"])


ANTHROPIC = "sk-ant-api03-" + noise(93) + "AA"
STRIPE = "sk_live_" + noise(99)
AWS_ID = "AKIA" + noise(16, string.ascii_uppercase + "234567")
PEM_BODY = base64.b64encode(random.Random(1).randbytes(1217)).decode()
