"""Signs a plan with the clinic's Ed25519 key, which neither the broker nor the collector holds."""

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from laughline.data.rollouts import Plan, SignedPlan


def public_key(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def sign(plan: Plan, key: Ed25519PrivateKey) -> SignedPlan:
    text = msgspec.json.encode(plan)
    return SignedPlan(text.decode(), key.sign(text))


def verified(signed: SignedPlan, clinic_key: str | None) -> Plan | None:
    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(clinic_key or ""))
        key.verify(signed.signature, signed.plan.encode())
        return msgspec.json.decode(signed.plan, type=Plan)
    except (InvalidSignature, ValueError, msgspec.DecodeError):
        return None
